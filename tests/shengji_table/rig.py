"""A real table on loopback, a client that speaks as its page does, and deals to put on it."""

import asyncio
import contextlib
import functools
import itertools
import json
import os
import queue
import threading
import time
import urllib.error
import urllib.request

from helpers import cards
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from shengji_env import Game, Match
from shengji_env.game.rules import DEFAULT_RULES
from shengji_table.play.bots import Bots
from shengji_table.room import clock
from shengji_table.room.room import Room
from shengji_table.web import network
from shengji_table.web.server import TableServer

PATIENCE = int(os.environ.get("TABLE_PATIENCE", 90))  # seconds: only a failing test waits this long
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@functools.cache
def usual_bots():
    bots = Bots()
    bots.prepare_search()  # or it would meet what a test has patched
    return bots


class Table:
    """The server, in a thread of this process, so that every test shares the loaded bots."""

    def __init__(self, folder):
        self.folder, self.port, self.server, self.clients = folder, 0, None, []

    def start(self, opening=None, share=False, bots=usual_bots, wait=True, **settings):
        """`share` may be the loopback addresses to share it at."""
        addresses = [network.LOOPBACK] if share is True else share or []
        if opening:
            notes = {"table": {"opponents": "baseline"} | settings}
            Match(1, opening=opening).save(self.folder / "match.json", notes)
        listeners = network.listen(self.port, [network.LOOPBACK, *addresses[:1]])
        self.port = listeners[0].getsockname()[1]
        self.server = TableServer(listeners, self.folder, addresses)
        self._thread = threading.Thread(target=self.server.run, args=[bots], daemon=True)
        self._thread.start()
        self.url, self.key = self.server.url, self.server.people.host.key
        if wait:
            self.server.room.result()
        return self

    def stop(self):
        for client in self.clients:
            client.close()
        if self.server:
            self.server.stop()
            self._thread.join()
            self.server = None

    def restart(self, **options):
        self.stop()
        self.start(**options)

    @property
    def room(self):
        return self.server.room.result()

    @property
    def game(self):
        return self.room.sitting.game

    @property
    def invitation(self):
        return self.server.people.invitation

    def saved(self):
        return Match.load(self.folder / "match.json")

    def client(self, **secrets):
        self.clients.append(Client(self.port, secrets or {"key": self.key}))
        return self.clients[-1]

    def guest(self, name, place=None):
        guest = self.client(invitation=self.invitation)
        guest.key = guest.ask("name", name=name)["key"]
        if place is not None:
            guest.ask("sit", person=guest.id, seat=place)
        return guest

    def http(self, path, data=None, **headers):
        try:
            response = DIRECT.open(urllib.request.Request(self.url + path, data, headers))
        except urllib.error.HTTPError as error:
            response = error
        with response:
            return response.status, response.read(), response.headers

    def upload(self, text):
        data = text.encode() if isinstance(text, str) else text
        return json.loads(self.http("api/open", data, Authorization=f"Bearer {self.key}")[1])


class Refusal(Exception):
    def __init__(self, error):
        super().__init__(error["code"])
        self.error = error


