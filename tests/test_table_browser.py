"""The page, in Chromium, against a real server. TABLE_SCREENSHOTS=DIR also saves a picture of each phase."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import STORED
from playwright.sync_api import expect, sync_playwright

from shengji_env import Game, Match, Rules

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
SCREENSHOTS = os.environ.get("TABLE_SCREENSHOTS")

pytestmark = pytest.mark.skipif(
    not BROWSER and not os.environ.get("REQUIRE_BROWSER"),
    reason="the table's browser tests need chromium on PATH",
)
expect.set_options(timeout=30_000)


class Server:
    def __init__(self, folder):
        self.folder, self.port, self.process = folder, 0, None

    def start(self):
        command = [
            "-m",
            "shengji_table",
            "--no-browser",
            "--port",
            str(self.port),
            "--data-dir",
            self.folder,
        ]
        self.process = subprocess.Popen(
            [sys.executable, *command], stdout=subprocess.PIPE, text=True
        )
        self.url = self.process.stdout.readline().split()[4]
        self.port = int(self.url.strip("/").rpartition(":")[2])

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.communicate()

    def game(self):
        return Match.load(self.folder / "match.json").game


@pytest.fixture(scope="module")
def browser():
    assert BROWSER, "chromium is not on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER, args=QUIET)


@pytest.fixture
def server(tmp_path):
    server = Server(tmp_path)
    yield server
    server.kill()


@pytest.fixture
def visit(browser, server):
    contexts, problems = [], []

    def visit(opening=None, locale="en-GB", opponents="pretrained"):
        if opening:
            Match(1, opening=opening).save(
                server.folder / "match.json", {"table": {"opponents": opponents}}
            )
        if not server.process:
            server.start()
        contexts.append(browser.new_context(viewport={"width": 1024, "height": 700}, locale=locale))
        page = contexts[-1].new_page()
        page.add_init_script("localStorage.pace ??= 0; localStorage.counter = true")
        page.on("pageerror", lambda error: problems.append(error))
        page.on(
            "request",
            lambda sent: sent.url.startswith((server.url, "blob:")) or problems.append(sent.url),
        )
        page.goto(server.url)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not problems


def look(page, name):
    """Check that nothing is cut off, and save the pictures if they are wanted."""
    parts = page.locator("#hand .card, #actions > *, header > *, .seat, aside section, #picker")
    cut_off = """all => all.filter((element) => {
        const box = element.getBoundingClientRect();
        return box.left < 0 || box.right > innerWidth || box.bottom > innerHeight;
    }).map((element) => element.outerHTML.slice(0, 80))"""
    assert parts.evaluate_all(cut_off) == []
    if SCREENSHOTS:
        for width, height in ((1920, 1080), (1024, 700)):
            page.set_viewport_size({"width": width, "height": height})
            language = page.evaluate("document.documentElement.lang")[:2]
            page.screenshot(
                path=Path(SCREENSHOTS) / f"{name}-{language}-{width}.png", animations="disabled"
            )


def click_cards(page, cards):
    for card in cards:
        page.locator(f'#hand [data-card="{card}"][aria-pressed="false"]').first.click(
            position={"x": 8, "y": 40}
        )


def submit(page, selector):
    clicked = page.query_selector(selector)
    clicked.click()
    clicked.wait_for_element_state("hidden")


def next_decision(page):
    return page.wait_for_selector(
        "#do-pass, #do-bury, #do-call, #do-play, #summary-points"
    ).get_attribute("id")


def play_deal(page, server, name, bids):
    """By clicking. Returns what was met on the way."""
    met = set()
    while (decision := next_decision(page)) != "summary-points":
        game = server.game()
        while game.seat != 0:  # the opening passes are saved with the first move
            game.play("pass")
        view, phase = game.view(0), game.phase
        moment = phase if phase != "play" else "follow" if view.trick else "lead"
        if moment not in met and (phase != "play" or len(game.tricks) > 2):
            met.add(moment)
            look(page, f"{name}-{moment}")
        if decision == "do-pass":
            submit(
                page,
                f'.bid[value="{bids[phase]}"]'
                if game.is_legal(bids.get(phase, ""))
                else "#do-pass",
            )
            continue
        if decision == "do-call":
            for button in ("#call-HA", "#call-CA", "#copy-1-3"):
                page.click(button)
        elif decision == "do-bury":
            assert page.locator("#hand .card").count() == 41
            click_cards(page, view.hand[:6])
        else:
            if "refusal" not in met and page.locator("#hand .dimmed").count():
                met.add("refusal")
                dimmed = page.locator("#hand .dimmed").first.get_attribute("data-card")
                cards = sorted(view.hand, key=lambda card: card != dimmed)
                page.click("#do-clear")
                click_cards(page, cards[: len(view.trick[0].cards)])
                page.click("#do-play")
                expect(page.locator("#prompt.error")).to_contain_text(re.compile("and must|，必须"))
                assert server.game().moves == game.moves
                look(page, f"{name}-refusal")
            page.click("#do-hint")
            page.wait_for_selector("#advice button")
            chosen = page.eval_on_selector_all(
                '#hand [aria-pressed="true"]', "all => all.map(e => e.dataset.card)"
            )
            if len(game.tricks) == 6:
                look(page, f"{name}-hint")
            page.click("#do-clear")
            click_cards(page, chosen)
        submit(page, f"#{decision}")
    look(page, f"{name}-summary")
    expect(page.locator("#summary-points")).to_contain_text(
        str(server.game().result.opponent_points)
    )
    return met


def shuffled_with(cards, dealer):
    """Seat 0's first packet holds these cards."""
    deck = Game(11).deal_record().start.deck.split()
    for offset, card in enumerate(cards):
        place = 5 * (-dealer % 6) + offset
        other = next(
            i for i, each in enumerate(deck) if each == card and not place - offset <= i < place
        )
        deck[place], deck[other] = deck[other], deck[place]
    return Game(deck=deck, dealer=dealer)


