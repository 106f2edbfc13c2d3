"""The guided deal teaches the aim on every path, and says only what is true."""

import pytest
from browsing import SMALLEST, look, next_decision, press, submit
from playwright.sync_api import expect

from shengji_env.game.choices import is_forced

FOLLOWING = ("follow", "short", "void", "discard")


def lesson(page):
    return page.get_attribute("#coach", "data-lesson")


@pytest.fixture
def guided(table, visit):
    """A page that has been through the opening lessons, which nothing on it can skip."""

    def guided(locale):
        table.start()
        page = visit(
            SMALLEST, locale, before=lambda new: new.add_init_script("localStorage.counter = true")
        )
        press(page, "#start-guide")
        for topic, words in (("points", "10"), ("target", "160"), ("friends", "")):
            next_decision(page)
            expect(page.locator(f'#coach[data-lesson="{topic}"]')).to_contain_text(words)
            assert page.locator(".bid, #do-pass, #actions :enabled:not(#primary)").count() == 0
            look(page, f"guide-{topic}")
            press(page, "#primary")
            page.reload()
        return page

    return guided


def check_lesson(page, game):
    view, topic = game.view(0), lesson(page)
    if topic in FOLLOWING:
        led = view.trick[0].cards
        held = [*map(view.suit_of, view.hand)].count(view.suit_of(led[0]))
        assert (topic == "follow", topic == "short") == (held >= len(led), 0 < held < len(led))
    if game.phase == "play" and view.dealer != 0:
        stake = page.get_attribute("#coach .stake", "data-stake")
        assert (stake == "friend") == (0 in view.dealer_side)
    if game.phase != "bid" and not is_forced(game):
        expect(page.locator("#coach .reason").first).to_be_visible()
    look(page, f"guide-{topic}")
    return topic


def test_the_gold_button_alone_deals_and_wins(table, guided):
    page, lessons = guided("zh-CN"), []
    while next_decision(page) and not page.is_visible("#coach-finish"):
        lessons.append(check_lesson(page, table.game))
        submit(page)
    assert lessons[:4] == ["bid", "bury", "call", "first_lead"] and {"lead", "follow"} <= {*lessons}
    look(page, "guide-finish")
    press(page, "#coach-finish")
    page.wait_for_selector("#summary-points")
    assert table.game.result.rewards[0] > 0
    assert not any(event.kind == "fail" for event in table.game.events)


def test_a_player_who_passes_is_told_their_side_and_a_reason_goes_with_its_cards(table, guided):
    page = guided("en-GB")
    while (decision := next_decision(page)) in ("bid", "pass"):
        assert (lesson(page) == "bid") == (table.game.view(0).bid is None)
        submit(page, "#do-pass" if decision == "bid" else "#primary")
    assert table.game.dealer != 0
    while next_decision(page) and len(table.game.tricks) < 5:
        check_lesson(page, table.game)
        if not is_forced(table.game):
            press(page, "#do-clear")
            expect(page.locator("#coach .reason")).to_have_count(0)
            press(page, "#do-hint")
        page.wait_for_selector("#primary:enabled")
        submit(page)
