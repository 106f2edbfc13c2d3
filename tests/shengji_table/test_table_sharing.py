"""Several people at one table, on loopback."""

import contextlib
import json
import re
import socket
import threading

import pytest
from browsing import (
    SIDEWAYS,
    UPRIGHT,
    go_to,
    look,
    make_move,
    press,
)
from helpers import assert_one_line_error, run_python
from playwright.sync_api import expect
from rig import (
    PATIENCE,
    HeldClock,
    Refusal,
    dealt_first,
    eventually,
    played_out,
    short_position,
    usual_bots,
)
from secrecy import assert_only_what_the_seat_knows, cards_in
from websockets.exceptions import ConnectionClosed

from shengji_env import Game, Record, Rules
from shengji_table.play.moments import deal_for
from shengji_table.room import clock
from shengji_table.room.commands import COMMANDS, matches
from shengji_table.web import limits, network
from shengji_table.web.app import STATIC


def test_three_people_play_a_deal_through_a_swap_a_drop_and_a_restart(
    table, visit, next_opening, monkeypatch
):
    held, markup = HeldClock(table, monkeypatch), "<b>Bo</b>"
    table.start(share=True)
    host = visit()
    link = host.inner_text("#invitation")
    pages = {0: host, 2: visit(UPRIGHT, "zh-CN", link), 5: visit(SIDEWAYS, link=link)}
    for seat, name in ((2, "小安"), (5, markup)):
        pages[seat].fill("#name", name)
        look(pages[seat], "welcome")
        press(pages[seat], "#give-name")
        press(pages[seat], f'[data-place="{seat}"] .sit_here')
        expect(host.locator(f"#seat-{seat} option:checked")).to_have_text(name)
        look(pages[seat], "lobby")
    look(host, "invite")
    next_opening(dealt_first({0: "S2", 2: "BJ BJ BJ BJ"}, rules=Rules(packet=35)))
    host.select_option("#opponents", "baseline")
    host.click("#dialog-start")
    expect(pages[2].locator('[data-seat="5"] .who b')).to_have_text(markup)

    def catch_up():
        sitting = table.room.sitting
        for seat, page in pages.items():
            expect(page.locator(".live")).to_have_attribute(
                "data-moment", deal_for(sitting, seat)["moment"]
            )
        return sitting

    mishaps = {2: "drop", 4: "restart"}
    while True:
        eventually(lambda: table.room.sitting.waits or table.room.sitting.is_timed)
        game = (sitting := catch_up()).game
        if game.result:
            break
        if sitting.is_timed:
            if game.phase == "swap" and sitting.decision(2):
                press(pages[2], ".bid >> nth=-1")
                expect(pages[2].locator('.bid[aria-pressed="true"]')).to_be_visible()
                look(pages[2], "timed-swap")
            held.tick()
            eventually(lambda: table.room.sitting is not sitting)
            continue
        mishap = mishaps.pop(len(game.tricks), None)
        if mishap == "drop":
            pages[5].goto("about:blank")
            expect(host.locator('[data-seat="5"] .caption')).to_have_text("away")
            go_to(host, "people")
            look(host, "people")
            host.click("#dialog-close")
            pages[5].goto(table.url)
            expect(host.locator('[data-seat="5"] .caption')).to_have_text("")
        elif mishap == "restart":
            table.stop()
            expect(pages[2].locator("#offline")).to_be_visible()
            table.start(share=True)
        else:
            make_move(pages[game.seat], game)
    assert not mishaps and (2, "swap", "BJ BJ BJ BJ") in [move[:3] for move in game.moves]
    press(pages[2], "#dialog-review")
    expect(pages[2].locator(".reviewing")).to_have_attribute("data-seat-shown", "2")
    names = Record.load(table.folder / "match.json").notes["players"]
    assert names == ["human", "baseline", "小安", "baseline", "baseline", markup]

    press(host, "#dialog-next_deal")
    press(pages[5], "#dialog-next_deal")
    expect(host.locator("#prompt")).to_have_text("Waiting for 小安.")
    press(pages[2], "#leave-review")
    pages[2].wait_for_selector(".live")
    pages[2].keyboard.press("n")
    eventually(lambda: len(table.saved().games) == 2)


