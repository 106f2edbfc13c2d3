"""Saved matches, records and reviews, in the browser."""

import json
import re
import shutil
import threading

import pytest
from browsing import (
    SMALLEST,
    go_to,
    look,
    make_move,
    next_decision,
    open_record,
    press,
    submit,
)
from helpers import STORED
from playwright.sync_api import expect
from rig import (
    PATIENCE,
    blunder,
    dealt_first,
    eventually,
    played_out,
    short_position,
)

from shengji_env import Game, Match, Record, Rules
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

    page.click("#autoplay")
    page.click("#dialog-close")
    table.restart(bots=lambda: Bots(read_model(str(STORED / "model-v2.safetensors"))))
    expect(page.locator("#model_changed")).to_be_visible()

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
        f"^Result: (won|lost), worth [+−]?{levels} levels?, opponents {result.opponent_points} points$"
    )
    page.fill("#review-slider", page.get_attribute("#review-slider", "max"))
    for _ in range(7):
        expect(page.locator("#prompt .soft")).to_have_text(told)
        page.click("#review-previous")
    page.fill("#review-slider", "0")
    expect(page.locator("#prompt")).to_contain_text("Chance of winning")


def test_a_click_on_the_worst_move_goes_to_it(table, visit, monkeypatch):
    monkeypatch.setattr("agents.review.MORE_SAMPLES", 200)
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
    page.click("#house-rules summary")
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


def finish_by_hand(page, table):
    while next_decision(page) == "play":
        make_move(page, table.game)
    page.wait_for_selector("#summary-points")


def rows_of(page, selector):
    go_to(page, "matches")
    page.wait_for_selector(".match")
    rows = page.locator(selector).all_inner_texts()
    page.keyboard.press("Escape")
    return rows


def test_a_lost_deal_still_counts_after_it_is_taken_back(table, visit):
    hands = ["H3 H4", "HK HK", "HK HK", "HT HT", "HT HT", "HA HA"]
    table.start(Game.from_position(hands, trump="S", bottom="CK CK CT CT DK DK"), single_deal=True)
    page = visit()
    finish_by_hand(page, table)
    expect(page.locator("#summary-points")).to_contain_text("You lost")
    page.click("#dialog-close")
    while any(move.seat == 0 for move in table.game.moves):
        submit(page, "#do-take_back")
    [record] = rows_of(page, ".record")
    finish_by_hand(page, table)
    page.click("#dialog-close")
    assert "Won 0 of 1 deal" in record and rows_of(page, ".record") == [record]


def test_a_replay_from_half_way_does_not_count_and_the_tries_are_told_apart(table, visit):
    table.start(short_position(), single_deal=True)
    page = visit()
    for _ in range(2):
        next_decision(page)
        make_move(page, table.game)
        go_to(page, "replay")
        submit(page, "#dialog-replay")
    finish_by_hand(page, table)
    page.click("#dialog-close")
    assert rows_of(page, ".record") == []
    assert [re.search(r"try \d", row)[0] for row in rows_of(page, ".match")] == [
        "try 3",
        "try 2",
        "try 1",
    ]


def test_each_model_has_a_record_of_its_own(table, visit):
    page, names = None, set()
    for first, file in (("H3 H4 S5", "model-v1"), ("H5 H6 S7", "model-v2")):
        bots = Bots(read_model(str(STORED / f"{file}.safetensors")))
        if page:
            (table.folder / "earlier").mkdir()
            shutil.copy(table.folder / "match.json", table.folder / "earlier/first.json")
        table.restart(
            opening=short_position(first), bots=lambda bots=bots: bots, opponents="model", id=file
        )
        page = visit()
        finish_by_hand(page, table)
        names.add(f"Against your model {bots.advisor.recipe.sha256[:8]}")
    page.click("#dialog-close")
    assert {*rows_of(page, ".record b")} == names and len(names) == 2


def test_play_on_in_a_finished_deal_starts_it_again_and_wins_nothing(table, visit):
    table.start(short_position())
    page = visit()
    rules = Rules(multiplier="linear", throws=False)
    open_record(page, played_out(short_position("H5 H6 S7", rules=rules)).to_record().to_json())
    page.dblclick("#play-on")
    expect(page.locator("#notice")).to_contain_text("so deal 1 starts again.")
    assert len(table.room.library.ids()) == 2
    assert next_decision(page) == "play" and table.game.moves == []
    assert not any("won" in row for row in rows_of(page, ".match"))

    go_to(page, "new_game")
    expect(page.locator("#changed-rules")).to_contain_text("Throws: no, Bottom multiplier: Linear")
    page.click("#usual-rules")
    submit(page, "#dialog-start")
    assert table.game.rules == Rules()


def test_save_and_replay_act_on_the_file_or_the_deal_that_is_reviewed(table, visit):
    match = Match(1, opening=played_out(short_position("H5 H6 S7")))
    played_out(match.next_deal())
    table.start(short_position())
    page = visit()
    open_record(page, match.to_record().to_json())
    page.select_option("#review-seat", "2")
    expect(page.locator(".reviewing")).to_have_attribute("data-seat-shown", "2")
    assert download(page).deals == match.to_record().deals
    go_to(page, "replay")
    page.click("#dialog-replay")
    expect(page.locator(".live .place-0")).to_have_attribute("data-seat", "2")
    assert [each.deal_record().position for each in table.saved().games] == [
        match.games[0].deal_record().position
    ]


