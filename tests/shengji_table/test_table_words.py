"""What the page says of sides, results and news."""

import re

import pytest
from browsing import SMALLEST, choose, look, next_decision, press, submit
from helpers import position
from playwright.sync_api import expect
from rig import played_out

from shengji_env import Game, Match, Rules
from shengji_env.game.notation import RANK_NAMES

_NOTE_NEWS = """window.news = [];
new MutationObserver(() => {
  const text = document.querySelector(".announcement")?.textContent;
  if (text && text !== news.at(-1)) news.push(text);
}).observe(document, { subtree: true, childList: true, characterData: true })"""


def test_news_waits_its_turn_however_fast_the_play_goes_on(table, visit):
    hands = ["HA HA HK D3", "S3 S4 S6 S7", "HA H4 H6 H7", "C3 C4 C6 C7", *["D4 D6 D7 D8"] * 2]
    table.start(Game.from_position(hands, trump="S", dealer=3, leader=0, calls="HK#1 DA#1"))
    page = visit(SMALLEST, before=lambda new: new.add_init_script(_NOTE_NEWS))
    next_decision(page)
    choose(page, ["HA", "HA", "HK"])
    submit(page)
    page.wait_for_function("() => news.some((text) => text.includes('joined'))")
    *failed, joined = (each for each in page.evaluate("news") if "called" not in each)
    assert re.search("You threw ♥.?K A A, but it failed", failed[-1])
    assert joined == "Trick 1 · You joined the dealer!"


def test_a_failed_throw_stays_in_view_with_its_trick_though_it_is_ruffed(table, visit):
    hands = ["C3 C4 C6 C7", "HA HA HK D3", "S3 S4 S6 S7", "HA H4 H6 H7", *["D4 D6 D7 D8"] * 2]
    game = Game.from_position(hands, trump="S", leader=1, calls="HK#1 DA#1")
    game.play("HA HA HK")
    table.start(played_out(game, stop=lambda now: now.seat == 0))
    page = visit(SMALLEST)
    expect(page.locator(".announcement")).to_contain_text("but it failed")
    look(page, "failed-throw")


def test_a_throw_that_stands_is_called_one_and_a_plate_opens_on_a_tap(table, visit):
    game = position(["H3 S3 S4 S6", "HAAAAK S7"], leader=1)
    game.play("HAAAAK")
    table.start(played_out(game, stop=lambda now: now.seat == 0))
    page = visit(SMALLEST)
    expect(page.locator(".announcement")).to_have_text(re.compile("Plum threw .*, and it stands"))
    press(page, '[data-seat="2"] .plate')
    expect(page.locator("dialog dd")).to_have_text(["baseline", "Opponent", "2", "0", "Hearts"])
    expect(page.locator("dialog .card")).to_have_count(5)


@pytest.mark.parametrize(("dealer", "total"), [(1, "Our points"), (2, "Their points")])
def test_with_fixed_teams_the_page_speaks_of_us_and_them(table, visit, dealer, total):
    hands = ["HA", "HK", "H5", "H3"]
    game = Game.from_position(hands, trump="S", dealer=dealer, leader=0, rules=Rules.classic())
    table.start(game)
    page = visit()
    next_decision(page)
    expect(page.locator(".total")).to_contain_text(total)
    expect(page.locator('[data-seat="2"] .badge').first).to_have_text("Partner")
    expect(page.locator(".plate.us b")).to_have_text(["You", "Orchid"])
    expect(page.locator(".plate.them b")).to_have_text(["Plum", "Bamboo"])
    submit(page)
    expect(page.locator("#summary-points")).to_contain_text(
        "We have 15" if dealer == 1 else "They have 0"
    )
    assert not re.search("friend|opponent", page.inner_text("#page"), re.IGNORECASE)


@pytest.mark.parametrize(
    "rules",
    [
        Rules.classic(last_level="3"),
        Rules(last_level="4"),
        Rules(seats=5, last_level="4", defend_last_level=True),
    ],
    ids=["classic", "six", "five"],
)
def test_over_a_match_every_figure_agrees_with_the_engines_levels(table, visit, rules):
    match, page, net = Match(5, rules=rules), None, 0
    while True:
        game = played_out(match.game, "heuristic")
        table.stop()
        match.save(table.folder / "match.json", {"table": {"opponents": "baseline"}})
        table.start()
        if page:
            page.reload()
        page = page or visit()
        page.wait_for_selector("#summary-points")
        result, before = game.result, game.view(0).levels
        climbs = [
            RANK_NAMES.index(new) - RANK_NAMES.index(old)
            for old, new in zip(before, result.levels, strict=True)
        ]
        winners = [climb for seat, climb in enumerate(climbs) if result.has_won(seat)]
        net += climbs[0] if result.has_won(0) else -max(winners)

        headline = page.inner_text("#dialog-title")
        said = {*map(int, re.findall(r"\d", headline))}
        assert ("match" in headline) == bool(match.winners)
        assert said == (
            {min(winners), max(winners)} if max(winners) and not match.winners else set()
        )
        rows = [row.split("\t") for row in page.locator("dialog tbody tr").all_inner_texts()]
        for (*_, levels), old, new in zip(rows, before, result.levels, strict=True):
            assert levels.split(" · ")[0] == (old if old == new else f"{old} → {new}")
        buried = sum(map(game.view(0).points_of, game.bottom))
        assert sum(int(row[2]) for row in rows) + buried == rules.all_points
        must_defend = (
            rules.defend_last_level and rules.last_level in result.levels and not match.winners
        )
        assert ("must be defended" in page.inner_text("dialog")) == must_defend

        press(page, "#dialog-sheet")
        cells = page.locator(".sheet tbody tr").nth(len(match.games) - 1).locator("td")
        expect(cells).to_have_count(3 + rules.seats)
        assert [re.search(r"\d+", each)[0] for each in cells.all_inner_texts()[3:]] == result.levels
        if match.winners:
            break
        match.next_deal()
    assert len(match.games) > 1
    (record,) = table.client().ask("matches")["record"].values()
    assert sum(deal["levels"] for deal in record) == net
