"""What a seat is sent, and when, is the same whatever the cards that it cannot see."""

import random

import pytest
from helpers import SIZES, random_rules, size_for
from rig import (
    dealt_first,
    usual_bots,
)
from secrecy import assert_only_what_the_seat_knows

from shengji_env import Game, Match, Rules
from shengji_table.play import choices, stages
from shengji_table.play.moments import deal_for
from shengji_table.play.setup import Seated, Setup
from shengji_table.play.sitting import Sitting
from shengji_table.room import clock

GUESTS = [Seated(person=f"guest{seat}", name=f"G{seat}", seat=seat) for seat in range(1, 6)]


class Script:
    """Bots that pass, but for the bids that they are given, and then play the first legal cards."""

    def __init__(self, bids=()):
        self.bids, self.advisor = dict(bids), self
        self.credit = usual_bots().advisor.credit

    def playing_for(self, label):
        return self

    def at(self, rules):
        return self

    def move(self, game):
        if game.phase in stages.BIDDING:
            return self.bids.get((game.seat, stages.reached(game)), "pass")
        return " ".join(game.hand(game.seat)[: game.rules.bottom_size])


def traffic(game, guests, bids):
    """Seat 0's states up to the calls, each with the pause that follows it."""
    setup = Setup(id="match", guests=guests, shared=bool(guests))
    sitting, bots, told = Sitting.begin(Match(0, opening=game), setup), Script(bids), []
    while sitting.is_bidding or sitting.game.phase not in ("call", "play"):
        told.append(
            (deal_for(sitting, 0), sitting.waits, clock.pause_seconds(sitting, "normal", False))
        )
        sitting = sitting.draft()
        if sitting.waits:
            sitting.play(sitting.game.seat, bots.move(sitting.game))
        else:
            offers = {
                seat: bid for (seat, stage), bid in bots.bids.items() if stage == sitting.stage
            }
            sitting.advance(bots, offers)
    return told


def with_others_shuffled(game, seat, kept, rng):
    """Another deck, in which the seat, the bottom and the first card of the `kept` seat are the same."""
    start = game.deal_record().start
    deck, first = start.deck.split(), start.first if start.dealer is None else start.dealer
    owners = game.rules.receivers(first)
    free = [
        index for index, owner in enumerate(owners) if owner != seat and index != owners.index(kept)
    ]
    for index, card in zip(
        free, rng.sample([deck[index] for index in free], len(free)), strict=True
    ):
        deck[index] = card
    return Game(deck=deck, dealer=start.dealer, rules=game.rules)


@pytest.mark.parametrize("guests", [[], GUESTS[1:3], GUESTS], ids=["alone", "three", "six"])
@pytest.mark.parametrize("dealer", [None, 4])
@pytest.mark.parametrize("packet", [1, 5, 35])
@pytest.mark.parametrize("bids", [{}, {(2, 1): "S2"}], ids=["no bid", "a bid"])
def test_the_bidding_looks_and_lasts_the_same_whoever_could_bid(guests, dealer, packet, bids):
    rng, rules = random.Random(packet), Rules(packet=packet)
    game = dealt_first({2: "S2"}, dealer, rules)
    # All the bid cards with two seats: the engine then skips most of what it asks otherwise.
    quiet = dealt_first({2: "S2", 0: "S222 H2222 C2222 D2222 LJ LJ BJ BJ"}, dealer, rules)
    for opening in (game, quiet):
        rivals = [opening.copy()] + [with_others_shuffled(opening, 0, 2, rng) for _ in range(2)]
        first, *others = (traffic(each, guests, bids) for each in rivals)
        assert all(other == first for other in others)
    assert min(pause for _, waits, pause in first if not waits) >= clock.BIDDING_SECONDS


