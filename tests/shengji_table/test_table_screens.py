"""Every screen, by touch and by mouse, in both languages."""

import itertools
import os
import re
import threading

import pytest
from browsing import (
    DESK,
    SIDEWAYS,
    SMALLEST,
    TABLET,
    UPRIGHT,
    cards_too_small_to_tap,
    go_to,
    look,
    make_move,
    next_decision,
    press,
    submit,
)
from playwright.sync_api import expect
from rig import (
    burying,
    dealt_first,
    short_position,
    usual_bots,
)

from shengji_env import Game, Rules
from shengji_env.game.rules import CHOICES

SCREENS = [(UPRIGHT, "zh-CN")]
if os.environ.get("TABLE_SCREENSHOTS"):
    SCREENS += [
        (UPRIGHT, "en-GB"),
        (SIDEWAYS, "en-GB"),
        (DESK, "en-GB"),
        (SIDEWAYS, "zh-CN"),
        (DESK, "zh-CN"),
        (TABLET, "en-GB"),
        (SMALLEST, "en-GB"),
    ]


@pytest.mark.parametrize(("size", "locale"), SCREENS)
def test_a_whole_deal_and_every_screen_after_it(table, visit, size, locale):
    table.start(dealt_first({0: "S2222"}), opponents="heuristic")
    page, met = visit(size, locale), set()
    while (decision := next_decision(page)) in ("pass", "bury", "call", "play"):
        game = table.game
        step = decision if decision != "play" else "follow" if game.view(0).trick else "lead"
        if step not in met and (decision != "play" or len(game.tricks) > 1):
            met.add(step)
            look(page, step)
        if decision == "pass":
            submit(
                page, '.bid[value="S2 S2 S2 S2"]' if game.is_legal("S2 S2 S2 S2") else "#primary"
            )
            continue
        if decision == "bury":
            expect(page.locator("#hand .card")).to_have_count(41)
            assert cards_too_small_to_tap(page) == []
        if len(game.tricks) == 4:
            press(page, "#do-hint")
            page.wait_for_selector(".suggestion")
            for place in ("counter", "fourColours"):
                press(page, "#menu")
                press(page, f"#menu-{place}")
                look(page, "menu")
                press(page, "#dialog-close")
            look(page, "hint")
            for show, name in (
                (lambda: press(page, "#do-last_trick"), "last-trick"),
                (lambda: go_to(page, "log"), "log"),
            ):
                show()
                look(page, name)
                press(page, "#dialog-close")
        make_move(page, game)
    assert met == {"pass", "bury", "call", "lead", "follow"}
    expect(page.locator("#summary-points")).to_contain_text(str(table.game.result.opponent_points))
    look(page, "summary")

    press(page, "#dialog-review")
    expect(page.locator("#ending .grade b")).to_have_text(re.compile("^[A-E]$"))
    expect(page.locator(".plot polyline")).to_have_count(2)
    expect(page.locator(".ticks span").first).to_have_text("1")
    press(page, "#choices .verdict >> nth=8")
    expect(page.locator(".open-hand:visible")).to_have_count(5)
    expect(page.locator("#prompt")).to_contain_text("%")
    look(page, "review-moves")
    press(page, "#leave-review")
    for place, shown in (
        ("sheet", ".sheet td"),
        ("matches", ".record"),
        ("rules", "figure"),
        ("new_game", "#length"),
    ):
        go_to(page, place)
        page.wait_for_selector(shown)
        look(page, place)
        page.keyboard.press("Escape")
    submit(page)
    assert len(table.saved().games) == 2


def test_zoom_enlarges_the_text(table, visit):
    """Zooming to 200% halves the window in CSS pixels, and draws each of those twice as large."""
    table.start(short_position())
    page, sizes = visit(), []
    for zoom in (1, 1.25, 1.5, 2, 3):
        page.set_viewport_size({"width": int(1920 / zoom), "height": int(1080 / zoom)})
        next_decision(page)
        size = page.eval_on_selector(
            "#prompt", "each => parseFloat(getComputedStyle(each).fontSize)"
        )
        sizes.append(zoom * size)
    assert all(larger > 1.15 * smaller for smaller, larger in itertools.pairwise(sizes))


def test_the_page_is_open_while_the_table_compiles(table, visit):
    compiled = threading.Event()
    table.start(bots=lambda: compiled.wait() and usual_bots(), wait=False)
    page = visit(UPRIGHT)
    expect(page.locator("#link")).to_contain_text("compiles")
    look(page, "starting")
    compiled.set()
    press(page, "#dialog-start")
    expect(page.locator("#hand .card").first).to_be_visible()


