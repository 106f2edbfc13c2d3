import json
import re
import socket
import threading

import pytest
from helpers import ROOT, STORED, assert_one_line_error, dense_game, random_play, run_python
from plain_rules import move
from starlette.testclient import TestClient

from agents.search import advice
from shengji_env import REASONS, Game, Match, Record
from shengji_table.play.bots import Bots
from shengji_table.play.choices import playable_and_forced
from shengji_table.play.sitting import Settings
from shengji_table.saved.storage import Storage, resumed
from shengji_table.web import room as table
from shengji_table.web.app import LARGEST_BODY, create_app

PLAYERS = Bots()


class Visit:
    def __init__(self, folder):
        self.storage = Storage(folder)
        self.table = table.Room(self.storage, PLAYERS)
        self.client = TestClient(create_app(self.table, 8000), "http://127.0.0.1:8000")
        self.state = self.client.get("/api/state").json()

    def post(self, path, **body):
        response = self.client.post(
            f"/api/{path}", json={"revision": self.state["revision"]} | body
        )
        if "revision" in response.json():
            self.state = response.json()
        return response

    def adopt(self, played, seat=0):
        assert self.post("adopt", record=played.to_record().to_json(), seat=seat).status_code == 200

    def saved(self):
        return Match.load(self.storage.folder / "match.json")

    def play_to_turn(self):
        while not self.state["options"]:
            self.post("step")


@pytest.fixture
def visit(tmp_path, monkeypatch):
    monkeypatch.setattr(table, "BIDDING_SECONDS", 0)
    return Visit(tmp_path)


def test_the_traffic_holds_only_what_the_seat_knows(visit):
    """Every answer is the same when the hidden cards are changed."""
    visit.adopt(Match(3), seat=2)
    phases = set()
    while not visit.state["scene"]["result"]:
        sitting, state = visit.table._sitting().draft(), visit.state
        game = sitting.game
        phases.add(game.phase)
        assert move(each["card"] for each in state["scene"]["hand"]) == move(game.hand(2))
        assert state["scene"]["turn"] in (2, None) or game.phase not in ("bid", "swap")
        hint = visit.post("hint").json() if state["options"] else None
        for other in {0, 1, 3, 4, 5}:
            hand = game._raw.state["seats"]["hand"][other]
            hand[:] = hand[::-1].copy()
        if game.view(2).bottom is None:
            game._raw.state["bottom"] = game._raw.state["bottom"][::-1].copy()
        game._raw.state["deck"] = 0
        blind = json.loads(json.dumps(sitting.state() | {"events": state["events"]}))
        assert state.keys() - blind.keys() == {"revision", "opponents", "rule_choices", "set_aside"}
        assert blind == {key: state[key] for key in blind}
        if hint:
            assert [each.move for each in advice.best_moves(PLAYERS.advisor, game)] == [
                each["move"] for each in hint["best"]
            ]
        for event in state["events"]:
            assert "cards" not in event or event["kind"] in (
                "bid",
                "overturn",
                "swap",
                "call",
                "flip",
                "failed_throw",
            )
        assert visit.client.get("/api/record").status_code == 409
        assert visit.client.post("/api/review", json={"deal": 1, "seat": 2}).status_code == 409
        visit.post("step", autoplay=True)
    assert phases >= {"bid", "bury", "call", "play"}

    visit.post("next-deal")
    record = Record.from_json(visit.client.get("/api/record").text)
    assert (len(record.deals), record.seed) == (1, None)
    assert Match.from_record(record).game.result == visit.saved().games[0].result
    assert visit.client.post("/api/review", json={"deal": 2, "seat": 2}).status_code == 409


def test_no_answer_ever_waits_on_a_bots_pass():
    """So the number of pauses is the number of public bids, whoever could have bid."""
    for seed in range(8):
        sitting = resumed(Match(seed), Settings(opponents="heuristic"), PLAYERS)
        while sitting.game.phase != "play":
            made, bots_turn = len(sitting.game.moves), not sitting.players_turn
            sitting.step(autoplay=True)
            assert not bots_turn or sitting.game.moves[made].text != "pass"


def test_a_repeated_request_plays_once(visit):
    visit.adopt(Game.from_position(["H3 H3 H4", "D3 D4 D5", "C3 C4 C5"] * 2, trump="S"))
    revision = visit.state["revision"]
    statuses = [visit.post("move", move="H3", revision=revision).status_code for _ in range(2)]
    assert statuses == [200, 409] and len(visit.saved().game.moves) == 1


def test_a_thinking_bot_blocks_nothing_and_cannot_overwrite_a_take_back(visit, monkeypatch):
    visit.adopt(Game.from_position(["H3 H3 H4", "D3 D4 D5", "C3 C4 C5"] * 2, trump="S"))
    visit.post("move", move="H3")
    thinking, release, statuses = threading.Event(), threading.Event(), []
    monkeypatch.setattr(PLAYERS, "move", lambda *_: (thinking.set(), release.wait(30), "D3")[-1])
    thinker = threading.Thread(target=lambda: statuses.append(visit.post("step").status_code))
    thinker.start()
    assert thinking.wait(30) and visit.post("take-back").status_code == 200
    release.set()
    thinker.join()
    assert statuses == [409] and visit.saved().game.moves == []


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("move", {"move": 5}),
        ("move", {}),
        ("move", {"move": "XX"}),
        ("move", {"move": "pass", "extra": 1}),
        ("step", {"autoplay": "yes"}),
        ("next-deal", {}),
        ("start", {"settings": {"opponents": "os:abort"}}),
        ("start", {"settings": {"opponents": str(STORED / "model-v1.safetensors")}}),
        ("start", {"settings": {"seat": 6}}),
        ("start", {"settings": {}, "rules": {"packet": [1]}}),
        ("adopt", {"record": "{", "seat": 0}),
        ("adopt", {"record": "[]", "seat": 0}),
        ("nowhere", {}),
    ],
)
def test_a_malformed_request_gets_a_4xx_and_changes_nothing(visit, path, body):
    visit.adopt(Game(7))
    before = visit.client.get("/api/state").json(), visit.saved().to_record()
    assert (
        400
        <= visit.client.post(
            f"/api/{path}", json={"revision": visit.state["revision"]} | body
        ).status_code
        < 500
    )
    assert (visit.client.get("/api/state").json(), visit.saved().to_record()) == before