@pytest.mark.parametrize("rules", [Rules(), Rules.classic(), Rules(seats=5, decks=3)])
def test_nobody_is_sent_what_their_seat_may_not_know(table, party, monkeypatch, rules):
    monkeypatch.setattr(clock, "pause_seconds", lambda *_: 0)
    people = dict(zip((0, 1, 3), party(Game(3, rules=rules)), strict=True))
    standing, nameless = table.guest("Cy"), table.client(invitation=table.invitation)
    host, *_ = (each.attend() for each in people.values())
    while True:
        eventually(lambda: table.room.sitting.waits)
        if (game := table.game).result:
            break
        mover = people[game.seat].attend()
        mover.move(usual_bots().advisor.move(game))
    for seat, person in people.items():
        person.until(lambda now: now["outcome"])
        assert_only_what_the_seat_knows(person.heard, game, seat)
    keys = [table.key, table.invitation, people[1].key, people[3].key]
    for outsider in (standing.attend(), nameless.attend()):
        assert not any(message.get("state", {}).get("table") for message in outsider.heard)
        assert cards_in([each.get("state") for each in outsider.heard]) == []
    assert nameless.state == {"you": None}
    for person, own in ((people[1], people[1].key), (standing, None), (nameless, None)):
        assert [key for key in keys if key in json.dumps(person.heard)] == [own] * bool(own)
    records = (
        host.ask("export", match=host.table["match"])["text"]
        + (table.folder / "match.json").read_text()
    )
    assert not any(key in records for key in keys)


def test_an_offered_bid_shows_to_nobody_else_until_the_time_is_up(table, party, monkeypatch):
    held = HeldClock(table, monkeypatch)
    host, ann, bo = party(dealt_first({0: "D2", 1: "S2", 3: "BJ BJ BJ"}))
    for person in (host, ann, bo):
        person.attend()
    held.tick()
    for person in (host, ann, bo):
        person.until(lambda now: now["options"] and not now["awaited"])
    heard = len(host.heard)
    bo.move("BJ BJ BJ")
    ann.move("pass")
    ann.move("S2")
    with pytest.raises(Refusal):
        ann.move("H2 H2 H2 H2")
    host.attend()
    assert [message.keys() for message in host.heard[heard:]] == [{"reply", "result"}]
    held.tick()
    again = bo.until(lambda now: now["log"])
    assert (again["log"][0]["seat"], again["offer"], "BJ BJ BJ" in again["options"]["bids"]) == (
        1,
        "BJ BJ BJ",
        True,
    )
    held.tick()
    assert bo.until(lambda now: len(now["log"]) > 1)["log"][1]["cards"] == ["BJ"] * 3


def test_a_guest_has_none_of_the_hosts_powers_and_no_other_seat(table, party):
    host, ann, bo = party(short_position(), hints=False)
    old = table.upload(played_out(short_position("H5 H6 S7")).to_record().to_json())["result"][
        "match"
    ]
    match, standing, nameless = (
        host.table["match"],
        table.guest("Cy"),
        table.client(invitation=table.invitation),
    )
    hosts = {
        "start": {"opponents": "baseline"},
        "guide": {},
        "matches": {},
        "replay": {},
        "let_in": {},
        "share_at": {"address": "127.0.0.1"},
        "remove": {"person": bo.id},
        "give_back": {"person": standing.id},
        "play_on": {"match": old, "seat": 0},
        "autoplay": {"seat": 0, "on": True},
        "sit": {"person": bo.id, "seat": 5},
        **{command: {"match": match} for command in ("resume", "delete", "export")},
        **{command: {"match": old} for command in ("sheet", "review", "analyse")},
        **{command: {"match": old, "move": 0} for command in ("line", "try_from")},
    }
    seated = {
        "move": {"moment": host.table["moment"], "move": "H3"},
        "hint": {"moment": host.table["moment"]},
        "offer": {"match": match, "deal": 1, "phase": "bid", "bid": "S2"},
        "take_back": {},
        "consent": {"seat": 0, "agree": True},
        "next_deal": {"after": 1},
    }
    assert COMMANDS.keys() - hosts.keys() - seated.keys() == {"attend", "name", "pause", "shown"}
    before = host.attend(False).state
    for guest in (ann, standing, nameless):
        for command, fields in (hosts | seated).items():
            expected = (
                "stale|nothing_to_take_back"
                if guest is ann and command in seated
                else "not_allowed"
            )
            with pytest.raises(Refusal, match=expected):
                guest.ask(command, **fields)
    with pytest.raises(Refusal, match="not_allowed"):
        standing.ask("pause", on=True)
    with pytest.raises(Refusal, match="not_your_turn"):
        ann.move("HA")
    with pytest.raises(Refusal, match="no_hints"):
        host.ask("hint", moment=host.table["moment"])
    assert table.http("api/open", b"{}", Authorization=f"Bearer {ann.key}")[0] == 403
    assert host.attend(False).state == before


