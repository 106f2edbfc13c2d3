"""Playing in the browser: buttons, keys, explanations, and what survives a mishap."""

import errno
import re

import pytest
from browsing import (
    CHOSEN,
    DESK,
    SIDEWAYS,
    UPRIGHT,
    choose,
    chosen,
    go_to,
    look,
    make_move,
    moment,
    next_decision,
    press,
    submit,
)
from helpers import position, stacked_deck
from playwright.sync_api import expect
from rig import (
    burying,
    dealt_first,
    eventually,
    passed_until,
    played_out,
    short_position,
)

from agents.players.search import advice
from shengji_env import Game, Rules
from shengji_table.saved import library


def own_moves(table):
    return [move.text for move in table.game.moves if move.seat == 0]


def test_no_button_moves_so_a_second_click_on_pass_does_nothing(table, visit):
    def is_last_chance(game):
        after = game.copy()
        after.play("pass")
        return after.phase == "bury"

    game = passed_until(dealt_first({0: "D2"}, dealer=1, rules=Rules(packet=35)), is_last_chance)
    table.start(game)
    page = visit(pace="slow")
    next_decision(page)
    places = "all => all.map((each) => [each.id, each.getBoundingClientRect().toJSON()])"
    before, passes = page.eval_on_selector_all("#actions button", places), len(own_moves(table))
    page.evaluate(
        "Object.defineProperty(document, 'hidden', { value: true });"
        "document.dispatchEvent(new Event('visibilitychange'))"
    )
    submit(page)  # the bots wait for a hidden page, so this holds at any speed
    assert page.eval_on_selector_all("#actions button", places) == before
    page.mouse.down()
    page.mouse.up()
    expect(page.locator("#primary")).to_be_disabled()
    assert len(own_moves(table)) == passes + 1


def test_a_quick_second_tap_counts_once_the_position_has_changed_and_not_before(table, visit):
    table.start(dealt_first({0: "BJ BJ BJ BJ"}, dealer=None, rules=Rules(packet=35)))
    page = visit()
    next_decision(page)
    before = moment(page)
    page.eval_on_selector("#primary", "(button) => [button.click(), button.click()]")
    expect(page.locator(".live")).not_to_have_attribute("data-moment", before)
    next_decision(page)
    assert own_moves(table) == ["pass"]
    page.dispatch_event("#primary", "click", {"detail": 2})
    eventually(lambda: own_moves(table) == ["pass"] * 2)


@pytest.mark.parametrize("pace", ["instant", "slow"])
def test_enter_again_after_the_last_move_shows_the_summary(table, visit, pace):
    table.start(
        played_out(
            Game.from_position(["H3", "H4", "H5"] * 2, leader=1), stop=lambda game: game.seat == 0
        )
    )
    page = visit(pace=pace)
    next_decision(page)
    page.keyboard.press("Enter")
    expect(page.locator("#do-summary")).to_be_attached()
    for _ in range(3):
        page.keyboard.press("Enter")
        expect(page.locator("#summary-points")).to_be_visible()
    assert len(table.saved().games) == 1
    page.keyboard.press("n")
    expect(page.locator("#hand .card").first).to_be_attached()
    assert len(table.saved().games) == 2


def test_the_bottoms_cards_are_dotted_even_if_the_deal_ends_at_once(table, visit):
    bottom = ["H3", "H4", "H6", "C7", "C8", "SK"]
    table.start(Game(deck=stacked_deck({0: "D2222 BJ BJ"}, "H346 C78 SK")))
    page = visit()
    next_decision(page)
    submit(page, '.bid[value="D2 D2 D2 D2"]')
    while next_decision(page) == "pass":
        submit(page)
    for _ in range(2):
        expect(page.locator("#hand .dotted")).to_have_count(6)
        dotted = page.eval_on_selector_all(
            "#hand button:has(.dotted)", "all => all.map((each) => each.dataset.card)"
        )
        assert sorted(dotted) == sorted(bottom)
        page.reload()


def test_a_total_is_provisional_until_the_burier_turns_out_to_be_the_friend(table, visit):
    hands = ["H3 H3", "HA HA", "HK HK", "HT HT", "H5 H5", "H4 H4"]
    table.start(
        Game.from_position(
            hands, bottom="DA C3 C4 C6 C7 C8", calls="DA#1 H3#1", burier=1, trump="S"
        )
    )
    page = visit()
    next_decision(page)
    choose(page, ["H3"])
    submit(page)
    next_decision(page)
    expect(page.locator(".total")).to_contain_text("25 / 160provisional")
    submit(page)
    expect(page.locator("#buried-friend")).to_have_text(
        re.compile("♦.?A 1st was never played.*Plum, whose 50 points do not count")
    )
    expect(page.locator("#total")).to_have_text("0")
    expect(page.locator(".provisional")).to_have_count(0)
    look(page, "buried-friend")


