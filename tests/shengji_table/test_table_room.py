"""A room under random joins, seat changes, removals, restarts, silent links and dialogs."""

import asyncio
import collections
import contextlib
import dataclasses
import random
import types

import pytest
from rig import usual_bots

from shengji_env import Rules
from shengji_env.game import match as match_module
from shengji_table.base import Refused
from shengji_table.play import sitting as sitting_module
from shengji_table.play import stages
from shengji_table.room import clock, presence
from shengji_table.room.commands import COMMANDS, Asker
from shengji_table.room.people import People
from shengji_table.room.room import Room
from shengji_table.room.state import state_for
from shengji_table.saved.library import Library

GAMES = [Rules.classic(packet=5, last_level="3"), Rules(seats=5, decks=2, last_level="3")]
NETWORK = types.SimpleNamespace(addresses=["127.0.0.1"], guests_url="http://127.0.0.1/")
STEPS = 250


@dataclasses.dataclass(eq=False)
class Human:
    """Known to the test by name, whichever browser they use."""

    name: str
    key: str = ""
    page: presence.Page | None = None
    state: dict = dataclasses.field(default_factory=dict)
    silent: bool = False  # the link is open, and carries nothing either way
    covered: bool = False

    @property
    def table(self):
        return self.state.get("table")


def chance(match, deal, stage, log):
    return match, deal, stage, sum(entry["kind"] in ("bid", "overturn", "swap") for entry in log)


