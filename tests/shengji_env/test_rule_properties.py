"""The engine against the plain statement of the rules, on seeded hands dense in groups."""

import dataclasses
import random
from collections import Counter

import plain_rules as plain
import pytest
from helpers import (
    DECK,
    SIZES,
    deck_of,
    dense_cards,
    dense_game,
    finished,
    following,
    game_at,
    play_trick,
    random_rules,
    size_for,
    spellable,
)
from plain_rules import RANKS, Order, move

from shengji_env import Game, IllegalMove, Rules


def random_order(rng):
    return Order(rng.choice(["S", "D", None]), rng.choice(RANKS))


@pytest.mark.parametrize("seed", range(8))
def test_the_mask_spells_exactly_the_legal_follows(seed):
    rng = random.Random(seed)
    for _ in range(50):
        order, left, suit = random_order(rng), Counter(DECK), rng.choice(["H", "trump"])
        lead = dense_cards(rng, order, suit, rng.choice([2, 3, 4, 4, 5, 6, 6, 8, 9]), left)
        hand = dense_cards(rng, order, suit, min(11, len(lead) + rng.randint(-1, 5)), left)
        hand += dense_cards(rng, order, "trump" if suit == "H" else "C", 4, left)
        rules = Rules(free_trump_bombs=rng.random() < 0.3)
        game = following(lead, hand, trump=order.trump, level=order.level, rules=rules)
        legal = order.legal_follows(lead, game.hand(1), rules.free_trump_bombs)
        assert spellable(game) == legal, (order.trump, order.level, lead, hand)
        plays = sorted(plain.subsets(game.hand(1), len(lead)))
        for play in rng.sample(plays, min(15, len(plays))):
            assert game.is_legal(play) == (play in legal), (lead, hand, play)


@pytest.mark.parametrize("seed", range(64))
def test_the_mask_spells_exactly_the_legal_leads(seed):
    game, order, _ = dense_game(seed, 8, size_for(seed))
    assert spellable(game) == order.legal_leads(game.hand(game.seat), game.rules.throws)


def test_ruffs_are_cut_in_their_best_way():
    rng, ruffed = random.Random(0), 0
    for _ in range(600):
        order, left = Order("S", rng.choice(RANKS)), Counter(DECK)
        lead = dense_cards(rng, order, "H", rng.randint(4, 11), left)
        plays = [lead, *(dense_cards(rng, order, "trump", len(lead), left) for _ in range(4))]
        winner = play_trick(plays, level=order.level).tricks[0].winner
        assert winner == order.winner(plays), (order.level, plays)
        ruffed += winner > 0
    assert 100 < ruffed < 590


@pytest.mark.parametrize("seed", range(288))
def test_whole_play_outs_agree(seed):
    game, order, rng = dense_game(seed, 10, size_for(seed))
    start, rules, seats = game.view(0), game.rules, game.rules.seats
    hands = [game.hand(seat) for seat in range(seats)]
    taken, gone, side = [0] * seats, Counter(), {game.dealer}
    while game.phase != "over":
        leader, plays = game.seat, []
        for seat in [(leader + turn) % seats for turn in range(seats)]:
            assert game.seat == seat
            if plays:
                tried = play = rng.choice(
                    sorted(order.legal_follows(plays[0], hands[seat], rules.free_trump_bombs))
                )
            else:
                tried = max(
                    rng.choices(sorted(order.legal_leads(hands[seat], rules.throws)), k=2), key=len
                )
                play = order.what_is_led(tried, hands[:seat] + hands[seat + 1 :])
            if plays and seed < 32:
                legal = order.legal_follows(plays[0], hands[seat], rules.free_trump_bombs)
                assert spellable(game) == legal
            game.play(tried)
            plays.append(play)
            hands[seat] = plain.without(hands[seat], play)
            side |= {
                seat
                for c in start.calls
                if gone[c.card] < c.copy <= gone[c.card] + play.count(c.card)
            }
            gone += Counter(play)
            assert move(game.hand(seat)) == move(hands[seat])
            assert game.phase == "over" or game.view(0).dealer_side == sorted(side)
        winner = (leader + order.winner(plays)) % seats
        taken[winner] += sum(map(plain.points, plays))
        assert (game.tricks[-1].winner, list(map(move, game.tricks[-1].plays))) == (winner, plays)
    taken[winner] += plain.points(game.bottom) * order.multiplier(
        plays, rules.multiplier == "linear"
    )
    side |= {start.burier for call in start.calls if gone[call.card] < call.copy}
    opponent_points = sum(taken[seat] for seat in range(seats) if seat not in side)
    gains, rewards, next_dealer = plain.score(opponent_points, side, game.dealer, *size_for(seed))
    result = game.result
    assert (result.points, result.opponent_points, result.dealer_side) == (
        taken,
        opponent_points,
        sorted(side),
    )
    assert (result.level_gains, result.next_dealer) == (gains, next_dealer)
    assert result.rewards == pytest.approx(rewards)