def test_other_sites_and_odd_bodies_are_refused(visit):
    get, post, as_json = visit.client.get, visit.client.post, {"Content-Type": "application/json"}
    for headers in (
        {"Host": "example.test:8000"},
        {"Host": "127.0.0.1:9"},
        {"Origin": "http://example.test"},
        {"Origin": "null"},
    ):
        assert {get(path, headers=headers).status_code for path in ("/", "/api/state")} == {403}
    assert get("/", headers={"Origin": "http://127.0.0.1:8000"}).status_code == 200
    assert post("/api/step", content="{}").status_code == 415
    assert [
        post("/api/step", content=body, headers=as_json).status_code
        for body in (b"\xff", b"[" * 10**5, b" " * (LARGEST_BODY + 1))
    ] == [400, 400, 413]


@pytest.mark.parametrize("content", [b"{", b'{"format": "shengji-record", "version": 2}'])
def test_an_unreadable_save_is_kept_aside(tmp_path, content):
    (tmp_path / "match.json").write_bytes(content)
    visit = Visit(tmp_path)
    visit.post("start", settings={})
    [kept] = tmp_path.glob("unreadable-*.json")
    assert kept.read_bytes() == content and visit.state["set_aside"] == str(kept)


def test_a_new_game_keeps_the_old_one_and_a_restart_resumes(visit, tmp_path):
    visit.adopt(Match(1))
    old = visit.saved().to_record()
    visit.post(
        "start", settings={"opponents": "baseline", "watch": True}, rules={"last_level": "4"}
    )
    assert [Match.load(path).to_record() for path in tmp_path.glob("earlier/*")] == [old]
    assert len(visit.post("step").json()["scene"]["hands"]) == 6
    with pytest.raises(ValueError, match="another table"):
        Storage(tmp_path)
    visit.storage.close()
    assert Visit(tmp_path).state["scene"] == visit.state["scene"]


def test_take_back_and_replay(visit):
    visit.adopt(Game(7))
    first = visit.state["scene"]
    visit.play_to_turn()
    turn = visit.state["scene"]
    visit.post("move", move="pass")
    assert visit.post("take-back").json()["scene"] == turn
    assert visit.post("replay").json()["scene"] == first


def test_the_review_sets_each_move_beside_the_models(visit):
    played = Game.load(STORED / "record-v1.json")
    answer = visit.client.post(
        "/api/review", json={"deal": 1, "seat": 2, "record": played.to_record().to_json()}
    ).json()
    verdicts = answer["verdicts"]
    assert [each["move"] for each in verdicts] == [
        each.text for each in played.moves if each.seat == 2
    ]
    costly = [each["cost"] for each in verdicts if each["costly"]]
    assert (
        sorted(costly) == sorted(each["cost"] for each in verdicts)[-3:]
    )  # that seat played at random
    assert all(answer["frames"][each["frame"]]["turn"] == 2 for each in verdicts)
    assert answer["frames"][-1]["value"] == played.result.rewards[2]


def test_a_hint_merges_the_spellings_of_a_move():
    game = Game.from_position(
        ["HA HK HQ", "H3 H4 D5", "C3 C4 C5", "C3 C4 C5", "D6 D7 D8", "D6 D7 D8"], trump="S"
    )
    game.play("HA HK")
    [only] = advice.best_moves(PLAYERS.advisor, game)
    assert (only.move, only.probability) == ("H3 H4", pytest.approx(1, abs=1e-3))


@pytest.mark.parametrize("seed", range(40))
def test_dimmed_and_forced_cards_are_exact(seed):
    start, order, _ = dense_game(seed, 8)
    for game in random_play(start, seed):
        view = game.view(game.seat)
        if view.trick and not view.picks:
            legal = order.legal_follows(view.trick[0].cards, view.hand, game.rules.free_trump_bombs)
            playable, forced = playable_and_forced(game)
            assert set(playable) == {card for play in legal for card in play}
            assert (forced and move(forced)) == (legal.pop() if len(legal) == 1 else None)


def test_both_languages_have_every_phrase():
    keys = [
        set(
            re.findall(
                r'([\w+]+)"?: ["[]',
                (ROOT / f"shengji_table/static/text-{code}.js").read_text(encoding="utf-8"),
            )
        )
        for code in ("en", "zh")
    ]
    assert keys[0] == keys[1] >= {f"error_{reason}" for reason in REASONS}


def test_a_port_in_use_gets_one_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert_one_line_error(
            run_python("-m", "shengji_table", "--no-browser", "--port", taken.getsockname()[1]),
            "in use",
        )
