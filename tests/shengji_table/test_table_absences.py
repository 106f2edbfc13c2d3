"""People who leave, come back, change seats and are removed."""

import errno

import pytest
from browsing import SMALLEST, go_to, look, make_move, press
from playwright.sync_api import expect
from rig import HeldClock, Refusal, dealt_first, eventually, short_position, usual_bots
from websockets.exceptions import ConnectionClosed

from shengji_env import Rules
from shengji_table.play.moments import deal_for
from shengji_table.room import clock, people, presence


def test_three_people_stop_in_the_bidding_and_return_one_by_one_at_another_address(
    table, visit, join, party, monkeypatch
):
    held = HeldClock(table, monkeypatch)
    rules = Rules.classic(last_level="2", defend_last_level=False, packet=5)
    first_host, *_ = party(dealt_first({1: "S22", 3: "H2"}, rules=rules))
    first_host.attend()
    held.tick()
    first_host.until(lambda now: now["stage"] == 1)
    table.stop()
    monkeypatch.undo()
    monkeypatch.setattr(clock, "pause_seconds", lambda *_: 0)
    table.start(share=["127.0.0.2"])

    pages = {0: visit()}
    for seat, name, waited_for in ((1, "Ann", "Ann, Bo"), (3, "Bo", "Bo")):
        expect(pages[0].locator("#awaited")).to_contain_text(f"Waiting for {waited_for} to see")
        pages[seat] = join(name)
        assert "127.0.0.2" in pages[seat].url and "#invitation=" in pages[seat].url
        expect(pages[0].locator("#notice")).to_have_text(f"{name} has arrived.")
        assert not table.room.step and table.saved().game.moves == []
        expect(pages[seat].locator("#lobby-help")).to_contain_text("to give you your seat")
        look(pages[0], "reseating")
        pages[0].click(".give_back")
        expect(pages[seat].locator(".place-0")).to_have_attribute("data-seat", str(seat))

    clients = {
        seat: table.client(key=table.room.people.admitted[each.person].key).attend()
        for seat, each in table.room.sitting.setup.people.items()
    }
    while True:
        eventually(lambda: table.room.sitting.waits)
        if (sitting := table.room.sitting).match.winners:
            break
        if (game := sitting.game).result:
            for client in clients.values():
                client.ask("next_deal", after=len(sitting.match.games))
        elif game.tricks:
            clients[game.seat].attend().move(usual_bots().advisor.move(game))
        else:
            moment = deal_for(sitting, game.seat)["moment"]
            expect(pages[game.seat].locator(".live")).to_have_attribute("data-moment", moment)
            make_move(pages[game.seat], game)
    assert table.saved().to_record().deals and len(table.room.people.admitted) == 3
    movers = {
        (move.seat, by.name)
        for move, by in zip(sitting.game.moves, sitting.credits[-1], strict=True)
    }
    assert movers == {(0, "human"), (1, "Ann"), (2, "baseline"), (3, "Bo")}


@pytest.mark.parametrize(
    "leave", [lambda bo: bo.close(), lambda bo: bo.ask("attend", attentive=False, visible=False)]
)
def test_the_clock_stops_for_someone_who_could_not_even_bid_until_a_bot_has_the_seat(
    table, party, monkeypatch, leave
):
    monkeypatch.setattr(presence, "RELOAD_SECONDS", 3600)
    held = HeldClock(table, monkeypatch)
    host, _, bo = party(dealt_first({3: "H3456 C3"}))
    host.attend()
    assert table.room.step
    leave(bo)
    eventually(lambda: not table.room.step)
    assert not host.attend().table["seats"][3]["away"]  # it may be only a reload
    host.ask("autoplay", seat=3, on=True)
    held.tick()
    assert host.until(lambda now: now["stage"] == 1)


