"""Judging moves without hindsight, and saying why one was a mistake."""

import numpy as np
import pytest
from helpers import size_for

import agents
from agents import review
from agents.beliefs import Beliefs
from agents.players.search.reasons import reasons_between
from shengji_env import CARD_NAMES, Game, Positions, Rules
from shengji_env.game.courses import PLAYED_SUITS, courses_of, levels_of

pytestmark = pytest.mark.filterwarnings("ignore::agents.players.model.RulesWarning")


def finished(game, seed=0):
    random, game = np.random.default_rng(seed), game.copy()
    while not game.result:
        game.step(int(random.choice(game.legal_actions())))
    return game


def test_courses_and_levels_agree_with_each_games_own_events():
    sizes = [size_for(seed) for seed in range(16)]
    games = [
        finished(Game.draw(seed, rules=Rules(seats=seats, decks=decks)), seed)
        for seed, (seats, decks) in enumerate(sizes)
    ]
    ends = Positions.of(games)
    courses, (wins, levels) = courses_of(ends, 2), levels_of(ends, 1)
    assert courses.failed.any() and courses.ruffed.any()
    for row, game in enumerate(games):
        view, tricks = game.view(0), game.tricks[2:]
        assert (wins[row], levels[row]) == (game.result.has_won(1), game.result.levels_for(1))
        assert (courses.winner[row, len(tricks) :] == -1).all()
        for number, (leader, plays, winner, points) in enumerate(tricks):
            at, best = (row, number), plays[(winner - leader) % len(plays)]
            led = view.suit_of(plays[0][0])
            assert (courses.winner[at], courses.points[at]) == (winner, points)
            assert PLAYED_SUITS[courses.suit[at]] == led
            assert courses.ruffed[at] == (view.suit_of(best[0]) != led)
            assert {CARD_NAMES[card] for card in courses.winning_cards[at].nonzero()[0]} == {*best}
        failed = {event.trick - 2 for event in game.events if event.kind == "fail"} - {-2, -1}
        assert {*courses.failed[row].nonzero()[0]} == failed
        bottom = next(event for event in game.events if event.kind == "bottom")
        assert (courses.last_winner[row], courses.bottom_points[row]) == (
            bottom.seat,
            bottom.points,
        )
        assert courses.trumps[row, 1] == [*map(view.suit_of, view.played[1])].count("trump")


def keeping_the_bottom(others):
    """The dealer, alone, spends the jokers that would have kept a bottom of 60 points."""
    game = Game.from_position(["BJ BJ BJ BJ H3", *others], trump="S", bottom="CK CK CT CT DK DK")
    game.play("BJ BJ BJ BJ")
    return game


OTHERS = ["HA HK HK C3 C4", "H5 HT D3 D4 D6", "H5 HT D3 D4 D6", "H4 C6 C7 C8 C9", "H4 C6 C7 C8 C9"]


def test_a_mistake_is_explained_and_the_real_hands_change_nothing():
    first, second = (
        next(agents.review.judge_moves(keeping_the_bottom(others), 0))
        for others in (OTHERS, OTHERS[::-1])
    )
    assert first == second
    assert (first.verdict, first.reasons[0].kind) == ("mistake", "saves_last")
    assert first.reasons[0].means[0] > 0.9 > 0.1 > first.reasons[0].means[1]


@pytest.mark.parametrize("found", [0, 1, 7])
def test_too_few_guesses_give_no_verdict(monkeypatch, found):
    sample = Beliefs.sample_positions
    monkeypatch.setattr(Beliefs, "sample_positions", lambda x, seen, *_: sample(x, seen, found))
    judged = next(review.judge_moves(keeping_the_bottom(OTHERS), 0))
    assert (judged.verdict, judged.chance, judged.levels, judged.loss) == (
        "unjudged",
        None,
        None,
        0,
    )
    assert review.grade([judged]).grade == "A"


def reasons(hands, better, made, **options):
    """Each line is played as written, at a table of four on which seats 0 and 2 are the dealer's."""
    start = Game.from_position(hands, trump="S", rules=Rules.classic(), **options)
    lines = [start.copy(), start.copy()]
    for game, moves in zip(lines, (better, made), strict=True):
        for move in moves.split(", "):
            game.play(move)
    courses = tuple(courses_of(Positions.of([finished(game)] * 4)) for game in lines)
    moves = tuple(game.moves[0].text for game in lines)
    found = reasons_between(start, moves, courses, np.ones(4))
    return [(each.kind, each.means, each.suit) for each in found]


def test_a_reason_names_the_cause_of_the_largest_gain():
    hands = ["HA H3", "HK H4", "H5 H6", "H7 H8"]
    assert reasons(hands, "HA, HK, H5, H7", "H3, HK, H5, H7") == [("takes", (1, 0), None)]
    hands = ["H3 HA", "H4 S3", "HK H6", "H7 H8"]
    assert reasons(hands, "HA, H4, HK, H7", "H3, H4, H6, H7, H8, HA, S3, HK") == [
        ("ruffed_later", (0, 10), "H"),
        ("takes", (1, 0), None),
    ]


def test_a_loss_with_no_difference_in_the_playouts_has_no_reason():
    hands = ["H3 H4", "HA HK", "H5 H6", "H7 H8"]
    assert reasons(hands, "H3, HA, H5, H7", "H4, HA, H5, H7") == []


def test_points_that_are_taken_now_or_else_later_are_no_reason():
    hands = ["HA H3", "H4 H9", "HK H6", "H7 H8"]
    assert reasons(hands, "HA, H4, HK, H7", "H3, H9, H6, H7") == []
