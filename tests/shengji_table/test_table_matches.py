"""Saved matches, records and reviews, in the browser."""

import json
import re
import shutil
import threading

import pytest
from browsing import (
    go_to,
    look,
    make_move,
    next_decision,
    open_record,
    submit,
)
from helpers import STORED
from playwright.sync_api import expect
from rig import (
    PATIENCE,
    blunder,
    played_out,
    short_position,
)

from shengji_env import Game, Record, Rules
from shengji_table.base import Refused
from shengji_table.play.bots import Bots, read_model
from shengji_table.room.commands import matches


def download(page, press_save=lambda page: go_to(page, "save")):
    with page.expect_download() as saved:
        press_save(page)
    return Record.load(saved.value.path())


def finish_by_autoplay(page):
    page.click("#autoplay")
    page.click("#dialog-close")


def test_a_saved_match_plays_on_with_its_opponents_length_and_seat(table, visit):
    table.start(played_out(Game(3, rules=Rules(last_level="9"))), seat=4)
    page = visit()
    submit(page, "#dialog-next_deal")
    record = download(page)
    expect(page.locator("#notice")).to_contain_text("Deal 2 is left out")
    go_to(page, "new_game")
    page.select_option("#opponents", "heuristic")
    page.select_option("#length", "deal")
    submit(page, "#dialog-start")

    open_record(page, record.to_json())
    page.click("#play-on")
    expect(page.locator("#notice")).to_have_text("Playing on in seat 4, against baseline.")
    setup = table.room.sitting.setup
    assert (setup.opponents, setup.seat, setup.single_deal) == ("baseline", 4, False)
    assert table.game.rules.last_level == "9"


def test_a_record_says_who_really_played(table, visit):
    names = ["heuristic", "baseline", "runs/a.safetensors"] * 2
    game = played_out(Game(3), stop=lambda game: len(game.hand(0)) < 9 and game.phase == "play")
    table.start(short_position())
    page = visit()
    open_record(page, game.to_record({"players": names}).to_json())
    page.click("#play-on")
    expect(page.locator("#notice")).to_contain_text("does not have runs/a.safetensors")
    next_decision(page)
    make_move(page, table.game)
    finish_by_autoplay(page)
    assert download(page).notes["players"] == [
        "heuristic + human + pretrained (autoplay)",
        "baseline",
        "runs/a.safetensors + pretrained",
        "heuristic",
        "baseline",
        "runs/a.safetensors + pretrained",
    ]


def test_a_match_against_your_model_stays_so_and_a_new_game_chooses_it(table, visit):
    with_model = Bots(read_model(str(STORED / "model-v1.safetensors")))
    table.start(short_position(), opponents="model")
    page = visit()
    expect(page.locator("#model_missing")).to_be_visible()
    next_decision(page)
    make_move(page, table.game)
    table.restart(bots=lambda: with_model)
    expect(page.locator(".caption", has_text="your model")).to_have_count(5)
    expect(page.locator("#model_missing")).to_have_count(0)

    go_to(page, "new_game")
    page.select_option("#opponents", "pretrained")
    submit(page, "#dialog-start")
    table.restart(bots=lambda: with_model)
    page.reload()
    go_to(page, "new_game")
    expect(page.locator("#opponents")).to_have_value("model")


@pytest.fixture
def slow_review(monkeypatch):
    """Any seat but 0 waits for the event, and seat 5 then fails."""
    release, replayed = threading.Event(), matches.replayed

    def held(game, seat):
        if seat and release.wait(PATIENCE) and seat == 5:
            raise Refused("busy")
        return replayed(game, seat)

    monkeypatch.setattr(matches, "replayed", held)
    yield release
    release.set()


@pytest.mark.parametrize(("button", "seat"), [("#leave-review", 0), ("#play-on", 2)])
def test_leaving_a_review_as_it_loads_shows_the_live_game(table, visit, slow_review, button, seat):
    table.start(short_position())
    page = visit()
    open_record(page, short_position("H5 H6 S7").to_record().to_json())
    page.select_option("#review-seat", "2")
    page.click(button)
    expect(page.locator(".live .place-0")).to_have_attribute("data-seat", str(seat))
    slow_review.set()
    go_to(page, "matches")  # its answer comes after the review's
    page.wait_for_selector(".match")
    expect(page.locator(".open-hand, .reviewing")).to_have_count(0)


