"""The table as a page's socket sees it, for one player."""

import copy
import errno
import json
import mimetypes
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import threading

import networks
import pytest
from helpers import ROOT, STORED, assert_one_line_error, dense_game, random_play, run_python
from plain_rules import move
from rig import (
    PATIENCE,
    Client,
    Refusal,
    blunder,
    dealt_first,
    eventually,
    played_out,
    short_position,
    usual_bots,
)
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

import agents
from agents.neural import save_model
from agents.players.search import advice
from agents.review import Gap, Judgement, grade
from shengji_env import REASONS, Game, Match, Record, Rules
from shengji_env.envs.playing import finish_move
from shengji_env.game.choices import playable_and_forced
from shengji_env.game.records import LARGEST_RECORD
from shengji_env.game.rules import CHOICES
from shengji_table.play.bots import Bot, Bots, read_model
from shengji_table.saved import library
from shengji_table.web.app import STATIC


def test_a_deal_is_secret_until_it_is_over(table):
    host = table.start(Game(3), seat=2).client()
    match = host.table["match"]
    for command in ("export", "review", "analyse"):
        with pytest.raises(Refusal, match="no_finished_deal"):
            host.ask(command, match=match)
    host.finish_deal()
    host.ask("next_deal", after=1)
    exported = host.ask("export", match=match)
    record = Record.from_json(exported["text"])
    assert (len(record.deals), record.seed, exported["left_out"]) == (1, None, 2)
    assert Match.from_record(record).game.result == table.saved().games[0].result
    assert len(host.ask("sheet", match=match)["deals"]) == 1
    with pytest.raises(Refusal, match="no_finished_deal"):
        host.ask("review", match=match, deal=2)


def test_a_repeated_request_plays_once(table):
    host = table.start(short_position("H3 H3 H4")).client()
    moment = host.table["moment"]
    host.move("H3")
    with pytest.raises(Refusal, match="stale"):
        host.ask("move", moment=moment, move="H3")
    assert len(table.saved().game.moves) == 1


def test_a_thinking_bot_blocks_nothing_and_cannot_overwrite_a_take_back(table, monkeypatch):
    host = table.start(short_position()).client().attend()
    thinking, release, done = (threading.Event() for _ in range(3))
    monkeypatch.setattr(
        Bot, "move", lambda *_: (thinking.set(), release.wait(), done.set(), "HA")[-1]
    )
    host.move("H3")
    assert thinking.wait(PATIENCE)
    host.ask("take_back")
    release.set()
    assert done.wait(PATIENCE)
    host.attend()
    table.stop()
    assert table.saved().game.moves == []


def test_a_setting_that_changes_while_a_bot_thinks_is_kept_and_so_is_its_move(table, monkeypatch):
    host = table.start(short_position()).client().attend()
    asked, release, move = [], threading.Event(), Bot.move
    monkeypatch.setattr(
        Bot,
        "move",
        lambda bot, game: (asked.append(game.seat), release.wait(), move(bot, game))[-1],
    )
    host.move("H3")
    eventually(lambda: asked)
    host.ask("autoplay", seat=0, on=True)
    release.set()
    host.until(lambda now: now["outcome"])
    assert asked[:3] == [1, 2, 3]


def test_take_back_and_replay_return_to_the_same_cards(table):
    host = table.start(dealt_first({0: "D2"}, rules=Rules(packet=35))).client().attend()
    first = host.until(lambda now: now["options"])
    host.move("pass")
    host.ask("take_back")
    assert host.table == first
    host.move("D2")
    host.ask("replay")
    assert host.until(lambda now: now["options"])["scene"] == first["scene"]
    [first_try] = table.folder.glob("earlier/*")
    assert Match.load(first_try).game.moves[0].text == "D2"


@pytest.mark.parametrize("rules", [Rules(), Rules.classic()])
def test_the_cards_run_until_the_hand_is_full(table, rules):
    host = table.start(dealt_first({0: "BJ" + " BJ" * (rules.decks - 1)}, rules=rules)).client()
    waiting = host.attend().until(lambda now: now["options"] and not now["timed"])
    assert len(waiting["scene"]["hand"]) == rules.hand_size


