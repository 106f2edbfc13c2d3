"""Using the page as a person would. TABLE_SCREENSHOTS=DIR saves a picture at each `look`."""

import os
from pathlib import Path

from playwright.sync_api import expect
from rig import PATIENCE, usual_bots

DESK, UPRIGHT, SIDEWAYS, TABLET = (1280, 760), (390, 844), (844, 390), (820, 1180)
SMALLEST = (320, 568)
SCREENS = [SMALLEST, (360, 640), (390, 720), SIDEWAYS, (1280, 720)]
CHOSEN = '#hand [aria-pressed="true"]'
DECISION = "#prompt.yours, #prompt.error, #summary-points"

expect.set_options(timeout=PATIENCE * 1000)

FAULTS = Path(__file__).with_name("faults.js").read_text(encoding="utf-8")

_CRAMPED = """() => [...document.querySelectorAll("#hand button")].filter((button) => {
  const { left, top } = button.getBoundingClientRect();
  const corners = [[0.5, 0.5], [23.5, 0.5], [0.5, 23.5], [23.5, 23.5]];
  return !corners.every(([x, y]) => button.contains(document.elementFromPoint(left + x, top + y)));
}).map((button) => button.dataset.card)"""


def look(page, name):
    """Nothing is cut off, too small to read, or untranslated."""
    page.wait_for_function(
        "() => document.getAnimations().every((each) => each.effect.target.matches('.timer, .spinner'))"
    )
    if folder := os.environ.get("TABLE_SCREENSHOTS"):
        language, size = page.evaluate("document.documentElement.lang")[:2], page.viewport_size
        page.screenshot(path=Path(folder) / f"{name}-{language}-{size['width']}.png")
    assert not (faults := page.evaluate(FAULTS)), (name, page.viewport_size, faults)


def resize(page, size):
    page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    page.wait_for_function(
        "(width) => new Promise((done) => requestAnimationFrame(() => done(innerWidth === width)))",
        arg=size[0],
    )


def cards_too_small_to_tap(page):
    return page.evaluate(_CRAMPED)


def press(page, selector, **options):
    """With a finger, on a screen that takes one."""
    target = page.locator(selector).first
    (target.tap if page.by_touch else target.click)(**options)


def go_to(page, place):
    """From the header, or from the menu where the header has no room."""
    page.wait_for_selector(f"#{place}, .live", state="attached")
    if page.is_visible(f"#{place}"):
        return press(page, f"#{place}")
    press(page, "#menu")
    press(page, f"#menu-{place}")


def choose(page, cards):
    for card in cards:
        press(
            page, f'#hand [data-card="{card}"][aria-pressed="false"]', position={"x": 12, "y": 12}
        )


def chosen(page):
    return page.eval_on_selector_all(CHOSEN, "all => all.map((each) => each.dataset.card)")


def moment(page):
    return page.get_attribute(".live", "data-moment")


def submit(page, selector="#primary"):
    """Press it, and wait for the table to move on."""
    before = moment(page)
    press(page, selector)
    expect(page.locator(".live")).not_to_have_attribute("data-moment", before)


def next_decision(page):
    page.wait_for_selector(DECISION)
    return page.get_attribute("#primary", "data-action")


def make_move(page, game):
    """What the model would do in this bury, call or play."""
    words = usual_bots().advisor.move(game).split()
    if game.phase == "call":
        for index, (card, copy) in enumerate(word.split("#") for word in words):
            press(page, f"#call-{card}")
            press(page, f"#copy-{index}-{copy}")
    elif not chosen(page):
        choose(page, words)
    submit(page)


def open_record(page, text, name="record.json"):
    page.wait_for_selector("#open", state="attached")
    page.set_input_files(
        "#file", {"name": name, "mimeType": "application/json", "buffer": text.encode()}
    )