def test_replay_watch_and_open_show_nobody_a_live_deal(table, party):
    host, ann, _ = party(short_position())
    match, saved = host.table["match"], (table.folder / "match.json").read_bytes()
    with pytest.raises(Refusal, match="no_shared_replay"):
        host.ask("replay")
    host.ask("start", opponents="baseline", watch=True)
    assert ann.attend().table is None
    assert table.upload(saved)["error"]["code"] == "live_deal"
    for command in ("review", "export"):
        with pytest.raises(Refusal, match="no_finished_deal"):
            host.ask(command, match=match)
    host.ask("resume", match=match)
    assert ann.until(bool)["scene"]["seat"] == 1 and host.table["scene"]["hands"] is None


def test_a_take_back_needs_everyones_consent(table, party):
    host, ann, bo = party(short_position())
    host.move("H3")
    host.ask("take_back")
    ann.ask("consent", seat=0, agree=True)
    assert ann.table["take_back"] == {"seat": 0, "waiting": [3], "kept": 0}
    bo.ask("consent", seat=0, agree=False)
    assert len(table.game.moves) == 1 and bo.table["take_back"] is None
    host.ask("take_back")
    for guest in (ann, bo):
        guest.ask("consent", seat=0, agree=True)
    assert table.saved().game.moves == []


def test_a_take_back_waits_for_an_absent_guest_until_a_bot_has_the_seat(table, party):
    host, ann, bo = party(short_position())
    bo.close()
    host.move("H3")
    host.until(lambda now: now["seats"][3]["away"])
    host.ask("take_back")
    ann.ask("consent", seat=0, agree=True)
    assert ann.table["take_back"]["waiting"] == [3]
    host.ask("autoplay", seat=3, on=True)
    assert host.table["take_back"] is None and table.saved().game.moves == []


def test_the_host_hands_a_seat_to_a_bot_and_back_and_removes_a_guest(table, party):
    host, ann, bo = party(short_position())
    ann.close()
    host.attend().move("H3")
    assert host.until(lambda now: now["seats"][1]["away"])["scene"]["turn"] == 1
    host.ask("autoplay", seat=1, on=True)
    host.until(lambda now: now["scene"]["turn"] == 3)
    host.ask("autoplay", seat=1, on=False)
    assert table.client(key=ann.key).table["scene"]["seat"] == 1
    assert table.room.sitting.credits[0][1].kind == "autoplay"

    old_invitation, waiting = table.invitation, table.client(invitation=table.invitation)
    host.ask("remove", person=bo.id)
    with pytest.raises(ConnectionClosed, match="4403"):
        while True:
            bo.listen()
    host.until(lambda now: now["scene"]["turn"] == 1)
    assert (host.state["news"]["code"], host.state["news"]["name"]) == ("removed", "Bo")
    waiting.ask("name", name="Cy")
    host.ask("sit", person=waiting.id, seat=3)
    assert waiting.until(bool)["scene"]["seat"] == 3
    table.restart(share=True)
    for secrets, code in (({"key": bo.key}, "4403"), ({"invitation": old_invitation}, "4410")):
        with pytest.raises(ConnectionClosed, match=code):
            table.client(**secrets)
    table.restart()
    with pytest.raises(ConnectionClosed, match="4401"):
        table.client(key=ann.key)


