"""Every phase on small screens, with the largest hands and everything that can be shown at once."""

import functools

import pytest
from browsing import (
    SIDEWAYS,
    SMALLEST,
    UPRIGHT,
    cards_too_small_to_tap,
    go_to,
    look,
    next_decision,
    press,
    submit,
)
from helpers import position
from playwright.sync_api import expect
from rig import dealt_first, passed_until, played_out

from shengji_env import Rules
from shengji_table.play.bots import Bots, read_model


def phases(rules):
    """Games in which seat 0 is to bid, bury, swap, call, lead and follow."""
    game = dealt_first({0: "S222 H22 C22 D2 LJ LJ LJ", 1: "D22"}, rules=rules)
    yield "bid", game.copy()
    game.play("D2")
    passed_until(game, lambda now: now.phase == "bury")
    yield "bury", game.copy()
    game.play(game.hand(0)[: rules.bottom_size])
    game.play("D2 D2")
    game.play(game.hand(1)[: rules.bottom_size])
    yield "swap", passed_until(game, lambda now: now.seat == 0).copy()
    yield "call", passed_until(game, lambda now: now.phase == "call").copy()
    yield "lead", played_out(game, stop=lambda now: now.phase == "play").copy()

    def plays_last(now):
        return now.seat == 0 and len(now.view(0).trick) == rules.seats - 1

    yield (
        "follow",
        played_out(
            game, stop=lambda now: plays_last(now) or (len(now.tricks) > 4 and now.seat == 0)
        ),
    )


def long_trick():
    """Seat 0 is the last to follow eight cards."""
    game = position(["H3", "HJJQQKKAA"], size=12, leader=1, rules=Rules(multiplier="linear"))
    game.play("HJJQQKKAA")
    return played_out(game, stop=lambda now: now.seat == 0)


def look_everywhere(page, name):
    for _ in range(2):
        for width, height in (SMALLEST, UPRIGHT, SIDEWAYS):
            page.set_viewport_size({"width": width, "height": height})
            page.wait_for_function(
                "(width) => new Promise((done) => requestAnimationFrame(() => done(innerWidth === width)))",
                arg=width,
            )
            look(page, name)
            for fact in (".fact-trump", ".fact-level", ".total"):
                expect(page.locator(fact)).to_be_in_viewport(ratio=1)
            assert page.is_hidden("#hand") or cards_too_small_to_tap(page) == []
        page.evaluate("document.querySelector('#language').click()")


@pytest.fixture
def phone(table, visit):
    def phone(game, **settings):
        table.restart(opening=game, **settings)
        return visit(
            SMALLEST, before=lambda page: page.add_init_script("localStorage.counter = true")
        )

    return phone


@pytest.mark.parametrize("seats", [4, 5, 6])
def test_nothing_overflows_and_the_trump_level_and_score_stay_in_view(phone, seats):
    games = [*phases(Rules(packet=35, multiplier="linear", seats=seats))]
    with_older_model = functools.cache(lambda: Bots(read_model("pretrained-v2")))
    for name, game in games + [("long", long_trick())] * (seats == 6):
        page = phone(game, bots=with_older_model, opponents="model")
        next_decision(page)
        press(page, "#do-hint")
        page.wait_for_selector(".suggestion")
        expect(page.locator("#untrained")).to_be_visible()
        look_everywhere(page, f"phone-{seats}-{name}")
        press(page, "#untrained button")
        expect(page.locator("#untrained")).to_have_count(0)
        page.close()
    for name, game in (games[1], games[-1]):
        page = phone(game, watch=True, paused=True)
        page.wait_for_selector(".open-hand .tile:visible")
        look_everywhere(page, f"phone-{seats}-watch-{name}")
        page.close()


def test_nor_does_the_guide(phone):
    page = phone(None)
    press(page, "#start-guide")
    while next_decision(page):
        if (lesson := page.get_attribute("#coach", "data-lesson")) != "bid":
            page.wait_for_selector("#primary:enabled")
        look_everywhere(page, f"phone-guide-{lesson}")
        if page.is_visible("#coach-finish"):
            break
        submit(page, ".bid >> nth=-1" if lesson == "bid" else "#primary")
    press(page, "#coach-finish")
    press(page, "#dialog-close")
    page.set_viewport_size(dict(zip(("width", "height"), SMALLEST, strict=True)))
    go_to(page, "sheet")
    expect(page.locator(".sheet th").last).to_have_text("Lotus")
    look(page, "phone-sheet")