@pytest.mark.parametrize("seed", range(320))
def test_bidding_and_swapping_agree(seed):
    rng, (seats, decks) = random.Random(seed), size_for(seed)
    level, dealer, first = rng.choice(RANKS), rng.choice([None, 0, 3]), rng.randrange(seats)
    rules = random_rules(rng, rng.choice(["called", "called", "fixed"]), (seats, decks))
    rules = dataclasses.replace(rules, suit_order=rng.random() < 0.6, overturn_own=seed % 3 == 0)
    deck, eagerness = deck_of(decks), rng.choice([0, 0.05, 0.3, 0.8])
    rng.shuffle(deck)
    if rng.random() < 0.5:  # copies lie together, so that seats hold enough for big bids
        place = {card: rng.random() for card in plain.CARDS}
        deck.sort(key=lambda card: place[card] + rng.random() / 100)
    game = Game(deck=deck, level=level, dealer=dealer, first=first, rules=rules)
    opening = plain.Opening(deck, level, dealer, first, rules)
    steps = opening.run()
    phase, seat, legal = next(steps)
    while True:
        assert (game.phase, game.seat, game.trump, game.dealer) == (
            phase,
            seat,
            opening.trump,
            opening.dealer,
        )
        assert [move(game.hand(each)) for each in range(seats)] == list(map(move, opening.hands))
        if phase in ("call", "play"):
            break
        if phase == "bury":
            chosen = rng.sample(opening.hands[seat], len(opening.bottom))
        else:
            assert spellable(game) == legal | {()}
            chosen = (
                rng.choice(sorted(legal))
                if rng.random() < eagerness * (1 + (phase == "swap"))
                else None
            )
        game.play(chosen or "pass")
        phase, seat, legal = steps.send(chosen)
    assert (move(game.bottom), game.view(0).burier) == (move(opening.bottom), opening.burier)
    if phase == "play":
        assert game.view(1).dealer_side == [*range(game.dealer % 2, seats, 2)]
        return
    callable_cards = [
        c for c in plain.CARDS if rules.trump_calls or Order(game.trump, level).suit(c) != "trump"
    ]
    assert len(game.legal_actions()) == decks * len(callable_cards)
    with pytest.raises(IllegalMove, match="must differ" if seats == 6 else "one call"):
        game.play([callable_cards[0] + "#1"] * 2)


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("seed", range(6))
def test_cards_and_points_are_conserved(seed, size):
    game = finished(game_at(size, seed), seed)
    played = [card for trick in game.tricks for play in trick.plays for card in play]
    result = game.result
    assert sorted(played + game.bottom) == sorted(deck_of(size[1]))
    assert sum(result.points) == 100 * size[1] + (result.multiplier - 1) * plain.points(game.bottom)
    assert sum(result.rewards) == pytest.approx(0, abs=1e-5)