def test_anyone_may_pause_and_everyone_is_told_of_that_and_of_take_backs(
    table, visit, join, next_opening
):
    table.start(share=True)
    host, ann = visit(), join("Ann", SMALLEST)
    expect(host.locator(".people")).to_contain_text("Ann a free seat at the start")
    next_opening(short_position())
    host.click("#dialog-start")
    press(ann, "#pause")
    expect(host.locator("#notice")).to_have_text("Ann has paused the game.")
    look(ann, "paused")
    host.click(".go_on")
    make_move(host, table.game)
    for answer, words in (("refuse", "Ann refused"), ("agree", "Everyone agreed")):
        host.click("#do-take_back")
        press(ann, f"#take-back .{answer}")
        for page in (host, ann):
            expect(page.locator("#notice")).to_contain_text(words)

    go_to(ann, "people")
    ann.fill("#name", "Anna")
    press(ann, "#give-name")
    expect(host.locator('[data-seat="1"] .who b')).to_have_text("Anna")

    match = table.room.sitting.setup.id
    go_to(host, "guide")
    host.click("#dialog-cancel")
    go_to(host, "people")
    host.dblclick(".remove")
    expect(host.locator("dialog")).to_contain_text("Remove Anna from the table?")
    assert (table.room.sitting.setup.id, len(table.room.people.admitted)) == (match, 2)
    host.click("#dialog-remove")
    for _ in range(2):
        expect(ann.locator("#link")).to_contain_text("The host has removed you")
        ann.reload()


def test_a_bid_that_an_earlier_one_rules_out_gets_a_word(table, visit, party, monkeypatch):
    held = HeldClock(table, monkeypatch)
    host, ann, bo = party(dealt_first({1: "S22", 3: "D2"}))
    page = visit(link=f"{table.url}#key={bo.key}")
    host.attend(), ann.attend()
    held.tick()
    ann.until(lambda now: now["options"])
    ann.move("S2 S2")
    page.click('.bid[value="D2"]')
    expect(page.locator("#prompt")).to_contain_text("Your bid")
    held.tick()
    expect(page.locator("#notice")).to_contain_text("your bid was not made")


def test_a_namesake_gets_no_seat_by_itself(table, party):
    host, ann, _ = party(short_position())
    ann.close()
    eventually(lambda: ann.id not in table.room.presence.here)
    other = table.guest("ann")
    assert other.table is None and table.client(key=ann.key).table["scene"]["seat"] == 1
    table.clients[-1].close()
    eventually(lambda: ann.id not in table.room.presence.here)
    with pytest.raises(Refusal, match="not_now"):
        other.ask("sit", person=other.id, seat=2)
    host.ask("give_back", person=other.id)
    assert other.until(bool)["scene"]["seat"] == 1
    with pytest.raises(ConnectionClosed, match="4401"):
        table.client(key=ann.key)


@pytest.mark.parametrize("recovers", [False, True])
def test_a_key_removed_on_a_full_disk_stays_dead(table, visit, party, monkeypatch, recovers):
    def full(path, data):
        raise OSError(errno.ENOSPC, "No space left on device")

    _, ann, bo = party(short_position())
    page = visit()
    with monkeypatch.context() as patch:
        patch.setattr(people, "write_atomically", full)
        go_to(page, "people")
        page.locator(".remove").last.click()
        page.click("#dialog-remove")
        eventually(lambda: bo.id not in table.room.people.admitted)
        if not recovers:
            table.stop()
    table.restart(share=True)
    with pytest.raises(ConnectionClosed, match=r"440[13]"):
        table.client(key=bo.key)
    assert bool(table.server.people.owner_of(ann.key)) == recovers


def test_the_host_chooses_another_address_on_the_page(table, visit, join):
    table.start(share=["127.0.0.2", "127.0.0.3"])
    host = visit()
    with pytest.raises(Refusal, match="not_now"):
        table.client().ask("share_at", address="127.0.0.4")
    host.select_option("#address", "127.0.0.3")
    expect(host.locator("#invitation")).to_contain_text("127.0.0.3")
    assert "127.0.0.3" in join("Ann").url