def test_a_bid_pressed_after_ones_chance_is_made_at_the_next(table):
    game = dealt_first({0: "S22", 1: "D2"})
    game.play("pass")
    game.play("D2")
    host = table.start(game, stage=1).client().attend(shows=False)
    assert host.table["options"] == {"bids": ["S2", "S2 S2"]}
    with pytest.raises(Refusal, match="bid_gone"):
        host.move("S2 S2 S2")
    host.move("S2 S2")
    host.attend().until(lambda now: any(each["seat"] == 0 for each in now["log"]))
    assert [move.text for move in table.game.moves if move.seat == 0][:2] == ["pass", "S2 S2"]


def test_a_lone_player_stops_the_cards_and_a_bid_or_a_take_back_starts_or_stops_them(table):
    host = table.start(dealt_first({0: "D2"})).client().attend(shows=False)
    host.until(lambda now: now["options"])
    host.ask("pause", on=True)
    assert host.attend().table["stage"] == 1 and not table.room.step
    host.attend(shows=False).move("D2")
    host.ask("shown", moment=host.table["moment"])
    host.until(lambda now: now["log"])
    host.ask("take_back")
    assert host.table["settings"]["paused"] and table.game.moves == []


def test_a_side_game_starts_at_the_move_and_leaves_no_trace(table):
    host = table.start(played_out(Game(3)), seat=2).client()
    match, listing, played = host.table["match"], host.ask("matches"), table.game
    number = played.movers.index(4, 60)
    for _ in range(2):
        host.ask("try_from", match=match, seat=4, move=number)
        assert table.game.moves == played.moves[:number] and host.table["options"]
    table.restart()
    host = table.client()
    assert (host.table["scene"]["seat"], host.table["settings"]["returns_to"]) == (4, match)
    while host.attend().until(lambda now: now["options"] or now["outcome"])["options"]:
        host.move(usual_bots().advisor.move(table.game))
    assert host.ask("matches") == listing
    host.ask("resume", match=match)
    assert [*table.folder.rglob("match*.json")] == [table.folder / "match.json"]


def test_a_record_marks_hints_even_after_a_take_back(table):
    host = table.start(short_position()).client()
    host.move(host.ask("hint", moment=host.table["moment"])["best"][0]["move"])
    host.ask("take_back")
    host.move("H3")
    host.finish_deal()
    movers = Record.from_json(host.ask("export", match=host.table["match"])["text"]).notes["movers"]
    kinds = [movers["cast"][index]["kind"] for index in movers["moves"][0]]
    own = [kind for kind, made in zip(kinds, table.game.moves, strict=True) if made.seat == 0]
    assert own[:2] == ["hint", "autoplay"] and kinds[1] == "bot"


@pytest.mark.parametrize(
    ("command", "fields"),
    [
        ("move", {"move": 5}),
        ("move", {"move": "XX"}),
        ("move", {"move": ""}),
        ("move", {"move": "H3", "extra": 1}),
        ("next_deal", {"after": 1}),
        ("start", {"opponents": "os:abort"}),
        ("start", {"opponents": str(STORED / "model-v1.safetensors")}),
        ("start", {"opponents": "baseline", "rules": {"packet": [1]}}),
        ("resume", {"match": "../match"}),
        ("delete", {"match": "../match"}),
        ("play_on", {"match": "none", "seat": 0}),
        ("autoplay", {"seat": 6, "on": True}),
        ("nowhere", {}),
    ],
)
def test_a_bad_command_is_refused_and_changes_nothing(table, command, fields):
    host = table.start(short_position()).client()
    before = host.state, table.saved().to_record()
    with pytest.raises(Refusal) as refusal:
        host.ask(command, **fields, **{"moment": host.table["moment"]} if command == "move" else {})
    assert refusal.value.error["code"] != "internal"
    assert (host.state, table.saved().to_record()) == before


