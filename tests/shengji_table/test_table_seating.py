"""One seating, and no move made for someone who could not see."""

import contextlib

import pytest
from browsing import SMALLEST, UPRIGHT, go_to, look, press
from playwright.sync_api import expect
from relay import Relay
from rig import Refusal, burying, dealt_first, eventually, played_out, short_position

from shengji_env import Game, Rules
from shengji_table.room import clock

NARROWEST = (320, 568)


def hands_sent(client):
    tables = (message.get("state", {}).get("table") for message in client.heard)
    return {(each["deal"], each["scene"]["seat"]) for each in tables if each}


def finish(*people):
    for each in people:
        each.attend().ask("autoplay", seat=each.table["scene"]["seat"], on=True)
    for each in people:
        each.until(lambda now: now["outcome"])
        each.ask("autoplay", seat=each.table["scene"]["seat"], on=False)


def test_two_friends_on_phones_become_partners_by_the_words_on_the_page(table, visit, join):
    table.start(share=True)
    host = visit(SMALLEST)
    host.select_option("#game", label="Classic, four players")
    host.fill("#name", "Hana")
    press(host, "#give-name")
    mei = join("Mei", NARROWEST)
    expect(mei.locator("#lobby h2")).to_have_text("Classic, four players")
    look(mei, "lobby-classic")
    go_to(mei, "rules")
    expect(mei.locator("dialog")).not_to_contain_text("Six")
    press(mei, "#dialog-close")
    chair = mei.locator(".chair", has_text="Partner of Hana")
    chair.get_by_text("Sit here").dblclick()
    expect(mei.locator(".chair", has_text="Your partner")).to_contain_text("Hana")
    expect(host.locator(".chair", has_text="Your partner").locator(":checked")).to_have_text("Mei")
    host.locator("#seating").scroll_into_view_if_needed()
    look(host, "new-game-partners")
    press(host, "#dialog-start")
    expect(mei.locator(".live")).to_be_visible()
    seats = [*table.room.sitting.setup.people]
    assert table.game.rules == Rules.classic() and seats == [0, 2]

    go_to(host, "matches")
    expect(host.locator(".match b")).to_have_text("With Mei, against pretrained")
    look(host, "matches-partners")


def test_a_guest_whose_traffic_is_cut_in_the_bidding_loses_no_bid(
    table, visit, join, next_opening, monkeypatch
):
    monkeypatch.setitem(clock.CHANCE_SECONDS, "instant", 0.05)
    table.start(share=True)
    with contextlib.closing(Relay(table)) as relay:
        host, ann = visit(), join("Ann", url=relay.url)
        next_opening(dealt_first({0: "H34567", 1: "S22"}))
        host.select_option("#opponents", "baseline")
        host.wait_for_selector(".people li")
        relay.carries.clear()
        host.click("#dialog-start")
        expect(host.locator("#awaited")).to_contain_text("Waiting for Ann to see the table")
        look(host, "awaited")
        assert (table.room.sitting.stage, table.game.moves) == (1, [])

        # Her page now shows the chance, and the link fails again before her bid gets through.
        monkeypatch.setitem(clock.CHANCE_SECONDS, "instant", 3600)
        host.click("#pause"), host.click(".go_on")
        relay.carries.set()
        ann.wait_for_selector(".timer")
        relay.carries.clear()
        press(ann, '.bid[value="S2 S2"]')
        monkeypatch.setitem(clock.CHANCE_SECONDS, "instant", 0.05)
        host.click("#pause"), host.click(".go_on")
        eventually(lambda: table.room.awaited() == [1])
        assert table.game.moves == []
        relay.carries.set()
        eventually(lambda: table.game.moves)
        assert (table.game.moves[0].seat, table.game.moves[0].text) == (1, "S2 S2")


def test_nobody_is_passed_for_behind_a_dialog_and_the_host_may_hand_the_seat_to_a_bot(
    table, visit, party, monkeypatch
):
    monkeypatch.setitem(clock.CHANCE_SECONDS, "instant", 0.05)
    _, ann, bo = party(dealt_first({0: "D2", 1: "S2"}))
    bo.attend(), ann.attend(shows=False)
    host = visit(UPRIGHT)
    go_to(host, "people")
    expect(host.locator("dialog #awaited")).to_contain_text("Ann")
    look(host, "people-awaited")
    host.click(".bot_for")
    eventually(lambda: 1 in table.room.sitting.setup.autoplay)
    stage = bo.until(lambda now: now["awaited"] == [0])["stage"]
    expect(host.locator("#holding-up")).to_be_visible()
    assert table.room.sitting.stage == stage
    press(host, "#dialog-close")
    bo.until(lambda now: now["stage"] > stage)

    page = visit(SMALLEST, "zh-CN", f"{table.url}#key={ann.key}")
    press(page, "#bot-has-seat .reclaim")
    eventually(lambda: not table.room.sitting.setup.autoplay)


