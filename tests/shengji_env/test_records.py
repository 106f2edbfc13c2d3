import errno
import json
import os

import pytest
from helpers import STORED, dense_game, finished, random_play

from shengji_env import Game, Match, Record, RecordError, Rules
from shengji_env.game.records import LARGEST_RECORD


def reopened(game):
    return Game.from_record(Record.from_json(game.to_record().to_json()))


@pytest.mark.parametrize(
    "start", [Game.draw(1), Game.draw(2, rules=Rules(packet=1, throws=False)), dense_game(1, 8)[0]]
)
def test_a_record_replays_to_the_same_position_at_any_pick(start):
    for game in random_play(start, 0, every=25):
        assert (reopened(game).state() == game.state()).all()
    assert (reopened(start).result, reopened(start).tricks) == (start.result, start.tricks)


def test_a_match_goes_on_from_its_record(tmp_path):
    match = Match(5)
    finished(match.game)
    match.next_deal().play("pass")
    match.save(tmp_path / "match.json")
    opened = Match.load(tmp_path / "match.json")
    for each in (match, opened):
        finished(each.game)
        each.next_deal()
    assert opened.to_record() == match.to_record()
    with pytest.raises(RecordError, match=r"Match\.load"):
        Game.load(tmp_path / "match.json")
    record = json.loads(match.to_record().to_json())
    del record["deals"][0]
    record["deals"].reverse()
    with pytest.raises(RecordError, match="deal 2"):
        Match.from_record(Record.from_json(json.dumps(record)))


def test_the_stored_record_opens_also_as_windows_saves_it(tmp_path):
    text = (STORED / "record-v1.json").read_text(encoding="utf-8")
    (tmp_path / "deal.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    for path in (STORED / "record-v1.json", tmp_path / "deal.json"):
        assert Game.load(path).result.opponent_points == 295


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda r: r["deals"][0]["moves"].__setitem__(59, "BJ S3 D4"), "move 60"),
        (lambda r: r["deals"][0]["moves"].__setitem__(59, None), "move 60"),
        (lambda r: r["deals"][0]["moves"].__setitem__(4, "XX"), "move 5.*unknown card"),
        (lambda r: r["deals"][0]["moves"].append("S3"), "the deal is over"),
        (lambda r: r["deals"][0]["start"].update(deck="S3"), "216 cards"),
        (lambda r: r["deals"][0]["start"].update(dealer=9), "dealer"),
        (lambda r: r["deals"][0]["start"].update(level=None), "start.level"),
        (lambda r: r["deals"][0].pop("start"), "start"),
        (lambda r: r["rules"].update(swops=True), "swops"),
        (lambda r: r.update(version=2), "version 2.*upgrade"),
        (lambda r: r.update(format="other"), "not a game record"),
        (lambda r: r.update(deals=[]), "deals"),
    ],
)
def test_a_damaged_record_is_refused_with_its_cause(damage, message):
    record = json.loads((STORED / "record-v1.json").read_bytes())
    damage(record)
    with pytest.raises(RecordError, match=message):
        Game.from_record(Record.from_json(json.dumps(record)))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'{"format":', "JSON"),
        (b"[" * 10**5, "JSON"),
        (b"\xff\xfe{\0", "UTF-8"),
        (b" " * (LARGEST_RECORD + 1), "limit"),
    ],
    ids=["cut", "deep", "utf-16", "large"],
)
def test_an_unreadable_file_is_refused(tmp_path, data, message):
    (tmp_path / "deal.json").write_bytes(data)
    with pytest.raises(RecordError, match=message):
        Game.load(tmp_path / "deal.json")


@pytest.mark.parametrize(
    "fields",
    [
        {"deals": [{}] * 1_000_000},
        {"deals": [{"moves": []}] * 300_000},
        {"deals": [{"moves": [], "position": {"hands": [0] * 1_000_000}}]},
        {"deals": [dict.fromkeys(map(str, range(250_000)), 0)]},
    ],
    ids=["empty deals", "deals with no start", "hands", "keys"],
)
def test_a_large_record_of_faults_is_refused_at_its_first_few(fields):
    text = json.dumps(
        {"format": "shengji-record", "version": 1, "kind": "deal", "rules": {}} | fields,
        separators=",:",
    )
    with pytest.raises(RecordError, match="damaged") as refusal:
        Record.from_json(text)
    assert refusal.value.__context__.error_count() < 10


def test_a_stored_deal_above_its_last_level_opens_with_that_rule_lifted():
    game = finished(Game(1, level="9", dealer=0))
    record = json.loads(game.to_record().to_json()) | {"rules": {"last_level": "5"}}
    opened = Game.from_record(Record.from_json(json.dumps(record)))
    assert (opened.events, opened.rules.last_level) == (game.events, "9")
    assert all(opened.result.level_gains[seat] for seat in opened.result.match_winners)


def test_saving_waits_for_a_file_that_another_program_holds(tmp_path, monkeypatch):
    replace, refusals = os.replace, [PermissionError(13, "Access is denied")] * 3

    def held(source, target):
        if refusals:
            raise refusals.pop()
        replace(source, target)

    monkeypatch.setattr(os, "replace", held)
    Game(1).save(tmp_path / "deal.json")
    assert not refusals and [path.name for path in tmp_path.iterdir()] == ["deal.json"]


def test_a_save_that_fails_leaves_the_old_file_and_no_other(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    Game(1).save(path := tmp_path / "deal.json")
    before = path.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"deal\.json"):
        Game(2).save(path)
    assert path.read_bytes() == before and [*tmp_path.iterdir()] == [path]