def test_a_refusal_says_that_another_pair_is_owed(table, visit):
    hands = ["H6 H6 H9 H9 H9 H4 H4 H3", "D6 D6 D6 D6 D7 D7 D7 D7", "D9 D9 D9 D9 DT DT DT DT"]
    hands += ["C6 C6 C6 C6 C7 C7 C7 C7", "C3 C3 C3 C3 C4 C4 C4 C4", "HA HA HQ HQ D3 D3 D3 D3"]
    game = Game.from_position(hands, trump="S", dealer=5)
    game.play("HQ HQ HA HA")
    table.start(game)
    page = visit()
    next_decision(page)
    for cards, words in (
        ("H9 H9 H6 H3", "another pair is owed"),
        ("H9 H6 H4 H3", "must play a pair"),
    ):
        page.keyboard.press("Escape")
        choose(page, cards.split())
        press(page, "#primary")
        expect(page.locator("#prompt.error")).to_contain_text(words)
        assert sorted(chosen(page)) == sorted(cards.split())
    assert own_moves(table) == []


@pytest.mark.parametrize("size", [DESK, UPRIGHT, SIDEWAYS])
def test_the_swaps_show_beside_the_call_picker_and_both_copies_are_announced(table, visit, size):
    game = passed_until(dealt_first({0: "D2", 1: "BJ BJ BJ BJ"}), lambda game: game.phase == "bury")
    game.play(game.hand(0)[:6])
    game.play("BJ BJ BJ BJ")
    game.play(game.hand(1)[:6])
    table.start(game)
    page = visit(size)
    assert next_decision(page) == "call"
    swap = page.locator("#picker .story")
    expect(swap).to_contain_text("Plum swapped with")
    swap.hover()  # fails if anything covers it
    look(page, "swapped")
    for button in ("#call-DA", "#call-DA", "#copy-0-1", "#copy-1-3", "#language", "#language"):
        press(page, button)
    expect(page.locator('.copies [aria-pressed="true"]')).to_have_text(["1st", "3rd"])
    submit(page)
    expect(page.locator(".announcement").last).to_have_text(
        re.compile("You called ♦.?A 1st♦.?A 3rd")
    )


@pytest.mark.parametrize(
    ("throws", "words"), [(True, "可以甩牌"), (False, "单张、一组相同的牌或一个拖拉机。")]
)
def test_the_lead_prompt_agrees_with_the_rules(table, visit, throws, words):
    table.start(short_position(rules=Rules(throws=throws)))
    expect(visit(locale="zh-CN").locator("#prompt")).to_contain_text(words)


def test_keys_go_to_the_game_after_a_start_by_tab_and_a_touch_on_pace(table, visit):
    table.start(short_position())
    page = visit()
    next_decision(page)
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#dialog-start")).to_be_focused()
    before = moment(page)
    page.keyboard.press("Enter")
    expect(page.locator(".live")).not_to_have_attribute("data-moment", before)
    expect(page.locator("#hand")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("dialog")).to_have_count(0)
    page.click("#pace")
    for key in ("ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#pace")).to_have_text("Pace: Slow")


def test_a_deal_is_bid_buried_called_and_led_by_keys_alone(table, visit):
    table.start(dealt_first({0: "D2222"}, rules=Rules(packet=35, swaps=False)))
    page = visit()

    def keys(*pressed):
        before = moment(page)
        for key in pressed:
            page.keyboard.press(key)
        expect(page.locator(".live")).not_to_have_attribute("data-moment", before)
        return next_decision(page)

    next_decision(page)
    assert keys("p") == "pass"
    number = page.inner_text('.bid[value="D2 D2 D2 D2"] kbd')
    assert keys(number) == "bury"
    assert keys(*["ArrowLeft", "Space"] * 6, "Enter") == "call"
    assert keys(*["ArrowDown"] * 4, "Space", "1", "Space", "3", "Enter") == "play"
    assert own_moves(table)[1::2] == ["D2 D2 D2 D2", "DA#1 DA#3"]
    keys("ArrowRight", "ArrowUp", "Enter")
    page.keyboard.press("l")
    expect(page.locator("dialog .fan")).to_have_count(6)
    page.keyboard.press("Escape")
    keys("u")
    assert len(own_moves(table)) == 4


