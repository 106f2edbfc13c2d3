import os
import re
import shutil
import warnings

import pytest
from browsing import DESK, UPRIGHT, press
from playwright.sync_api import expect, sync_playwright
from rig import PATIENCE, Table

from agents import review
from agents.players.model import RulesWarning
from shengji_env import Match
from shengji_table.room.commands import matches

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(autouse=True)
def quiet_model():
    """The table silences this warning for its process, but pytest brings it back for each test."""
    warnings.simplefilter("ignore", RulesWarning)


@pytest.fixture
def table(tmp_path):
    (tmp_path / "table").mkdir()
    table = Table(tmp_path / "table")
    yield table
    table.stop()


@pytest.fixture
def hasty_reviews(monkeypatch):
    """For tests of what a review shows, and not of what it finds."""
    monkeypatch.setattr(review, "FIRST_SAMPLES", 8)
    monkeypatch.setattr(review, "MORE_SAMPLES", 8)


@pytest.fixture
def next_opening(monkeypatch):
    """The deal that the next Start is to use."""
    return lambda game: monkeypatch.setattr(matches, "Match", lambda **_: Match(1, opening=game))


@pytest.fixture
def party(table, next_opening):
    """The host in seat 0, Ann in 1 and Bo in 3, at this deal."""

    def party(opening, **settings):
        host = table.start(share=True).client()
        ann, bo = table.guest("Ann", 1), table.guest("Bo", 3)
        next_opening(opening)
        host.ask("start", opponents="baseline", **settings)
        for guest in (ann, bo):
            guest.until(bool)
        return host, ann, bo

    return party


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        outcome = pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip
        outcome("the table's browser tests need chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visit(browser, table, hasty_reviews):
    """Open a page, as the host unless a link is given. Any error or foreign request fails the test."""
    contexts, problems = [], []

    def visit(size=DESK, locale="en-GB", link=None, pace="instant", motion="reduce", before=None):
        context = browser.new_context(
            viewport=dict(zip(("width", "height"), size, strict=True)),
            locale=locale,
            has_touch=size != DESK,
            is_mobile=size != DESK,
            reduced_motion=motion,
        )
        contexts.append(context)
        context.set_default_timeout(PATIENCE * 1000)
        page, url = context.new_page(), table.url
        own = re.compile(rf"blob:|http://127\.0\.0\.\d:{table.port}/")
        page.by_touch = size != DESK
        page.add_init_script(f"try {{ localStorage.pace ??= '{pace}' }} catch {{}}")
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda sent: own.match(sent.url) or problems.append(sent.url))
        if before:
            before(page)
        page.goto(link or f"{url}#key={table.key}")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not problems


@pytest.fixture
def join(table, visit):
    """Open the invitation on a phone, and give a name."""

    def join(name, size=UPRIGHT, locale="en-GB", url=None):
        link = table.server.people.invitation_link(url or table.server.guests_url)
        page = visit(size, locale, link)
        page.fill("#name", name)
        press(page, "#give-name")
        expect(page.locator("#welcome")).to_have_count(0)
        return page

    return join
