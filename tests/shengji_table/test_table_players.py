"""Players that the host names at the start."""

import os
import shlex
import shutil
import sys

import pytest
from browsing import UPRIGHT, go_to, look, press
from helpers import ROOT, STORED
from playwright.sync_api import expect
from rig import short_position

from agents.players.programs import process
from shengji_env import Record
from shengji_table.play.bots import Bots, label_of, read_players

JAVASCRIPT = "exec:node my_bot.js"


def program(*habits):
    return "exec:" + shlex.join([sys.executable, "-S", str(ROOT / "tests/program.py"), *habits])


@pytest.fixture
def naming(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "examples/my_bot.js", tmp_path)
    return lambda *names: lambda: Bots(named=read_players(names))


def test_a_javascript_bot_plays_a_deal_in_the_seat_that_the_host_chose(table, visit, naming):
    if not shutil.which("node"):
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)("it needs Node on PATH")
    table.start(bots=naming(JAVASCRIPT, "random"))
    page = visit(UPRIGHT)
    page.select_option("#game", "classic")
    page.select_option("#length", "deal")
    page.select_option("#opponents", "baseline")
    page.select_option("#seat-2", label=JAVASCRIPT)
    page.select_option("#seat-3", label="random")
    look(page, "named-players")
    press(page, "#dialog-start")
    page.wait_for_selector(".live")
    table.client().ask("autoplay", seat=0, on=True)
    page.wait_for_selector("#summary-points")
    players = Record.load(table.folder / "match.json").notes["players"]
    assert players[1:] == ["baseline", JAVASCRIPT, "random"] and table.game.result


def test_no_saved_match_or_record_starts_a_program(table, naming, monkeypatch):
    name = "exec:node bot.js"
    monkeypatch.setattr(process.Process, "__init__", lambda *_: pytest.fail("it was started"))
    host = table.start(short_position(), opponents=name).client()
    assert host.table["warnings"] == ["player_missing"]
    host.finish_deal()
    record = short_position("H5 H6 S7").to_record({"players": [name] * 6})
    assert host.ask("play_on", seat=0, **table.upload(record.to_json())["result"])["replaced"]
    host.finish_deal()


def test_the_table_says_when_a_player_sees_every_hand(table, visit, naming):
    name = program("plays", "state")
    table.start(short_position(), bots=naming(name), opponents=label_of(name))
    page = visit()
    expect(page.locator("#sees_all")).to_contain_text("sees every hand")
    go_to(page, "new_game")
    expect(page.locator("#opponents :checked")).to_contain_text("who sees every hand")
    host = table.client()
    assert [each["sees_all"] for each in host.table["seats"]] == [False, *[True] * 5]
    host.finish_deal()


def test_a_program_that_fails_is_named_in_one_line_and_can_be_asked_again(table, naming, caplog):
    name = program("dies")
    host = table.start(short_position(), bots=naming(name), opponents=label_of(name)).client()
    host.attend().move("H3")
    for times in (1, 2):
        assert host.until(lambda now: now["bots_failed"])["settings"]["paused"]
        assert [name in each.message and not each.exc_info for each in caplog.records] == [
            True
        ] * times
        host.ask("pause", on=False)


def test_labels_show_no_folders_and_tell_files_of_one_name_apart(tmp_path):
    paths = [tmp_path / run / "same" / "model.safetensors" for run in "ab"]
    for path in paths:
        path.parent.mkdir(parents=True)
        shutil.copy(STORED / "model-v2.safetensors", path)
    labels = [each.label for each in read_players([*map(str, paths), "baseline"])]
    assert len({*labels}) == len(labels) == 2 and not any(tmp_path.name in x for x in labels)