def test_other_sites_other_users_and_odd_bodies_are_refused(table):
    table.start(short_position())
    for headers in (
        {"Host": "example.test"},
        {"Host": "127.0.0.1:9"},
        {"Origin": "http://example.test"},
        {"Origin": "null"},
    ):
        assert table.http("", **headers)[0] == 403
    with pytest.raises(InvalidStatus):
        connect(f"ws://127.0.0.1:{table.port}/api/socket", origin="http://example.test", proxy=None)
    for secrets in (
        {"key": ""},
        {"key": "é" * 22},
        {"ticket": ""},
        {"invitation": table.invitation},
        {"key": 5},
    ):
        with pytest.raises(ConnectionClosed, match="4401"):
            table.client(**secrets)
    assert table.http("api/open", b"{}")[0] == 403
    codes = [
        table.upload(body)["error"]["code"]
        for body in (b"\xff", b"[" * 10**5, b" " * (LARGEST_RECORD + 1))
    ]
    assert codes == ["not_a_record", "not_a_record", "too_large"]
    host = table.client()
    for odd in ("{", "[]", b"\x00"):
        host.socket.send(odd)
        assert host.listen()["error"]["code"] == "bad_request"


def test_the_link_that_the_browser_is_given_works_once(table):
    ticket = table.start().server.people.new_ticket()
    assert table.client(ticket=ticket).heard[0] == {"welcome": {"key": table.key}}
    with pytest.raises(ConnectionClosed, match="4401"):
        table.client(ticket=ticket)
    assert (table.folder / "private").stat().st_mode & 0o077 == 0


def test_stopping_while_a_page_waits_for_the_compiler_is_quiet(table, capfd):
    table.start(bots=threading.Event().wait, wait=False)
    with connect(f"ws://127.0.0.1:{table.port}/api/socket", proxy=None) as page:
        page.send(json.dumps({"key": table.key}))
        assert "welcome" in page.recv() and "starting" in page.recv()
        table.stop()
    assert capfd.readouterr().err == ""


def test_file_types_do_not_come_from_the_system(table):
    kinds = {
        ".css": "text/css",
        ".js": "text/javascript",
        ".svg": "image/svg+xml",
        ".html": "text/html",
    }
    for suffix in kinds:
        mimetypes.add_type("text/plain", suffix)
    table.start()
    for path in STATIC.rglob("*.*"):
        if path.suffix not in (".ts", ".txt"):
            kind = table.http(path.relative_to(STATIC).as_posix())[2].get_content_type()
            assert kind == kinds[path.suffix]


@pytest.mark.parametrize("content", [b"{", b'{"format": "shengji-record", "version": 2}'])
def test_an_unreadable_save_is_kept_aside(table, content):
    (table.folder / "match.json").write_bytes(content)
    (table.folder / "earlier").mkdir()
    (table.folder / "earlier" / "odd.json").write_bytes(content)
    host = table.start().client()
    host.ask("start", opponents="baseline")
    [kept] = table.folder.glob("unreadable-*.json")
    assert kept.read_bytes() == content and host.state["host"]["set_aside"] == str(kept)
    assert host.ask("matches")["matches"][1] == {"id": "odd", "unreadable": True}
    with pytest.raises(ValueError, match="another table"):
        library.Library(table.folder)


@pytest.mark.parametrize("stored", sorted(STORED.glob("table-v*")), ids=lambda path: path.name)
def test_stored_matches_resume_whole_with_their_settings(table, stored):
    shutil.copytree(stored, table.folder, dirs_exist_ok=True)
    originals = [Record.load(path) for path in stored.rglob("match*.json")]
    host, resumed = table.start().client(), []
    for row in host.ask("matches")["matches"]:
        host.ask("resume", match=row["id"])
        resumed.append(now := Record.load(table.folder / "match.json"))
        [old] = [each for each in originals if each.deals == now.deals]
        assert old.rules.items() <= now.rules.items() and now.seed == old.seed
        assert (old.notes["table"] | {"version": 4}).items() <= now.notes["table"].items()
        people = {each["name"]: each["place"] for each in host.state["people"]}
        for guest in old.notes["table"].get("guests", []):
            assert people[guest["name"]] == guest["seat"]
        assert bool(host.table["scene"]["hands"]) == old.notes["table"]["watch"]
    assert len(resumed) == len(originals) == len([*table.folder.rglob("match*.json")])