class Client:
    """Once it attends, it says at once that it has shown each timed step."""

    def __init__(self, port, secrets):
        self._closing = contextlib.ExitStack()
        self.socket = self._closing.enter_context(
            connect(f"ws://127.0.0.1:{port}/api/socket", proxy=None, max_size=None, max_queue=None)
        )
        self.socket.send(json.dumps(secrets))
        self.heard, self.state, self._numbers = [], None, itertools.count(1)
        self.shows, self._inbox = False, queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()
        while self.state is None:
            self.listen()

    def _read(self):
        try:
            while True:
                message = json.loads(self.socket.recv())
                self._show(message.get("state", {}).get("table"))
                if message.get("reply") != 0:
                    self._inbox.put(message)
        except ConnectionClosed as closed:
            self._inbox.put(closed)

    def _show(self, table):
        if self.shows and table and table["scene"]["seat"] in table["awaited"]:
            self.socket.send(json.dumps({"id": 0, "do": "shown", "moment": table["moment"]}))

    def close(self):
        self._closing.close()

    @property
    def id(self):
        return self.state["you"]["id"]

    @property
    def table(self):
        return self.state["table"]

    def listen(self):
        if isinstance(message := self._inbox.get(timeout=PATIENCE), ConnectionClosed):
            raise message
        self.heard.append(message)
        self.state = message.get("state", self.state)
        return message

    def send(self, do, **fields):
        self.socket.send(json.dumps({"id": (number := next(self._numbers)), "do": do} | fields))
        return number

    def ask(self, do, **fields):
        number = self.send(do, **fields)
        while (message := self.listen()).get("reply") != number:
            pass
        if "error" in message:
            raise Refusal(message["error"])
        return message["result"]

    def attend(self, attentive=True, shows=True):
        self.shows = attentive and shows
        self.ask("attend", attentive=attentive, pace="instant")
        self._show(self.state.get("table"))
        return self

    def until(self, holds):
        while not (self.table and holds(self.table)):
            self.listen()
        return self.table

    def move(self, move):
        if (table := self.table)["timed"]:
            deal = {"match": table["match"], "deal": table["deal"]}
            self.ask("offer", **deal, phase=table["scene"]["phase"], bid=move)
        else:
            self.ask("move", moment=table["moment"], move=move)

    def drain(self):
        while not self._inbox.empty():
            self.listen()

    def finish_deal(self):
        """By Autoplay."""
        seat = self.table["scene"]["seat"]
        self.attend().ask("autoplay", seat=seat, on=True)
        self.until(lambda table: table["outcome"])
        self.ask("autoplay", seat=seat, on=False)

    def analysis(self, **deal):
        while not (analysis := self.ask("analyse", **deal))["ending"]:
            pass
        return analysis


class HeldClock:
    """Timed stages of the bidding end when the test says so, however slow the machine is."""

    def __init__(self, table, monkeypatch):
        self._table, self._allowed, take_step = table, threading.Semaphore(0), Room._take_step

        async def held(room):
            while room.sitting.is_timed and not self._allowed.acquire(blocking=False):
                await asyncio.sleep(0.005)
            await take_step(room)

        monkeypatch.setattr(Room, "_take_step", held)
        monkeypatch.setitem(clock.CHANCE_SECONDS, "instant", 0.01)

    def tick(self):
        self._allowed.release()


def short_position(first="H3 H4 S5", **options):
    """Three tricks, which seat 0 leads."""
    hands = [first, "HA HK HQ", "C3 C4 C5", "C3 C4 C5", "D6 D7 D8", "D6 D7 D8"]
    return Game.from_position(hands, trump="S", **options)


def dealt_first(held, dealer=0, rules=DEFAULT_RULES, **options):
    """A shuffled deal at level 2, in which each of these seats gets these cards first."""
    deck = Game(11, rules=rules).deal_record().start.deck.split()
    fixed, receivers = set(), rules.receivers(dealer or 0)
    for seat, short in held.items():
        places = [place for place, receiver in enumerate(receivers) if receiver == seat]
        for place, card in zip(places, cards(short), strict=False):
            other = next(i for i, each in enumerate(deck) if each == card and i not in fixed)
            deck[place], deck[other] = deck[other], deck[place]
            fixed.add(place)
    return Game(deck=deck, dealer=dealer, rules=rules, **options)


def passed_until(game, stop):
    while not stop(game):
        game.play("pass")
    return game


def burying(**options):
    """Seat 0 has bid ♦2 and holds the bottom."""
    game = dealt_first({0: "D2"} | options.pop("others", {}), **options)
    game.play("D2")
    return passed_until(game, lambda game: game.phase == "bury")


def played_out(game, label="baseline", stop=lambda game: False):
    while not game.result and not stop(game):
        game.play(usual_bots().playing_for(label).move(game))
    return game


def eventually(holds):
    deadline = time.monotonic() + PATIENCE
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def blunder():
    """The dealer, alone, spends the jokers that would have kept a bottom of 60 points."""
    hands = [
        "BJ BJ BJ BJ H3",
        "HA HK HK C3 C4",
        "H5 HT D3 D4 D6",
        "H5 HT D3 D4 D6",
        "H4 C6 C7 C8 C9",
        "H4 C6 C7 C8 C9",
    ]
    game = Game.from_position(hands, trump="S", bottom="CK CK CT CT DK DK")
    game.play("BJ BJ BJ BJ")
    return played_out(game)
