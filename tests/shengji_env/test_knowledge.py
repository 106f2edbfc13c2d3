"""A seat's observation holds all that it knows, and nothing else."""

import operator
import random

import numpy as np
import pytest
from helpers import SIZES, finished, game_at, position, random_play, size_for
from plain_rules import Order

from shengji_env import EVENT_KINDS, Game, Positions, Rules, View, block
from shengji_env.envs.rendering import render
from shengji_env.observation import observation_space, read_view


def same(one, other):
    return one.keys() == other.keys() and all(np.array_equal(one[key], other[key]) for key in one)


def shown_to(game, seat):
    """All the text and the picture that a seat can be given."""
    texts = str(game.view(seat)), render(game, "ansi", seat), game.transcript(seat)
    return texts, render(game, "rgb_array", seat).tobytes()


def with_hidden_cards_shuffled(game, seat, rng):
    """Deal out again everything that the seat cannot see, and wipe the others' private notes."""
    changed = game.copy()
    state = changed._raw.state
    others = [other for other in range(game.rules.seats) if other != seat]
    rows = [state["seats"][field][other] for other in others for field in ("hand", "picks")]
    rows += [state["bottom"]] if game.view(seat).bottom is None else []
    pool = rng.permutation(np.concatenate([np.arange(54).repeat(row) for row in rows]))
    for row in rows:
        taken, pool = pool[: row.sum()], pool[row.sum() :]
        row[:] = np.bincount(taken, minlength=54)
    for field in ("bottom", "passed_on", "first_call_copy"):
        state["seats"][field][others] = 0
    rng.shuffle(state["deck"])
    return changed


@pytest.mark.parametrize("seed", range(16))
def test_hidden_cards_never_move_an_observation(seed):
    rng, phases = np.random.default_rng(seed), set()
    for game in random_play(game_at(size_for(seed), seed), seed, every=16):
        phases.add(game.phase)
        for seat in range(game.rules.seats):
            changed = with_hidden_cards_shuffled(game, seat, rng)
            assert same(game.observe(seat), changed.observe(seat))
        seat = rng.integers(game.rules.seats)
        assert shown_to(game, seat) == shown_to(with_hidden_cards_shuffled(game, seat, rng), seat)
    assert phases >= {"bid", "bury", "call", "play"}


@pytest.mark.parametrize("seed", range(16))
def test_passes_and_unfinished_picks_are_private(seed):
    seats, decks = size_for(seed)
    game = Game.draw(seed, rules=Rules(seats=seats, decks=decks))
    rng, checked = random.Random(seed), set()
    while len(game.tricks) < 3:
        mover, phase, moves = game.seat, game.phase, len(game.moves)
        before = [(game.observe(seat, history=True), game.view(seat)) for seat in range(seats)]
        watcher = (mover + 3) % seats
        legal, shown = game.legal_actions(), shown_to(game, watcher)
        passes = phase in ("bid", "swap") and rng.random() < 0.9
        game.step(legal[-1] if passes else rng.choice(legal))
        for seat, (seen, view) in enumerate(before):
            now = game.view(seat)
            public = (now.phase, now.dealer, now.hand) != (view.phase, view.dealer, view.hand)
            if (
                seat not in (mover, game.seat)
                and (passes or len(game.moves) == moves)
                and not public
            ):
                assert same(seen, game.observe(seat, history=True))
                assert seat != watcher or shown == shown_to(game, seat)
                checked.add(phase)
    assert checked >= {"bid", "bury", "play"} and ("call" in checked) == (seats == 6)