def test_names_and_seats_are_checked(table):
    table.start(share=True)
    ann = table.guest(" A\u202enn\n", 2)
    assert ann.state["people"][1]["name"] == "Ann"
    for name, code in (("ann", "name_taken"), (" ", "bad_name"), ("x" * 17, "bad_name")):
        with pytest.raises(Refusal, match=code):
            table.guest(name)
    words = "".join(path.read_text("utf-8") for path in STATIC.glob("text/*.js"))
    bots = re.findall(
        r'(?:nickname_\d|bot_(?:pretrained|heuristic|baseline|model)\S*): "(.*)"', words
    )
    assert len(bots) == 22
    for name in ("You", "ＨＯＳＴ", "你", "桌主", *(each for each in bots if len(each) <= 16)):
        with pytest.raises(Refusal, match="name_reserved"):
            ann.ask("name", name=name)
    with pytest.raises(Refusal, match="seat_taken"):
        table.guest("Bo", 2)
    with pytest.raises(Refusal, match="table_full"):
        for number in range(11):
            table.guest(f"guest {number}")


def test_a_guests_flood_stall_or_review_holds_up_nobody(table, party, monkeypatch):
    host, ann, bo = party(short_position())
    for seat in (1, 3):
        host.ask("autoplay", seat=seat, on=True)
    host.finish_deal()
    reviewing, release = threading.Event(), threading.Event()
    monkeypatch.setattr(
        matches, "replayed", lambda *_: (reviewing.set(), release.wait(PATIENCE), {})[-1]
    )
    for _ in range(limits.SLOW_JOBS):
        ann.send("review", match=host.table["match"])
    with pytest.raises(Refusal, match="busy"):
        ann.ask("review", match=host.table["match"])
    assert reviewing.wait(PATIENCE)
    flood = 150 * limits.MESSAGES_A_SECOND  # far more than is let through while this test runs
    for _ in range(flood):
        bo.send("attend", attentive=False)
    with socket.create_connection(("127.0.0.1", table.port)) as stalled:
        stalled.sendall(b"GET / HT")
        assert len(host.ask("sheet", match=host.table["match"])["deals"]) == 1
        host.ask("start", opponents="baseline")
    bo.drain()
    assert len(bo.heard) < flood
    release.set()
    bo.socket.close_socket()


def test_sizes_pages_and_connections_are_limited(table):
    table.start(share=True)
    ann = table.guest("Ann")
    for _ in range(limits.PAGES_A_PERSON - 1):
        table.client(key=ann.key)
    with pytest.raises(ConnectionClosed, match="4429"):
        table.client(key=ann.key)
    with pytest.raises(ConnectionClosed, match="1009"):
        ann.ask("name", name="x" * limits.LARGEST_MESSAGE)
    with contextlib.ExitStack() as stack:
        for _ in range(limits.CONNECTIONS_AN_ADDRESS + 1):
            last = stack.enter_context(
                socket.create_connection(("127.0.0.1", table.port), PATIENCE, ("127.0.0.2", 0))
            )
        with contextlib.suppress(ConnectionResetError):
            assert last.recv(1) == b""
        assert table.client().state["you"]["host"]


def test_the_address_comes_from_the_interfaces(monkeypatch):
    def machine(*named):
        adapters = [
            network.ifaddr.Adapter(name, name, [network.ifaddr.IP(address, 24, name)])
            for name, address in named
        ]
        monkeypatch.setattr(network.ifaddr, "get_adapters", lambda: adapters)

    for virtual, wireless in (
        ("VirtualBox Host-Only Ethernet Adapter", "Intel(R) Wi-Fi 6 AX201 160MHz"),
        ("virbr0", "wlp3s0"),
        ("bridge100", "en0"),
    ):
        wired = ("eth0", "192.168.7.2"), ("eth0", ("fe80::1", 0, 1))
        machine(("lo", "127.0.0.1"), (virtual, "192.168.56.1"), *wired, (wireless, "10.0.0.5"))
        assert network.guests_addresses(None) == ["10.0.0.5", "192.168.7.2", "192.168.56.1"]
    machine(("lo", "127.0.0.1"), ("eth0", "203.0.113.7"))
    for chosen, words in (
        (None, "no private network"),
        ("0.0.0.0", "one interface"),
        ("wifi", "IPv4"),
    ):
        with pytest.raises(ValueError, match=words):
            network.guests_addresses(chosen)
    assert_one_line_error(run_python("-m", "shengji_table", "--host", "127.0.0.1"), "needs --share")