def test_a_quick_drag_takes_every_card_that_it_crosses(table, visit):
    table.start(burying())
    page = visit()
    next_decision(page)
    first, last = (page.locator("#hand button").nth(index).bounding_box() for index in (3, 18))
    page.mouse.move(first["x"] + 5, first["y"] + 20)
    page.mouse.down()
    page.mouse.move(last["x"] + 5, last["y"] + 20)
    page.mouse.up()
    expect(page.locator(CHOSEN)).to_have_count(16)


@pytest.mark.parametrize(("moves", "taken"), [([(4, 0), (8, 0)], 9), ([(0, 1)], 1), ([(4, 1)], 5)])
def test_a_finger_drags_along_its_row_and_a_slip_into_the_next_takes_nothing(
    table, visit, moves, taken
):
    table.start(burying())
    page = visit(UPRIGHT)
    next_decision(page)
    touch = page.context.new_cdp_session(page)
    box = page.locator("#hand button").nth(1).bounding_box()
    for number, (cards, slips) in enumerate([(0, 0), *moves]):
        # A browser ignores the first few pixels that a touch moves.
        point = {
            "x": box["x"] + 9 + cards * box["width"],
            "y": box["y"] + box["height"] - 18 + 22 * slips,
        }
        kind = "touchMove" if number else "touchStart"
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(page.locator(CHOSEN)).to_have_count(taken)


def test_a_double_click_takes_back_one_move(table, visit):
    table.start(played_out(Game(3), stop=lambda game: len(game.tricks) > 6 and game.seat == 0))
    page = visit()
    next_decision(page)
    before = own_moves(table)
    held = len(table.game.hand(0)) + len(table.game.tricks[-1].plays[0])
    page.dblclick("#do-take_back", delay=150)
    expect(page.locator("#hand .card")).to_have_count(held)
    go_to(page, "sheet")  # its answer comes after those to both clicks
    page.wait_for_selector(".sheet")
    assert own_moves(table) == before[:-1]


def test_a_failed_throw_says_what_could_be_beaten_and_stays_in_the_log(table, visit):
    table.start(position(["HAAK S3", "HA"]))
    page = visit()
    next_decision(page)
    choose(page, ["HA", "HA", "HK"])
    submit(page)
    next_decision(page)
    told = re.compile("You threw ♥.?K A A, but it failed: ♥.?K can be beaten, so")
    expect(page.locator(".side-log .entry-fail")).to_have_text(told)
    page.reload()
    expect(page.locator(".side-log .entry-fail")).to_have_text(told)


def test_bots_wait_behind_a_dialog_and_watch_remembers_its_pause(table, visit):
    table.start(Game(5), watch=True)
    page = visit(pace="slow")
    page.wait_for_selector(".open-hand .chip")
    go_to(page, "rules")
    eventually(lambda: not table.room.step and not any(each.attentive for each in table.room.pages))
    page.keyboard.press("Escape")
    eventually(lambda: table.room.step)
    page.click("#pause")
    expect(page.locator("#prompt")).to_have_text("Paused.")
    look(page, "watch")
    table.restart()
    page.reload()
    expect(page.locator("#pause")).to_be_checked()
    eventually(lambda: any(each.attentive for each in table.room.pages))
    assert not table.room.step


def test_play_and_start_wait_for_a_restarted_server(table, visit):
    table.start(short_position())
    page = visit()
    next_decision(page)
    choose(page, ["H4"])
    table.stop()
    expect(page.locator("#offline")).to_be_visible()
    press(page, "#primary")
    table.start()
    expect(page.locator("#hand .card")).to_have_count(2)
    assert own_moves(table) == ["H4"]

    go_to(page, "new_game")
    page.select_option("#opponents", "heuristic")
    table.restart()
    press(page, "#dialog-start")
    expect(page.locator(".caption", has_text="heuristic")).to_have_count(5)
    expect(page.locator("#offline")).to_have_count(0)


def test_a_page_follows_another_tab_and_keeps_its_choice(table, visit):
    table.start(position(["HAKQ", "H345"]))
    page, other = visit(), visit()
    next_decision(page), next_decision(other)
    choose(page, ["HQ"])
    choose(other, ["HA"])
    submit(other)
    expect(page.locator("#hand .card")).to_have_count(2)
    next_decision(page)
    submit(page)
    assert own_moves(table) == ["HA", "HQ"]