def test_a_stored_trace_of_a_deleted_match_stays_in_the_record(table):
    shutil.copytree(STORED / "table-v4", table.folder, dirs_exist_ok=True)
    assert len(table.start().client().ask("matches")["record"]["baseline"]) == 1


def test_the_people_of_an_earlier_release_keep_their_keys_and_the_seats_of_their_match(table):
    shutil.copytree(STORED / "table-v3", table.folder, dirs_exist_ok=True)
    mei = {"id": "50258fdb", "key": "m" * 22, "name": "Mei", "place": 5}
    people = [{"id": "host", "key": "h" * 22, "name": "", "place": 1}, mei]
    register = {"version": 2, "invitation": "i" * 22, "people": people, "removed": []}
    (table.folder / "private").mkdir()
    (table.folder / "private/people.json").write_text(json.dumps(register))
    state = table.start(share=True).client(key=mei["key"]).state
    assert [(each["place"], each["holds"]) for each in state["people"]] == [(0, 0), (2, 2)]


@pytest.mark.parametrize("writes_left", [0, 1])
def test_no_match_is_lost_when_the_disk_fills_between_two(table, monkeypatch, writes_left):
    host = table.start(short_position()).client()
    first, write, allowed = host.table["match"], library.write_atomically, iter(range(writes_left))

    def filling(path, data):
        if next(allowed, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, data)

    def openings():
        return [Record.load(path).deals[0].position for path in table.folder.rglob("match*.json")]

    with monkeypatch.context() as patch:
        patch.setattr(library, "write_atomically", filling)
        host.ask("start", opponents="baseline")
        assert host.state["host"]["unsaved"] == "disk_full" and any(openings())
        host.ask("resume", match=first)
        assert any(openings()) and len(host.ask("matches")["matches"]) == 2
    table.stop()
    assert sorted(map(bool, openings())) == [False, True]


def test_the_record_counts_each_deal_once_and_only_if_you_played_it(table):
    host = table.start(short_position(), single_deal=True).client().attend()

    play_by_hand(table, host)
    result = table.game.result
    host.ask("replay")
    play_by_hand(table, host)
    host.ask(
        "play_on",
        seat=0,
        **table.upload(
            short_position("H5 H6 S7").to_record({"players": ["baseline"] * 6}).to_json()
        )["result"],
    )
    host.finish_deal()
    listing = host.ask("matches")
    [deal] = listing["record"]["baseline"]
    assert len(listing["matches"]) == 3
    assert (deal["won"], abs(deal["levels"])) == (result.rewards[0] > 0, max(result.level_gains))


def play_by_hand(table, host):
    while host.attend().until(lambda now: now["options"] or now["outcome"])["options"]:
        host.move(usual_bots().advisor.move(table.game))


def test_deleting_a_match_changes_neither_the_record_nor_the_numbers_of_the_tries(table):
    host = table.start(short_position(), single_deal=True).client()
    for _ in range(2):
        play_by_hand(table, host)
        host.ask("replay")
    before = host.ask("matches")
    host.ask("delete", match=before["matches"].pop()["id"])
    table.restart()
    assert [row["attempt"] for row in before["matches"]] == [3, 2] and before["record"]
    assert table.client().ask("matches") == before


@pytest.mark.parametrize("tidies", [False, True])
def test_a_deal_does_not_count_once_another_try_has_shown_its_hands(table, tidies):
    host = table.start(short_position(), single_deal=True).client()
    first = host.table["match"]
    host.ask("replay")
    host.finish_deal()
    if tidies:
        host.ask("delete", match=host.table["match"])
    host.ask("resume", match=first)
    play_by_hand(table, host)
    assert host.ask("matches")["record"] == {}


def test_the_record_counts_the_levels_that_were_really_climbed(table):
    hands = ["BJ BJ", "H3 H4", "C3 C4", "D3 D4"]
    game = Game.from_position(hands, trump="S", rules=Rules.classic(last_level="3"))
    play_by_hand(table, host := table.start(game).client())
    [[deal]] = host.ask("matches")["record"].values()
    assert (table.game.result.levels_for(0), deal["levels"]) == (3, 1)