def test_a_take_back_names_all_that_it_undoes_over_any_dialog_and_play_waits(table, visit):
    game = burying(rules=Rules(swaps=False), others={1: "S22"})
    game = game.rewound(1)
    game.play("S2 S2")
    guests = [{"person": name, "name": name, "seat": at} for name, at in (("Ann", 1), ("Bo", 3))]
    played_out(game, stop=lambda now: now.phase == "play")
    table.start(game, share=True, shared=True, guests=guests)
    keys = [each.key for each in table.room.people.everyone.values()]
    host, ann, bo = (table.client(key=key) for key in keys)
    page = visit(SMALLEST, link=f"{table.url}#key={keys[2]}")
    go_to(page, "rules")
    ann.ask("take_back")
    undone = page.locator("dialog #take-back li")
    expect(undone.first).to_contain_text("Ann")
    assert undone.count() == len(bo.attend(False).table["log"]) - 1 >= 3
    look(page, "take-back")
    press(page, "#dialog-close")
    look(page, "take-back-at-table")
    with pytest.raises(Refusal, match="held"):
        host.attend().move(table.game.hand(0)[0])
    press(page, "#take-back .refuse")
    host.until(lambda now: not now["take_back"])
    ann.ask("pause", on=True)
    with pytest.raises(Refusal, match="held"):
        host.move(table.game.hand(0)[0])


def test_a_move_waits_for_the_next_deal_and_a_seat_given_away_is_seen_no_more(table, party):
    host, ann, bo = party(short_position())
    cy = table.guest("Cy")
    ann.ask("sit", person=ann.id, seat=4)
    host.ask("sit", person=cy.id, seat=0)
    assert host.table is None and cy.until(bool)["scene"]["seat"] == 0
    host.ask("sit", person=host.id, seat=5)
    table.restart(share=True)
    host, ann, bo, cy = (table.client(key=key) for key in (table.key, ann.key, bo.key, cy.key))
    assert host.table is None and ann.table["scene"]["seat"] == 1
    finish(ann, bo, cy)
    for each in (host.attend(False), ann, bo, cy):
        each.attend(False).ask("next_deal", after=1)
    assert ann.until(lambda now: now["deal"] == 2) and hands_sent(ann) == {(1, 1), (2, 4)}
    assert ann.ask("review", match=ann.table["match"])["seat"] == 1

    host.ask("remove", person=bo.id)
    [deal] = host.ask("sheet", match=host.table["match"])["deals"]
    assert deal["own_seat"] is None and deal["people"][:2] == [["human", "Cy"], ["Ann"]]
    host.ask("start", opponents="baseline")
    seated = {seat: each.name for seat, each in table.room.sitting.setup.people.items()}
    assert seated == {0: "Cy", 4: "Ann", 5: ""}


def test_a_removed_guest_keeps_their_deals_and_holds_up_no_earlier_match(table, party):
    host, ann, bo = party(short_position(calls="HA#1 DA#1"))
    for seat in (0, 1):
        host.attend().ask("autoplay", seat=seat, on=True)
    bo.until(lambda now: now["options"])
    bo.move("C3")
    finish(host, ann, bo)
    earlier = host.table["match"]
    host.ask("start", opponents="baseline", watch=True)
    host.ask("remove", person=bo.id)
    host.ask("resume", match=earlier)
    assert [seat for seat, each in enumerate(host.table["seats"]) if each["person"]] == [0, 1]
    assert host.ask("sheet", match=earlier)["deals"][0]["people"][3] == ["Bo"]


def test_a_match_begun_alone_is_shared_only_when_the_host_says_so(table):
    game = played_out(Game(3, dealer=0, levels="256789"), stop=lambda now: now.phase == "play")
    host = table.start(game, share=True, seat=2).client()
    ann = table.guest("Ann", 4)
    assert ann.table is None and not host.attend(False).table["settings"]["shared"]
    first = host.table["match"]
    host.ask("replay")
    second = host.table["match"]
    for match in (second, first):
        host.ask("resume", match=match)
        with pytest.raises(Refusal, match="cards_known"):
            host.ask("let_in")
    host.ask("delete", match=second)
    host.ask("let_in")
    scene = ann.until(bool)["scene"]
    assert (scene["seat"], scene["levels"][4], host.table["scene"]["seat"]) == (4, "8", 2)


def test_the_seating_follows_the_size_of_the_next_table_and_says_who_is_left_out(
    table, visit, join
):
    table.start(share=True)
    guests = [table.guest(name, place) for name, place in (("Ann", 5), ("Bo", 2), ("Cy", 3))]
    host, di = visit(), join("Di", locale="zh-CN")
    expect(di.locator(".chair")).to_have_count(6)
    look(di, "lobby-six")
    host.select_option("#game", "classic")
    expect(host.locator(".people li", has_text="Di")).to_contain_text("left out")
    look(host, "new-game-full")
    host.click("#dialog-start")
    assert guests[0].until(bool)["scene"]["seat"] == 1
    expect(di.locator("#lobby-help")).to_contain_text("座位都有人了")