def test_a_move_lost_with_the_connection_is_made_once_when_it_returns(table, visit):
    table.start(position(["HAKQ", "H345"]))
    lost = []

    def flaky(route):
        server = route.connect_to_server()

        def forward(message):
            if '"move"' not in message or len(lost) == 2:
                return server.send(message)
            lost.append(message)
            if len(lost) == 2:  # this time it arrives, and only the answer is lost
                server.on_message(lambda _: route.close())
                return server.send(message)
            route.close()

        route.on_message(forward)

    page = visit(before=lambda page: page.route_web_socket(re.compile("socket"), flaky))
    next_decision(page)
    choose(page, ["HA"])
    submit(page)
    next_decision(page)
    assert (len(lost), own_moves(table)) == (2, ["HA"])
    expect(page.locator("#prompt.error")).to_have_count(0)


def test_play_goes_on_with_a_full_disk_and_is_saved_when_there_is_room(table, visit, monkeypatch):
    def full(path, data):
        raise OSError(errno.ENOSPC, "No space left on device", str(path))

    table.start(short_position())
    page = visit()
    next_decision(page)
    with monkeypatch.context() as patch:
        patch.setattr(library, "write_atomically", full)
        make_move(page, table.game)
        expect(page.locator("#unsaved")).to_contain_text("The disk is full")
        next_decision(page)
        assert table.game.tricks and not table.saved().game.moves
    expect(page.locator("#unsaved")).to_have_count(0)
    assert table.saved().game.moves == table.game.moves


def swapping(**options):
    """Seat 0 may swap with four big jokers, after the dealer's bury."""
    game = dealt_first({1: "D2", 0: "BJ BJ BJ BJ"}, dealer=1, **options)
    game.play("D2")
    passed_until(game, lambda game: game.phase == "bury").play(game.hand(1)[:6])
    return passed_until(game, lambda game: game.seat == 0)


@pytest.mark.parametrize(("key", "made"), [("Enter", "BJ BJ BJ"), ("p", "pass")])
def test_a_hinted_swap_is_made_by_enter(table, visit, monkeypatch, key, made):
    hinted = [advice.Suggestion(move, 0.5, ()) for move in ("pass", "BJ BJ BJ")]
    monkeypatch.setattr(advice, "best_moves", lambda *_: hinted)
    table.start(swapping())
    page, before = visit(), len(own_moves(table))
    next_decision(page)
    page.click("#do-hint")
    page.click(".suggestion >> nth=1")
    expect(page.locator("#primary")).to_have_text("Swap")
    page.keyboard.press(key)
    eventually(lambda: own_moves(table)[before:])
    assert own_moves(table)[before] == made


def test_the_log_tells_of_the_dealers_own_call_and_keeps_the_bottom_in_the_last_trick(table, visit):
    game = short_position("H3 H4 S5", calls="H3#1 DA#1", bottom="DA DK")
    game.play("H3")
    table.start(played_out(game))
    page = visit()
    expect(page.locator(".side-log .entry-own_call")).to_have_text(
        re.compile("called ♥.?3 1st, so")
    )
    expect(page.locator(".side-log .entry-kept")).to_be_attached()
    expect(page.locator(".side-log h3").first).to_have_text(f"Trick {len(game.tricks)}")


@pytest.mark.parametrize("finished", [False, True])
def test_a_replay_after_autoplay_is_the_players_own(table, visit, finished):
    table.start(short_position(), autoplay=[0])
    page = visit()
    page.wait_for_selector("#summary-points")
    if not finished:
        page.click("#dialog-close")
        go_to(page, "replay")
    page.click("#dialog-replay")
    expect(page.locator("#prompt.yours")).to_be_visible()
    assert table.game.moves == [] and not page.is_checked("#autoplay")


def test_it_plays_without_local_storage_and_says_what_it_cannot_keep(table, visit):
    forbid = """Object.defineProperty(window, "localStorage", {
      get() { throw new DOMException("denied", "SecurityError"); } })"""
    table.start(short_position())
    page = visit(before=lambda page: page.add_init_script(forbid))
    expect(page.locator("#no_storage")).to_contain_text("a reload forgets")
    page.click("#counter")
    page.click("#no_storage button")
    next_decision(page)
    make_move(page, table.game)
    assert len(own_moves(table)) == 1 and page.locator("#no_storage").count() == 0


def test_an_open_page_is_told_of_a_damaged_save(table, visit):
    table.start(short_position())
    page = visit()
    next_decision(page)
    table.stop()
    (table.folder / "match.json").write_text("{")
    table.start()
    expect(page.locator("#set_aside")).to_contain_text("could not be read")


def test_the_rules_scroll_by_keyboard(table, visit):
    table.start(short_position())
    page = visit()
    go_to(page, "rules")
    page.keyboard.press("PageDown")
    page.wait_for_function("() => document.querySelector('dialog .content').scrollTop > 200")