@pytest.mark.parametrize(
    "rules", [Rules.classic(), *(Rules(seats=seats, decks=decks) for seats, decks in SIZES[1:])]
)
@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize("bids", [{}, {(2, 1): "S2"}], ids=["no bid", "a bid"])
def test_it_does_so_at_every_table(rules, shared, bids):
    rng, guests = random.Random(0), GUESTS[: rules.seats - 1] * shared
    for dealer in (None, 3):
        opening = dealt_first({2: "S2"}, dealer, rules)
        rivals = [opening.copy()] + [with_others_shuffled(opening, 0, 2, rng) for _ in range(2)]
        first, *others = (traffic(each, guests, bids) for each in rivals)
        assert all(other == first for other in others)


@pytest.mark.parametrize("guests", [[], GUESTS], ids=["alone", "six"])
@pytest.mark.parametrize("dealer", [None, 0, 1])
def test_the_dealer_and_the_flip_wait_even_when_nobody_else_can_bid(guests, dealer):
    """Seat 0 has every level card. Two others have pairs of jokers, or else three, which can bid."""
    own = {0: "S2222 H2222 C2222 D2222"}
    spread = dealt_first(own | {1: "BJ BJ LJ LJ", 2: "BJ BJ LJ LJ"}, dealer)
    deck = spread.deal_record().start.deck.split()
    little, big = deck.index("LJ"), len(deck) - 1 - deck[::-1].index("BJ")
    deck[little], deck[big] = deck[big], deck[little]
    gathered = Game(deck=deck, dealer=dealer)
    assert traffic(spread, guests, {}) == traffic(gathered, guests, {})


def test_a_round_that_the_engine_skips_is_shown_all_the_same():
    """Nobody can beat four big jokers, so the engine goes straight from the bid to the calls."""
    lengths = {
        len(traffic(dealt_first({2: held}, 4, Rules(packet=35)), GUESTS, {(2, 1): bid}))
        for held, bid in (("S2", "S2"), ("BJ BJ BJ BJ", "BJ BJ BJ BJ"))
    }
    assert len(lengths) == 1


@pytest.mark.parametrize("seed", range(16))
def test_every_seat_gets_the_engines_chances_in_the_engines_order(seed):
    """Everyone bids at random. Each move is the one offered, on the hand and options that were shown."""
    rng = random.Random(seed)
    rules = random_rules(rng, size=size_for(seed))
    game = Game.draw(seed, rules=rules, dealer=None if seed % 3 else 3, level="2")
    sitting = Sitting.begin(
        Match(0, opening=game), Setup(guests=GUESTS[: rules.seats - 1], shared=True)
    )
    while sitting.is_bidding or sitting.game.phase == "bury":
        shown, engine = (
            [deal_for(sitting, seat) for seat in range(rules.seats)],
            sitting.game.copy(),
        )
        before, sitting = sitting.game, sitting.draft()
        if not sitting.is_bidding:
            sitting.play(engine.seat, Script().move(engine))
            continue
        offers = {
            seat: each["options"]["bids"][0]
            for seat, each in enumerate(shown)
            if each["options"] and rng.random() < 0.15
        }
        sitting.advance(Script(), offers)
        made = sitting.game.moves[len(engine.moves) :]
        for move in made:
            assert move.text == offers.get(move.seat, "pass")
            assert shown[move.seat]["options"] == choices.options(engine)
            assert sorted(each["card"] for each in shown[move.seat]["scene"]["hand"]) == sorted(
                engine.hand(move.seat)
            )
            engine.play(move.text)
        assert len({move.seat for move in made}) == len(made)
        asked = [seat for seat in offers if stages.chance_of(seat, before, shown[0]["stage"])]
        assert not asked or made[-1].text != "pass"


@pytest.mark.parametrize("size", SIZES)
def test_a_lone_player_is_sent_only_what_their_seat_knows(table, size):
    host = table.start(Game(3, rules=Rules(seats=size[0], decks=size[1])), seat=2).client()
    host.finish_deal()
    assert_only_what_the_seat_knows(host.heard, table.game, 2)