def test_a_second_tabs_old_summary_replays_its_own_deal(table, visit):
    table.start(played_out(short_position()))
    page, other = visit(), visit()
    other.wait_for_selector("#summary-points")
    submit(page, "#dialog-next_deal")
    other.click("#dialog-replay")
    expect(page.locator("#hand .card")).to_have_count(3)
    assert len(table.saved().games) == 1


def test_a_watched_deal_is_not_reviewed_before_its_end(table, visit):
    table.start(Game(5), watch=True, paused=True)
    page = visit()
    go_to(page, "review")
    expect(page.locator("#notice")).to_contain_text("once it is over")


def test_after_quick_changes_of_seat_the_last_is_analysed_and_a_reload_keeps_it(
    table, visit, slow_review
):
    table.start(played_out(short_position()))
    page = visit()
    page.click("#dialog-review")
    for seat in "123412341":
        page.select_option("#review-seat", seat)
    slow_review.set()
    expect(page.locator(".reviewing")).to_have_attribute("data-seat-shown", "1")
    page.wait_for_selector("#ending")
    page.fill("#review-slider", "4")
    page.wait_for_function("() => history.state.at === 4")
    page.reload()
    expect(page.locator(".reviewing")).to_have_attribute("data-seat-shown", "1")
    expect(page.locator("#review-slider")).to_have_value("4")


def test_the_review_sums_the_mistakes_that_it_shows_and_owns_up_to_stand_ins(
    table, visit, monkeypatch
):
    monkeypatch.setattr("agents.review.MORE_SAMPLES", 200)
    table.start(blunder(), opponents="pretrained+search")
    page = visit()
    page.click("#dialog-review")
    total = re.search(r"[\d.]+", page.inner_text("#ending .lost"))[0]
    shown = re.findall(r"worth ([\d.]+)", page.inner_text("#choices"))
    assert sum(map(float, shown)) == pytest.approx(float(total)) and shown
    expect(page.locator("#model-score")).to_contain_text("Other players differed too")


def test_a_saved_matchs_sheet_names_its_bots_and_tells_winners_from_losers(table, visit):
    match = Match(5, Rules.classic(last_level="3"))
    while played_out(match.game) and not match.winners:
        match.next_deal()
    match.save(table.folder / "match.json", {"table": {"opponents": "baseline"}})
    table.start()
    page = visit(SMALLEST)
    press(page, "#dialog-close")
    go_to(page, "matches")
    ours, theirs = (
        ("past 3", match.levels[1]) if 0 in match.winners else (match.levels[0], "past 3")
    )
    expect(page.locator(".match .levels")).to_have_text(f"LevelsUs {ours}Them {theirs}")
    look(page, "finished-match")
    press(page, ".match .sheet")
    expect(page.locator(".sheet th span")).to_have_text(["You", "Plum", "Orchid", "Bamboo"])
    last = page.locator(".sheet tbody tr").last.locator("td").all_inner_texts()[3:]
    assert [seat for seat, text in enumerate(last) if "past" in text] == match.winners
    look(page, "finished-sheet")


def test_new_game_offers_only_rules_that_apply_and_calls_only_the_classic_game_classic(
    table, visit
):
    table.start()
    page = visit()
    page.click("#house-rules summary")
    game, moot = (
        page.locator("#game :checked"),
        page.locator("#rule-trump_calls, #rule-free_trump_bombs"),
    )
    expect(moot).to_have_count(2)
    for rule, choice in (("seats", "4"), ("decks", "2"), ("teams", "fixed")):
        page.select_option(f"#rule-{rule}", choice)
    expect(moot).to_have_count(0)
    expect(game).to_have_text("Other seats and decks")
    page.select_option("#game", "classic")
    expect(game).to_have_text("Classic, four players")
    page.check("#rule-overturn_own")
    expect(game).to_have_text("Four players, changed from classic")
    page.click("#dialog-start")
    page.wait_for_selector(".live")
    assert table.game.rules == Rules.classic(overturn_own=True)


def test_the_cards_run_under_a_players_bids_and_stop_when_asked(table, visit):
    table.start(dealt_first({0: "S22"}, rules=Rules.classic()))
    page = visit(SMALLEST, pace="slow")
    page.wait_for_selector('.bid[value="S2 S2"]')
    press(page, '#primary[data-action="stop_cards"]')
    expect(page.locator("#primary")).to_have_text("Deal on")
    look(page, "stopped")
    press(page, '.bid[value="S2 S2"]')
    eventually(lambda: "S2 S2" in [move.text for move in table.game.moves if move.seat == 0])
    stage = table.room.sitting.stage
    eventually(lambda: table.room.sitting.stage > stage)


def test_back_from_a_side_game_returns_to_the_match_and_to_its_review(table, visit, monkeypatch):
    monkeypatch.setattr("agents.review.MORE_SAMPLES", 200)
    table.start(blunder())
    page, match = visit(SMALLEST), table.room.sitting.setup.id
    press(page, "#dialog-review")
    press(page, "#worst .verdict")
    press(page, "#try-from")
    expect(page.locator("#side-game")).to_contain_text("never counts")
    look(page, "side-game")
    press(page, ".leave_side_game")
    expect(page.locator("#try-from")).to_be_visible()
    eventually(lambda: table.room.sitting.setup.id == match)