class Evening:
    def __init__(self, folder, seed):
        self.folder, self.rng, self.met = folder, random.Random(seed), collections.Counter()
        self.host, self.humans, self.arrivals = Human("Hana"), [], 0
        self.hands = collections.defaultdict(set)  # the seats sent, by human and deal
        self.chances = collections.defaultdict(set)  # those on their screen, by name
        self.humans.append(self.host)
        self.open_room()
        self.ask(self.host, "name", name=self.host.name)

    def open_room(self):
        library = Library(self.folder)
        library.open()
        self.room = Room(library, People(self.folder, True), usual_bots(), NETWORK)
        self.host.key = self.room.people.host.key
        for human in self.humans:
            human.page = None
            self.connect(human)

    def connect(self, human):
        self.disconnect(human)
        if person := self.room.people.owner_of(human.key):
            human.page = presence.Page(person.id)
            self.room.pages.add(human.page)
            self.ask(human, "attend", attentive=not human.covered)

    def disconnect(self, human):
        self.room.pages.discard(human.page)
        human.page, human.silent, human.state = None, False, {}
        self.room.refresh()

    def ask(self, human, do, **fields):
        if not human.page or human.silent:
            return None
        try:
            with contextlib.suppress(Refused):
                answer = COMMANDS[do](**fields).run_for(Asker(self.room, human.page))
                self.met[do] += 1
                return answer
        finally:
            self.room.refresh()
            self.deliver()

    def deliver(self):
        """Send each page its state, and check that nobody gets a second hand, or another's."""
        seats = []
        for human in self.humans:
            if not human.page or human.page.person not in self.room.people.admitted:
                continue
            state = state_for(self.room, human.page.person)
            if not human.silent:
                human.state = state
            if (table := state["table"]) and table["scene"]["hand"]:
                seats.append(seat := table["scene"]["seat"])
                (sent := self.hands[human, table["match"], table["deal"]]).add(seat)
                assert len(sent) == 1, f"{human.name} was sent the hands of {sent}"
            if (table := human.table) and table["options"] and not human.covered:
                shown = (table[key] for key in ("match", "deal", "stage", "log"))
                self.chances[human.name].add(chance(*shown))
        assert len(seats) == len({*seats})

    async def run_clock(self):
        """Let the table take its steps, and check each pass that it makes for a person."""
        for _ in range(3):
            if not self.room.step:
                return
            before = self.room.sitting
            await self.room.step
            now, first = self.room.sitting, before.game.moves_made
            bids = [{"kind": "bid"} for move in before.game.moves if is_bid(move)]
            for move, by in zip(now.game.moves[first:], now.credits[-1][first:], strict=True):
                if move.text == "pass" and by.kind == "person":
                    shown = chance(*before.position[:2], before.stage, bids)
                    name = self.host.name if by.name == "human" else by.name
                    assert shown in self.chances[name], f"{name} was passed for"
                    self.met["pass"] += 1
            self.deliver()

    def keep_time(self):
        for human in self.humans:
            table = human.table
            if table and table["scene"]["seat"] in table["awaited"] and not human.covered:
                self.ask(human, "shown", moment=table["moment"])

    def play(self, human):
        if not (table := human.table) or human.covered:
            return
        if table["has_next_deal"]:
            self.ask(human, "next_deal", after=table["deal"])
        elif table["options"] and table["timed"]:
            deal = {"match": table["match"], "deal": table["deal"]}
            bid = self.rng.choice(table["options"]["bids"])
            self.ask(human, "offer", **deal, phase=table["scene"]["phase"], bid=bid)
        elif table["options"] and not human.silent:
            move = usual_bots().playing_for("baseline").move(self.room.sitting.game)
            self.ask(human, "move", moment=table["moment"], move=move)

    def finish_deal(self, _):
        """The tricks hold nothing that this test is about."""
        sitting = self.room.library.current
        if sitting and not sitting.is_bidding and not sitting.game.result:
            with self.room.changing() as draft:
                bot = usual_bots().playing_for("baseline")
                while not draft.game.result:
                    draft._make(bot.move(draft.game), bot.credit(False))
                draft.stage = stages.reached(draft.game)
            self.deliver()

    def start(self, _):
        sitting, rules = self.room.library.current, self.rng.choice(GAMES)
        if self.host.silent or not self.host.page or (sitting and not sitting.game.result):
            return
        listed = state_for(self.room, "host")["people"]
        due = {x["name"] for x in listed if x["place"] is not None or x["id"] in self.here()}
        self.ask(self.host, "start", opponents="baseline", rules=rules.to_dict())
        setup = self.room.sitting.setup
        playing = {self.room.person(each.person).name for each in setup.people.values()}
        assert playing >= due if len(due) <= rules.seats else len(playing) == rules.seats
        self.met["next match"] += sitting is not None and len(due) > 1

    def here(self):
        return self.room.presence.here

    def join(self, human=None):
        """A new guest, or else one who has lost their key."""
        if human is None:
            self.arrivals += 1
            self.humans.append(human := Human(f"Guest {self.arrivals}"))
        self.disconnect(human)
        human.page = presence.Page(None)
        self.room.pages.add(human.page)
        human.key = self.ask(human, "name", name=human.name)["key"]
        self.ask(human, "attend", attentive=not human.covered)

    def anyone(self):
        return self.rng.choice([*self.room.people.everyone])

    def sit(self, human):
        person = self.rng.choice([self.anyone(), self.anyone(), None])
        if human is not self.host:
            person = human.page and human.page.person
        self.ask(human, "sit", person=person, seat=self.rng.randrange(5))

    def remove(self, human):
        person = self.room.people.owner_of(human.key)
        self.ask(self.host, "remove", person=person.id)
        if not self.room.people.owner_of(human.key):
            self.disconnect(human)
            self.humans.remove(human)

    def restart(self, _):
        self.close()
        self.open_room()
        self.met["restart"] += 1

    def close(self):
        self.room.pages.clear()
        self.room.refresh()
        self.room.presence._on_change = lambda: None
        self.room.library.close()

    def cover(self, human):
        human.covered = not human.covered
        self.ask(human, "attend", attentive=not human.covered)

    def recover(self, _):
        for human in self.humans:
            human.covered = False
            self.connect(human)
        for person in [*self.room.people.everyone]:
            self.ask(self.host, "give_back", person=person)

    def change_browser(self, human):
        person = self.room.people.owner_of(human.key)
        if human is not self.host and not self.room.former_self(person.id):
            self.join(human)

    def resume(self, _):
        if ids := sorted(self.room.library.ids(), key=self.started):
            self.ask(self.host, "resume", match=self.rng.choice(ids))

    def started(self, match):
        return self.room.library.load(match).setup.started

    def act(self):
        weights = {
            self.play: 12,
            self.sit: 8,
            lambda _: self.sit(self.host): 8,
            self.recover: 10,
            self.finish_deal: 8,
            self.start: 6,
            self.cover: 3,
            lambda human: setattr(human, "silent", True): 3,
            lambda _: len(self.humans) < 6 and self.join(): 3,
            lambda _: self.ask(self.host, "let_in"): 1,
            lambda _: self.ask(self.host, "autoplay", seat=self.rng.randrange(4), on=True): 1,
            lambda human: self.ask(human, "autoplay", seat=self.rng.randrange(4), on=False): 3,
            self.disconnect: 1,
            self.change_browser: 1,
            self.remove: 1,
            self.restart: 1,
            self.resume: 1,
        }
        [action] = self.rng.choices([*weights], [*weights.values()])
        action(self.rng.choice(self.humans))


def is_bid(move):
    return move.phase in stages.BIDDING and move.text != "pass"


@pytest.mark.parametrize("seed", range(6))
def test_nobody_sees_two_hands_is_passed_for_unseen_or_is_left_out(tmp_path, monkeypatch, seed):
    seeds = random.Random(seed)
    for module in (match_module, sitting_module):
        monkeypatch.setattr(module, "seed_number", lambda given: given or seeds.randrange(2**32))
    monkeypatch.setattr(clock, "pause_seconds", lambda *_: 0)
    monkeypatch.setattr(presence, "RELOAD_SECONDS", 0)

    async def spend():
        evening = Evening(tmp_path, seed)
        for _ in range(STEPS):
            evening.act()
            evening.keep_time()
            await evening.run_clock()
            await asyncio.sleep(0)
        evening.close()
        return evening.met

    met = asyncio.run(spend())
    assert met["pass"] > 10 and met["sit"] > 10 and met["next match"], met