@pytest.mark.parametrize("seed", range(12))
def test_another_deck_with_the_same_public_moves_looks_the_same(seed):
    """Through real play, so that what the table and the history note down is checked too."""
    game = Game(seed, dealer=0)
    while game.phase == "bid":
        game.play("pass")
    deck = game.deal_record().start.deck.split()
    elsewhere = [index for index in range(210) if index // 5 % 6 in (1, 2, 4, 5)]
    moved = random.Random(seed).sample(elsewhere, len(elsewhere))
    other_deck = [
        deck[moved[elsewhere.index(i)]] if i in elsewhere else card for i, card in enumerate(deck)
    ]
    other = Game(deck=other_deck, dealer=0)
    while other.phase == "bid":
        other.play("pass")
    lead = game.hand(0)[20]
    for each, buried in ((game, slice(0, 6)), (other, slice(6, 12))):
        each.play(each.hand(0)[buried])
        while each.phase == "swap":
            each.play("pass")
        each.play("SA#1 HA#2")
        each.play(lead)
    assert same(game.observe(3, history=True), other.observe(3, history=True))
    assert not same(game.observe(0, history=True), other.observe(0, history=True))
    assert shown_to(game, 3) == shown_to(other, 3)
    assert all(map(operator.ne, shown_to(game, 0), shown_to(other, 0)))


@pytest.mark.parametrize(("seed", "size"), list(enumerate(SIZES)))
def test_the_view_is_rebuilt_from_the_tensor(seed, size):
    start = game_at(size, seed)
    space = observation_space(True, start.rules)
    for game in (*(each.copy() for each in random_play(start, seed, every=12)), start):
        for seat in range(size[0]):
            seen = game.observe(seat, history=True)
            assert space.contains(seen)
            assert View.from_observation(seen) == game.view(seat)
            states = game._raw.states
            tables, owns = read_view(seen)
            assert tables[0] == states["table"][0]
            assert owns[0] == states["seats"][0, seat]


@pytest.mark.parametrize(("seed", "size"), list(enumerate(SIZES)))
def test_a_view_and_the_true_hidden_cards_play_on_identically(seed, size):
    for number, game in enumerate(random_play(game_at(size, seed), seed, every=25)):
        if game.phase == "bid" and number % 4:
            continue
        hands = [game.hand(seat) for seat in range(size[0])]
        rebuilt = Game.from_observation(game.observe(game.seat), hands, game.bottom, game.undealt)
        assert same(rebuilt.observe(game.seat), game.observe(game.seat))
        original = finished(game.copy(), number)
        assert finished(rebuilt, number).result == original.result
        assert rebuilt.view(0).played == original.view(0).played


@pytest.mark.parametrize("seed", range(32))
def test_what_the_table_claims_is_true(seed):
    proven = set()
    for game in random_play(game_at(size_for(seed), seed), seed, every=6):
        view, order = game.view(0), Order(game.trump, game.level)
        proven |= {seat for seat, role in enumerate(view.roles) if role == "opponent"}
        for seat in range(game.rules.seats):
            hand = game.hand(seat)
            assert not any(order.suit(card) in view.voids[seat] for card in hand)
            assert all(
                hand.count(card) >= view.shown[seat].count(card) for card in view.shown[seat]
            )
            unplayed = [card for card in hand if card not in view.played[seat]]
            assert not any(
                hand.count(c) == 2 and order.suit(c) in view.no_pairs[seat] for c in unplayed
            )
    assert not proven & set(game.result.dealer_side)


def test_follows_prove_voids_and_a_lack_of_pairs():
    game = position(["HAA5", "H345", "H6 S34", "H778"])
    for play in ("HA HA", "H3 H4", "H6 S3", "H7 H7"):
        game.play(play)
    view = game.view(5)
    assert (view.voids[1:4], view.no_pairs[1:4]) == ([[], ["H"], []], [["H"], [], []])


def test_the_history_lists_what_a_seat_saw():
    game = position(["HAQ", "HK3", "H5"], calls="HK#1 SA#1")
    for play in ("HA HQ", "HK", "H5"):
        game.play(play)
    for _ in range(3):
        game.play(game.hand(game.seat)[0])
    seen = game.observe(1, history=True)
    events = [(EVENT_KINDS[kind], seat) for kind, seat, *_ in seen["history"] if kind]
    assert events[:6] == [
        ("fail", 5),
        ("fail", 5),
        ("play", 5),
        ("play", 0),
        ("join", 0),
        ("play", 1),
    ]
    assert events[-1] == ("win", 0)
    assert block(seen["observation"], "played")[0, seen["history"][3, 2]] == 1


def test_points_fed_stay_within_the_observations_bound_in_a_guessed_deal():
    """A guess at a set position may hold cards whose points were fed already."""
    guess = Positions.of([position(["HA H3", "HK H4"])])
    guess.states["table"]["fed"][0, 1, 0] = 80
    game = guess.game(0)
    for move in ("HA", "HK"):
        game.play(move)
    while not game.tricks:
        game.step(game.legal_actions()[0])
    assert block(game.observe(0)["observation"], "fed")[1, 0] == 80