def test_a_failed_load_leaves_the_old_seat_under_its_own_name(table, visit, slow_review):
    table.start(played_out(short_position()))
    page = visit()
    page.click("#dialog-review")
    slow_review.set()
    page.select_option("#review-seat", "5")
    expect(page.locator("#notice")).to_be_visible()
    expect(page.locator("#review-seat")).to_have_value("0")
    expect(page.locator(".reviewing")).to_have_attribute("data-seat-shown", "0")


def test_a_forced_last_trick_shows_the_true_result(table, visit):
    hands = ["H3 S4", "HA HK", "H5 HT", "H5 HT", "H4 HK", "H4 HK"]
    table.start(played_out(Game.from_position(hands, trump="D", bottom="CK CK CT CT C3 C3")))
    result, page = table.game.result, visit()
    page.click("#dialog-review")
    page.wait_for_selector("#ending")
    levels = max(result.level_gains)
    told = re.compile(
        f"^Result: (won|lost), [+−]?{levels} levels?, opponents {result.opponent_points} points$"
    )
    page.fill("#review-slider", page.get_attribute("#review-slider", "max"))
    for _ in range(7):
        expect(page.locator("#prompt")).to_have_text(told)
        page.click("#review-previous")
    page.fill("#review-slider", "0")
    expect(page.locator("#prompt")).to_contain_text("Chance of winning")


def test_a_click_on_the_worst_move_goes_to_it(table, visit, monkeypatch):
    monkeypatch.setattr("shengji_table.review.analysis.MORE_SAMPLES", 200)
    table.start(blunder())
    page = visit()
    page.click("#dialog-review")
    page.click("#worst .verdict")
    expect(page.locator("#prompt")).to_contain_text(re.compile(r"Mistake: .* levels more"))
    expect(page.locator(".place-0.to-move")).to_be_visible()
    expect(page.locator(".dot.mistake")).to_have_count(2)
    look(page, "mistake")


def test_matches_of_the_first_release_are_listed_resumed_exported_and_deleted(table, visit):
    shutil.copytree(STORED / "table-v1", table.folder, dirs_exist_ok=True)
    table.start()
    page = visit()
    go_to(page, "matches")
    expect(page.locator(".match")).to_have_count(3)
    look(page, "old-matches")
    long_one = page.locator(".match", has_text="Against baseline")
    expect(long_one).to_contain_text("Short match, to 9 · 2 deals")
    assert len(download(page, lambda _: long_one.locator(".export").click()).deals) == 1
    long_one.locator(".resume").click()
    expect(page.locator(".caption", has_text="baseline")).to_have_count(5)
    expect(page.locator(".open-hand")).to_have_count(0)
    assert len(table.saved().games) == 2

    go_to(page, "matches")
    watched = page.locator(".match", has_text="Watching")
    watched.locator(".delete").click()
    watched.locator(".danger").click()
    expect(page.locator(".match")).to_have_count(2)
    assert len(list(table.folder.glob("earlier/*"))) == 1


def test_chinese_has_no_english_in_new_game_or_for_a_wrong_file(table, visit):
    table.start()
    page = visit(locale="zh-CN")
    page.click("summary")
    assert not re.search("[A-Za-z]{2}", page.text_content("dialog"))
    page.keyboard.press("Escape")
    record = json.loads((STORED / "record-v1.json").read_bytes())
    record["deals"][0]["moves"][3] = "H3 H4"
    for text, words in (
        ("hello", "不是牌谱"),
        (json.dumps(record)[:200], "已损坏"),
        (json.dumps(record), "第 1 副的第 4 步"),
        (json.dumps(record | {"version": 2}), "版本"),
        (" " * (2**22 + 1), "上限"),
    ):
        open_record(page, text)
        expect(page.locator("#complaint")).to_contain_text(words)
        assert not re.search("[a-z]{3}", page.text_content("#complaint").replace("json", ""))


def test_a_records_text_stays_text(table, visit):
    table.start(short_position())
    page, markup = visit(), "<img src=x onerror=alert(1)>"
    record = json.loads((STORED / "record-v1.json").read_bytes()) | {
        "notes": {"players": [markup] * 6}
    }
    for shown in (".plate", "#complaint"):
        open_record(page, json.dumps(record))
        expect(page.locator(shown).first).to_contain_text(markup)
        record["deals"][0]["moves"][3] = markup
    assert page.locator("img").count() == 0
