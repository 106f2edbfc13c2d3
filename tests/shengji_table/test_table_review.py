"""The review teaches: it says why, shows both moves and a line, and names who played and judged."""

import re
from pathlib import Path
from typing import get_args

import pytest
from browsing import SCREENS, SMALLEST, look, press, resize
from playwright.sync_api import expect
from rig import blunder, played_out, short_position

import shengji_table
from agents import review
from agents.players.search import reasons
from shengji_env import Match, Rules
from shengji_env.game.credits import Mover, PackedCredits
from shengji_table.play.bots import Bots, read_model


@pytest.fixture
def at_blunder(table, visit, monkeypatch):
    monkeypatch.setattr(review, "FIRST_SAMPLES", 48)
    monkeypatch.setattr(review, "MORE_SAMPLES", 48)
    table.start(blunder())
    page = visit(SMALLEST)
    press(page, "#dialog-review")
    page.wait_for_selector("#ending")
    return page


def marked(page, mark):
    return page.eval_on_selector_all(
        f"#hand button:has(.{mark})", "all => all.map((each) => each.dataset.card)"
    )


def test_a_mistake_is_explained_and_marked_with_the_cards_in_view(at_blunder):
    page = at_blunder
    expect(page.locator(".reasons li").first).to_contain_text("keeps the bottom")
    assert marked(page, "played") == ["BJ"] * 4 and marked(page, "advised") == ["H3"]
    expect(page.locator("#judge")).to_have_text("Judged by pretrained.")
    for size in SCREENS:
        resize(page, size)
        look(page, "review-mistake")
        for part in (".ring", "#hand .corner >> nth=0"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)


def test_the_models_line_is_stepped_through_and_tried(table, at_blunder):
    page = at_blunder
    press(page, "#show-line")
    expect(page.locator("#prompt")).to_contain_text("One line of many")
    expect(page.locator(".place-0 .card")).to_have_attribute("aria-label", "Hearts 3")
    press(page, "#review-next")
    expect(page.locator(".ring .play")).to_have_count(2)
    press(page, "#leave-line")
    expect(page.locator(".ring .play")).to_have_count(0)
    press(page, "#try-from")
    expect(page.locator(".live #hand .card")).to_have_count(5)
    look(page, "side-game")
    assert table.game.moves == [] and table.room.sitting.setup.returns_to


def test_the_browsers_back_and_forward_leave_and_reopen_the_review(at_blunder):
    page = at_blunder
    for leave in (page.go_back, lambda: press(page, "#leave-review")):
        leave()
        expect(page.locator(".live")).to_be_visible()
        page.wait_for_function("() => history.state === null")
        page.go_forward()
        expect(page.locator(".reviewing")).to_be_visible()


def test_a_deal_that_a_bot_played_is_not_graded_as_yours_and_odd_rules_are_owned(table, visit):
    game = played_out(short_position(rules=Rules(packet=35, multiplier="linear")))
    movers = PackedCredits.of([[Mover(name="baseline", kind="bot")] * game.moves_made])
    notes = {"table": {"opponents": "baseline"}, "movers": movers.model_dump(exclude_none=True)}
    Match(1, opening=game).save(table.folder / "match.json", notes)
    table.start(bots=lambda: Bots(read_model("pretrained-v2")))
    page = visit(SMALLEST)
    press(page, "#dialog-review")
    expect(page.locator(".graded h3")).to_contain_text("baseline")
    expect(page.locator(".place-0 .who b")).to_have_text("Maple")
    expect(page.locator(".place-0 .caption")).to_be_visible()
    expect(page.locator(".key.played")).to_contain_text("baseline played")
    expect(page.locator("#judge")).to_contain_text(re.compile("your model.*never trained"))


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_kind_of_reason_has_a_sentence(language):
    text = Path(shengji_table.__file__).parent / f"static/text/review-{language}.js"
    kinds = re.findall(r"^  why_(\w+):", text.read_text(encoding="utf-8"), re.MULTILINE)
    assert {*kinds} == {"unclear", *get_args(reasons.Kind)}