def test_the_rules_page_follows_the_house_rules(table, visit):
    table.start(short_position())
    page = visit()
    go_to(page, "rules")
    for words in (
        "its level cards",
        "of equal cards, the first wins",
        "costs no points",
        "the dealer's own too",
        "may swap",
    ):
        expect(page.locator("dialog")).to_contain_text(words)
    assert page.locator("dialog .card").count() > 30
    page.keyboard.press("Escape")
    go_to(page, "new_game")
    page.click("#house-rules summary")
    assert page.locator("[id^=rule-]").count() == len(CHOICES) - 1
    page.uncheck("#rule-swaps")
    page.uncheck("#rule-throws")
    page.select_option("#rule-multiplier", "linear")
    page.select_option("#length", "5")
    look(page, "house-rules")
    submit(page, "#dialog-start")
    assert table.game.rules == Rules(swaps=False, throws=False, multiplier="linear", last_level="5")
    go_to(page, "rules")
    for words in (
        "nobody may take the bottom",
        "there are no throws",
        "×8 for a tractor",
        "past level 5",
    ):
        expect(page.locator("dialog")).to_contain_text(words)


@pytest.mark.parametrize(
    ("game", "rules", "size", "locale", "words"),
    [
        ("classic", Rules.classic(), SMALLEST, "zh-CN", "4 个人打 2 副牌"),
        ("other", Rules(seats=5, decks=3), UPRIGHT, "en-GB", "The 7 left over"),
    ],
)
def test_a_whole_deal_at_another_table_by_touch(
    table, visit, monkeypatch, game, rules, size, locale, words
):
    dealt = dealt_first({0: "S2" + "2" * (rules.decks - 1)}, rules=rules)
    monkeypatch.setattr(
        Game,
        "draw",
        lambda *_, rules, **__: Game(deck=dealt.deal_record().start.deck, dealer=0, rules=rules),
    )
    table.start()
    page, met = visit(size, locale), set()
    page.select_option("#game", game)
    page.select_option("#opponents", "heuristic")
    look(page, f"new-{game}")
    press(page, "#dialog-start")
    while (decision := next_decision(page)) in ("pass", "bury", "call", "play"):
        if decision not in met:
            look(page, f"{game}-{decision}")
        met.add(decision)
        if decision == "pass":
            submit(page)
        else:
            make_move(page, table.game)
    assert (
        table.game.rules == rules
        and met >= {"bury", "play"}
        and ("call" in met) == bool(rules.calls)
    )
    expect(page.locator("#summary-points")).to_contain_text(f"{rules.winning_points}")
    expect(page.locator("dialog tbody tr")).to_have_count(rules.seats)
    look(page, f"{game}-summary")
    press(page, "#dialog-review")
    expect(page.locator("#ending .grade b")).to_be_visible()
    expect(page.locator("#review-seat option")).to_have_count(rules.seats)
    look(page, f"{game}-review")
    press(page, "#leave-review")
    for place, shown, text in (
        ("rules", ".rules", words),
        ("matches", ".record", f"{rules.seats} "),
    ):
        go_to(page, place)
        expect(page.locator(shown)).to_contain_text(text)
        look(page, f"{game}-{place}")
        page.keyboard.press("Escape")


def test_fixed_teams_are_known_at_once_and_nobody_calls(table, visit):
    table.start(burying(rules=Rules(teams="fixed", swaps=False)))
    page = visit(locale="zh-CN")
    expect(page.locator(".plate .badge")).to_have_text(["庄家", "队友", "队友"])
    next_decision(page)
    make_move(page, table.game)
    assert next_decision(page) == "play" and page.locator(".provisional").count() == 0
    go_to(page, "rules")
    expect(page.locator("dialog")).to_contain_text("固定对家")
    page.keyboard.press("Escape")
    go_to(page, "new_game")
    expect(page.locator("#rule-teams")).to_have_value("fixed")


_SPY = """
window.flights = [];
const animate = Element.prototype.animate;
Element.prototype.animate = function (...given) {
  flights.push(this.closest("#flights") ? "trick" : "cards");
  return animate.apply(this, given);
};
window.tones = 0;
OscillatorNode.prototype.start = OscillatorNode.prototype.stop = () => tones++;
"""


@pytest.mark.parametrize(
    ("motion", "flights"), [("no-preference", {"cards", "trick"}), ("reduce", set())]
)
def test_cards_travel_unless_less_motion_is_asked_for_and_sounds_are_off_at_first(
    table, visit, motion, flights
):
    table.start(short_position())
    page = visit(motion=motion, before=lambda page: page.add_init_script(_SPY))
    next_decision(page)
    make_move(page, table.game)
    next_decision(page)
    assert (set(page.evaluate("flights")), page.evaluate("tones")) == (flights, 0)
    expect(page.locator("#flights .fan")).to_have_count(0)
    page.click("#menu")
    page.check("#menu-sound")
    page.click("#dialog-close")
    page.click("#autoplay")
    page.wait_for_function("() => tones > 0")


def test_the_four_colour_deck_is_remembered(table, visit):
    table.start(Game.from_position(["S3 H3 C3 D3"] * 4 + ["S4 H4 C4 D4"] * 2))
    page = visit()

    def colours():
        next_decision(page)
        return len(
            {
                *page.eval_on_selector_all(
                    "#hand .card", "all => all.map((each) => getComputedStyle(each).color)"
                )
            }
        )

    assert colours() == 2
    page.click("#menu")
    page.check("#menu-fourColours")
    page.reload()
    assert colours() == 4
