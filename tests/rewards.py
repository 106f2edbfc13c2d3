"""Users' own rewards, as the tests name them with `rewards:noted`."""

import numpy as np

OUTCOMES = []


def noted(outcome):
    OUTCOMES.append(outcome)
    return outcome.rewards + 10 * outcome.match_winners


def always_300(outcome):
    return np.full(outcome.won.shape, 300)


def one_number(outcome):
    return outcome.rewards[:, 0]


def rarely_infinite(outcome):
    """Only when the opponents take a great many points."""
    taken = (outcome.points * ~outcome.dealer_side).sum(1, keepdims=True)
    return np.where(taken > 300, np.inf, outcome.rewards)


def broken_at_a_matchs_end(outcome):
    return np.where(outcome.match_winners, np.nan, 0)


def raises(outcome):
    return outcome.score