LOCALES = [("en-GB", "zh-CN")] + [("zh-CN", "en-GB")] * bool(SCREENSHOTS)


@pytest.mark.parametrize("locale", [first for first, _ in LOCALES])
def test_a_whole_deal_as_the_dealer_then_its_review(visit, server, locale):
    page = visit(shuffled_with(["S2"], dealer=0), locale)
    assert play_deal(page, server, "dealer", {"bid": "S2"}) >= {
        "bid",
        "bury",
        "call",
        "lead",
        "follow",
        "refusal",
    }
    assert next(move.text for move in server.game().moves if move.phase == "call").endswith("CA#3")
    page.click("#dialog-review")
    expect(page.locator("button.verdict")).to_have_count(
        sum(move.seat == 0 for move in server.game().moves)
    )
    page.locator("button.verdict").nth(9).click()
    expect(page.locator(".open-hand")).to_have_count(5)
    look(page, "review")
    page.click("#leave-review")
    with page.expect_download() as download:
        page.click("#save")
    assert Match.load(download.value.path()).game.result == server.game().result
    submit(page, "#do-next_deal")
    assert len(Match.load(server.folder / "match.json").games) == 2


@pytest.mark.parametrize("locale", [second for _, second in LOCALES])
def test_a_whole_deal_as_another_seat_through_a_swap(visit, server, locale):
    page = visit(shuffled_with(["BJ"] * 4, dealer=3), locale)
    expect(page.locator("#new-game")).to_have_text({"zh-CN": "新牌局", "en-GB": "New game"}[locale])
    assert play_deal(page, server, "swapper", {"swap": "BJ BJ BJ BJ"}) >= {
        "swap",
        "bury",
        "follow",
        "refusal",
    }
    assert (server.game().view(0).burier, server.game().trump) == (0, None)


def test_a_killed_server_a_double_click_and_a_second_tab_lose_nothing(visit, server):
    page = visit(shuffled_with(["BJ"] * 4, dealer=0))
    page.dblclick("#do-pass", delay=150)
    other_tab = visit()
    assert next_decision(other_tab) == next_decision(page) == "do-pass"
    submit(page, "#do-pass")
    next_decision(page)
    submit(other_tab, "#do-pass")
    assert sum(move.seat == 0 for move in server.game().moves) == 2
    other_tab.close()

    hand, moves = page.inner_text("#hand"), server.game().moves
    server.kill()
    page.click("#do-pass")
    expect(page.locator("#prompt.error")).to_contain_text("not answering")
    server.start()
    expect(page.locator("#prompt.error")).to_have_count(0)
    page.reload()
    assert next_decision(page) == "do-pass"
    assert (page.inner_text("#hand"), server.game().moves) == (hand, moves)


def test_keyboard_take_back_forced_plays_and_autoplay(visit, server):
    opening = Game.from_position(
        ["H3 H4 S5", "HA HK HQ", "C3 C4 C5", "C3 C4 C5", "D6 D7 D8", "D6 D7 D8"], trump="S"
    )
    page = visit(opening, opponents="pretrained+search")
    next_decision(page)
    for key in ("ArrowLeft", "Space", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#hand .card")).to_have_count(2)
    expect(page.locator("#do-play")).to_be_visible()
    assert server.game().moves[0].text == "H3"
    expect(page.locator('#hand [data-card="H4"]')).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("l")
    expect(page.locator("dialog .card")).to_have_count(6)
    page.keyboard.press("Escape")
    page.keyboard.press("u")
    expect(page.locator("#hand .card")).to_have_count(3)
    page.check("#autoplay")
    expect(page.locator("#summary-points")).to_be_visible()


def test_a_new_game_to_watch_and_a_record_whose_text_stays_text(visit, server, tmp_path):
    page = visit()
    page.click("summary")
    page.uncheck("#rule-swaps")
    page.check("#watch")
    look(page, "new-game")
    page.click("#dialog-start")
    page.wait_for_selector(".badge.winning")
    page.check("#autoplay")  # pauses, when watching
    expect(page.locator(".open-hand")).to_have_count(5)
    look(page, "watch")
    assert server.game().rules == Rules(swaps=False)
    page.click("#language")
    page.click("#rules")
    expect(page.locator("dialog")).to_contain_text("抠底")
    look(page, "rules")
    page.click("#dialog-close")

    markup, record = (
        "<img src=x onerror=alert(1)>",
        json.loads((STORED / "record-v1.json").read_bytes()),
    )
    record["notes"] = {"players": [markup] * 6}
    for name, shown in (("good", ".plate"), ("bad", "#complaint")):
        (tmp_path / name).write_text(json.dumps(record))
        page.set_input_files("#file", tmp_path / name)
        expect(page.locator(shown).first).to_contain_text(markup)
        record["deals"][0]["moves"][3] = markup
    assert page.locator("img").count() == 0
