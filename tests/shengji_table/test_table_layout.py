"""Whole deals on every size of screen, checked at every turn.

A sample is run. TABLE_LAYOUTS=all runs every size of table on every screen, in both languages.
"""

import functools
import itertools
import os

import pytest
from browsing import (
    FAULTS,
    SCREENS,
    cards_too_small_to_tap,
    look,
    next_decision,
    press,
    resize,
    submit,
)
from helpers import position
from playwright.sync_api import expect
from rig import dealt_first, passed_until, played_out

from shengji_env import Rules
from shengji_table.play.bots import Bots, read_model

TABLES = {4: Rules.classic(), 5: Rules(seats=5), 6: Rules()}
LOCALES = ("en-GB", "zh-CN")
DEALS = [*zip(SCREENS, (6, 4, 5, 6, 4), itertools.cycle(LOCALES))]
if os.environ.get("TABLE_LAYOUTS") == "all":
    DEALS = [*itertools.product(SCREENS, TABLES, LOCALES)]

# Whenever the table moves on or a hint arrives, look with the counter off and on.
_WATCH = f"""async () => {{
  const findFaults = {FAULTS};
  const store = await import("/core/store.js");
  Object.assign(window, {{ faults: [], moments: new Set() }});
  let last = "";
  store.onChange(() => {{
    const {{ hint, announced, dialog, server: {{ table }} }} = store.state;
    const seen = JSON.stringify([table.moment, Boolean(hint), announced]);
    if (seen === last || dialog) return;
    last = seen;
    moments.add(table.moment);
    for (const _ of ["off", "on"]) {{
      faults.push(...findFaults().map((fault) => `trick ${{table.scene.tricks}}, ${{fault}}`));
      store.prefer({{ counter: !store.state.preferences.counter }});
    }}
  }});
}}"""


@pytest.mark.parametrize(("size", "seats", "locale"), DEALS, ids=str)
def test_nothing_is_clipped_or_covered_at_any_turn_of_a_deal(table, visit, size, seats, locale):
    rules = TABLES[seats]
    table.start(dealt_first({0: "S" + "2" * rules.decks}, rules=rules), opponents="heuristic")
    page = visit(size, locale)
    page.wait_for_selector(".live")
    page.evaluate(_WATCH)
    while next_decision(page) in ("pass", "bury", "call", "play"):
        press(page, "#do-hint")
        page.wait_for_selector(".suggestion")
        assert page.evaluate("faults") == []
        assert cards_too_small_to_tap(page) == []
        submit(page)
    assert page.evaluate("faults") == []
    assert page.evaluate("moments.size") > seats * len(table.game.tricks) / 2
    look(page, f"summary-{seats}")


def crowded_positions():
    """Seat 0 has a dozen bids, a full hand to bury from, a swap, calls, and a long play to follow."""
    rules = Rules(packet=35, multiplier="linear")
    game = dealt_first({0: "S222 H22 C22 D2 LJ LJ LJ", 1: "D22"}, rules=rules)
    yield "bid", game.copy()
    game.play("D2")
    yield "bury", passed_until(game, lambda now: now.phase == "bury").copy()
    game.play(game.hand(0)[: rules.bottom_size])
    game.play("D2 D2")
    game.play(game.hand(1)[: rules.bottom_size])
    yield "swap", passed_until(game, lambda now: now.seat == 0).copy()
    yield "call", passed_until(game, lambda now: now.phase == "call").copy()
    game = position(["H3", "H99JJQQKKAAAA"], size=18, leader=1, rules=rules)
    game.play("H99JJQQKKAAAA")
    yield "long", played_out(game, stop=lambda now: now.seat == 0)


def look_on_every_screen(page, name):
    for _ in LOCALES:
        for size in SCREENS:
            resize(page, size)
            look(page, name)
            assert cards_too_small_to_tap(page) == []
        page.evaluate("document.querySelector('#language').click()")


def test_the_most_crowded_positions_fit_with_a_hint_the_counter_and_a_warning(table, visit):
    with_older_model = functools.cache(lambda: Bots(read_model("pretrained-v2")))
    positions = dict(crowded_positions())
    for name, game in positions.items():
        table.restart(opening=game, bots=with_older_model, opponents="model")
        page = visit(
            SCREENS[0], before=lambda new: new.add_init_script("localStorage.counter=true")
        )
        next_decision(page)
        press(page, "#do-hint")
        page.wait_for_selector(".suggestion")
        expect(page.locator("#untrained")).to_be_visible()
        look_on_every_screen(page, f"crowded-{name}")
        press(page, "#untrained button")
        expect(page.locator("#untrained")).to_have_count(0)
        page.close()
    for name in ("bury", "long"):
        table.restart(opening=positions[name], watch=True, paused=True)
        page = visit(SCREENS[0])
        expect(page.locator(".open-hand")).to_have_count(6)
        look_on_every_screen(page, f"watch-{name}")
        page.close()


@pytest.mark.parametrize(
    ("style", "fault"),
    [
        ("#actions { translate: 0 3rem }", "out of place"),
        (".plate { width: 2rem !important }", "cut off"),
        ("#hand .rows { grid-auto-rows: 1em !important }", "covered"),
    ],
)
def test_the_check_finds_a_broken_layout(table, visit, style, fault):
    table.start(dict(crowded_positions())["bury"])
    page = visit(SCREENS[0])
    next_decision(page)
    selector, rule = style.rstrip("}").split("{")
    page.eval_on_selector_all(
        selector, "(all, rule) => all.forEach((each) => { each.style.cssText += rule })", rule
    )
    assert any(each.startswith(fault) for each in page.evaluate(FAULTS))
