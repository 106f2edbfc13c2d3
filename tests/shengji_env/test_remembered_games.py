"""A record that leaves out what players forget is never refused, and gains no shown card."""

import dataclasses
import random

import pytest
from helpers import game_at, size_for

from shengji_env import Game, RecordError, View, assumptions_in, observation_in
from shengji_env.knowledge.guessing import sample_positions

OF_BIDS = {"bid", "bids", "flipped", "shown"}


def moments(seed):
    """Yield a game at each move, from its last bury to its third trick. Its seats bid often."""
    rng, game = random.Random(seed), game_at(size_for(seed), seed, ("called", "fixed")[seed % 2])
    rules = dataclasses.replace(game.rules, overturn_own=seed % 3 == 0)
    game = Game.draw(seed, level="2", dealer=None if seed % 4 < 2 else 1, rules=rules)
    while len(game.tricks) < 2:
        made = game.moves_made
        while game.moves_made == made:
            game.step(rng.choice(game.legal_actions()))
        if game.phase in ("call", "play"):
            yield game


def differences(record, game):
    read, true = (dataclasses.asdict(x) for x in (View.from_record(record), game.view(record.seat)))
    return {name for name in true if read[name] != true[name]}


@pytest.mark.parametrize("seed", range(12))
def test_a_sorted_hand_and_bids_without_their_moments_give_the_true_view(seed):
    for game in moments(seed):
        record = game.to_record(seat=game.seat)
        start = record.start.model_copy(
            update={"deck": " ".join(sorted(record.start.deck.split()))}
        )
        record = dataclasses.replace(record, start=start)
        assert not differences(record, game) and not assumptions_in(record)
        moves = [move._replace(moment=0) for move in record.moves if move.verb != "deals"]
        assert not differences(dataclasses.replace(record, moves=tuple(moves)), game)


@pytest.mark.parametrize("seed", range(14))
def test_the_trump_and_the_dealer_serve_in_place_of_every_bid(seed):
    for game in moments(seed):
        record = game.to_record(seat=game.seat)
        record = dataclasses.replace(
            record,
            start=record.start.model_copy(update={"dealer": game.dealer}),
            moves=tuple(x for x in record.moves if x.verb not in ("bids", "deals", "flips")),
            trump=game.trump or "NT",
        )
        seen, view = observation_in(str(record), history=True), View.from_record(record)
        may_swap = (
            {"phase", "leader", "legal_actions"}
            if "beat only" in assumptions_in(record)[-1]
            else set()
        )
        assert differences(record, game) <= OF_BIDS | may_swap
        assert bool(view.bid) == bool(may_swap) and not (view.bids or view.flipped)
        thrown = {card for event in game.events if event.kind == "fail" for card in event.cards}
        assert {card for cards in view.shown for card in cards} <= thrown
        assert "bids are not given" in assumptions_in(record)[0]
        kinds = [event.kind for event in sample_positions(seen, 1).game(0).events]
        assert kinds.count("take") == sum(event.kind == "take" for event in game.events)
        assert not {"bid", "swap"} & {*kinds}


START = """shengji seat record 1
rules: classic swaps=true
seat: 2
dealer: 0
cards: H3 H4 H5 H6 H9 HQ C3 C4 C5 C6 C7 C8 C9 D3 D4 D5 D6 D7 S3 S4 S2 S2 D2 LJ BJ
"""


def test_the_trump_may_be_one_that_no_other_seat_can_have_bid():
    view = View.from_record(START + "trump: S\n0 plays HA\n1 plays H7")
    assert (view.trump, view.burier, view.shown) == ("S", 0, [[]] * 4)


def test_a_swap_over_an_unknown_bid_must_beat_the_weakest_that_it_can_be():
    record = START + "trump: hearts\n0 buries"
    view = View.from_record(record)
    assert view.is_legal("S2 S2") and not view.is_legal("D2") and not any(view.shown)
    assert "beat only H2" in assumptions_in(record)[-1]
    assert View.from_record(START + "trump: none\n0 buries").phase == "play"


@pytest.mark.parametrize("swap", ["3 swaps", "3 takes\n3 buries", "0 buries\n3 buries"])
def test_a_swap_may_be_given_without_its_bid(swap):
    record = f"{START}trump: H\n{swap}\n0 plays HA\n1 plays H7"
    assert View.from_record(record).buriers == [0, 3]
    assert "Seat 3 swapped" in assumptions_in(record)[-1]


def test_a_reinforced_bid_is_said_to_have_come_during_the_deal():
    record = START + "1 bids H2\n1 bids H2 H2\n0 plays HA\n1 plays H7"
    assert View.from_record(record).shown[1] == ["H2", "H2"]
    assert assumptions_in(record)[1] == "Move 2 (1 bids H2 H2) came while the cards were dealt."


def test_a_bid_needs_no_moment_while_the_cards_are_still_coming():
    view = View.from_record(START[: START.index("cards")] + "cards: S2 S2 H3\n1 bids H2")
    assert view.bid == (1, ["H2"]) and view.is_legal("S2 S2")


def test_a_trump_without_bids_needs_its_dealer():
    with pytest.raises(RecordError, match="dealer: SEAT"):
        View.from_record(START.replace("dealer", "first") + "trump: S")