def test_play_on_in_a_finished_match_starts_the_deal_that_is_shown(table):
    match = Match(5, Rules.classic(last_level="3"))
    while played_out(match.game) and not match.winners:
        match.next_deal()
    host = table.start().client()
    opened = table.upload(match.to_record().to_json())["result"]
    assert host.ask("play_on", seat=0, deal=1, **opened)["was_over"] and len(match.games) > 1
    assert [each.start for each in table.saved().games] == [match.games[0].start]


def test_the_review_finds_a_blunder_and_says_what_the_model_scored(table):
    host = table.start(blunder()).client()
    analysis = host.analysis(match=host.table["match"])
    first, ending = analysis["judged"][0], analysis["ending"]
    assert (first["verdict"], first["best"][0]["move"]) == ("mistake", "H3")
    assert first["loss"] > first["noise"] > 0 and ending["grades"][0]["grade"] != "A"
    assert analysis["judged"][-1]["verdict"] == "forced"
    assert ending["model"]["levels"] > analysis["result"]["levels"]


@pytest.mark.parametrize("network", [networks.Network, networks.FollowsHistory, networks.Tallies])
def test_a_users_network_plays_hints_and_reviews(table, tmp_path, hasty_reviews, network):
    save_model(network(), path := tmp_path / "mine.safetensors")
    bots, own = Bots(read_model(str(path))), agents.load(path)
    game = Game.draw(3)
    for _ in range(120):
        expected = game.copy()
        finish_move(expected, lambda now: own.act(now.observe(now.seat, history=True)))
        game.play(bots.advisor.move(game))
        assert game.moves[-1].text == expected.moves[-1].text
    assert advice.best_moves(bots.model_at(game.rules), game)
    host = table.start(blunder(), bots=lambda: bots).client()
    assert host.analysis(match=host.table["match"])["judged"][0]["best"]


def test_the_review_credits_a_move_that_beats_the_models(table, monkeypatch):
    game = blunder().rewound(0)
    worse = blunder().moves[0]
    game.play("H3")
    monkeypatch.setattr(
        advice, "best_moves", lambda *_: [advice.Suggestion(worse.text, 1.0, worse.actions)]
    )
    host = table.start(played_out(game)).client()
    assert host.ask("analyse", match=host.table["match"])["judged"][0]["verdict"] == "better"


def test_a_loss_within_the_noise_is_no_mistake():
    assert [Gap(loss, 0.2).verdict for loss in (0.5, 0.6, -0.5, -0.6)] == [
        "close",
        "mistake",
        "close",
        "better",
    ]
    assert graded([Gap(0.5, 0.2)]) == ("A", 0, 0, 0)
    assert graded([Gap(0.5, 0.2)] * 9).small_losses == pytest.approx(4.5 - 2.6 * 0.6)


def graded(gaps):
    return grade(Judgement(0, "", [], x.verdict, 0, 0, x.loss, 2.6 * x.error, 0) for x in gaps)


def test_a_better_move_hides_no_mistake():
    assert graded([Gap(loss, 0.01) for loss in (0.35, 0.14, 0.11, -0.5)]) == ("C", 0.6, 0, 0.5)


def test_a_model_with_a_memory_gives_the_same_hint_after_a_take_back(table, tmp_path):
    save_model(networks.Tallies(), path := tmp_path / "mine.safetensors")
    game = played_out(Game(3), stop=lambda game: len(game.tricks) > 3 and game.seat == 0)
    host = table.start(game, bots=lambda: Bots(read_model(str(path))), opponents="model").client()
    expected = [each.probability for each in advice.best_moves(agents.load(path), game)]
    for _ in range(2):
        best = host.attend().ask("hint", moment=host.table["moment"])["best"]
        assert [each["probability"] for each in best] == pytest.approx(expected, rel=1e-5)
        host.move(best[0]["move"])
        host.until(lambda now: now["options"])
        host.ask("take_back")


def test_a_hint_merges_the_spellings_of_a_move():
    game = Game.from_position(
        ["HA HK HQ", "H3 H4 D5", "C3 C4 C5", "C3 C4 C5", "D6 D7 D8", "D6 D7 D8"], trump="S"
    )
    game.play("HA HK")
    [only] = advice.best_moves(usual_bots().model_at(game.rules), game)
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
    def phrases(code):
        text = "".join(path.read_text(encoding="utf-8") for path in STATIC.glob(f"text/*{code}.js"))
        return set(re.findall(r'^  "?([\w+]+)"?:', text, re.MULTILINE))

    source = "".join(path.read_text(encoding="utf-8") for path in STATIC.parent.rglob("*.py"))
    codes = {*REASONS, *re.findall(r'Refused\("(\w+)"', source)}
    rules = {f"rule_{name}" for name in CHOICES.keys() - {"last_level"}}
    assert phrases("en") == phrases("zh") >= {f"error_{code}" for code in codes} | rules


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--port {taken}", "in use"),
        ("--port 0 --player exec:./no-such-bot", "could not start"),
        ("--port 0 --player nobody", "unknown player"),
        ("--port 0 --model heuristic", "takes a model file"),
        ("--port 0 --model pretrained+endgame@8", "takes a model file"),
    ],
)
def test_a_mistake_gets_one_line(arguments, words):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        given = arguments.format(taken=taken.getsockname()[1]).split()
        assert_one_line_error(run_python("-m", "shengji_table", "--no-browser", *given), words)


def test_the_command_prints_its_link_survives_a_kill_and_stops_on_ctrl_c(tmp_path):
    def start():
        command = [
            sys.executable,
            "-m",
            "shengji_table",
            "--no-browser",
            "--port",
            "0",
            "--data-dir",
            tmp_path,
        ]
        server = subprocess.Popen(
            command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        port, key = re.search(r":(\d+)/#key=(\S+)", server.stdout.readline()).groups()
        return server, port, key

    usual_bots()  # so that the command finds its kernels compiled
    tables, keys = [], set()
    for ending in (signal.SIGKILL, signal.SIGINT):
        server, port, key = start()
        try:
            host = Client(port, {"key": key})
            if not host.table:
                host.ask("start", opponents="heuristic")
            tables.append(host.table), keys.add(key)
        finally:
            server.send_signal(ending)
            _, errors = server.communicate(timeout=PATIENCE)
    assert tables[0] == tables[1] and len(keys) == 1
    assert (server.returncode, errors) == (130, "")


def test_the_list_replays_only_the_matches_that_have_changed(table, monkeypatch):
    shutil.copytree(STORED / "table-v1", table.folder, dirs_exist_ok=True)
    listed, loaded, load = table.start().client().ask("matches"), [], library.Library.load
    index, earlier = table.folder / "index.json", sorted(table.folder.glob("earlier/*.json"))
    assert Record.load(earlier[0]).deals[0].start.deck[:20] not in index.read_text("utf-8")

    def noting(self, match):
        loaded.append(match)
        return load(self, match)

    def replayed_after_a_restart():
        loaded.clear()
        table.restart()
        assert table.client().ask("matches") == listed
        return {*loaded} & {each.stem for each in earlier}

    monkeypatch.setattr(library.Library, "load", noting)
    assert replayed_after_a_restart() == set()
    written = earlier[0].stat()
    earlier[0].write_bytes(earlier[0].read_bytes() + b" ")
    os.utime(earlier[0], ns=(written.st_atime_ns, written.st_mtime_ns))
    assert replayed_after_a_restart() == {earlier[0].stem}
    index.write_text('{"digests": [', "utf-8")
    assert len(replayed_after_a_restart()) == len(earlier)


def test_the_table_deals_while_search_is_still_being_prepared(table):
    bots, ready = copy.copy(usual_bots()), threading.Event()
    bots.prepare_search = ready.wait
    host = table.start(bots=lambda: bots).client()
    host.ask("start", opponents="pretrained")
    assert host.table["match"]
    ready.set()
