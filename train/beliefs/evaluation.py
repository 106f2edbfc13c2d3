"""How much nearer the truth the sampler comes with beliefs than without."""

import numpy as np

from agents.actor.rests import places_from
from agents.arena.estimate import Estimate, by_cluster
from agents.beliefs import Beliefs
from shengji_env import ACTIONS, OBSERVATION_SIZE, Positions, block
from shengji_env.arrays import AllSeeingStates, Array, Floats, JsonObject
from shengji_env.features import SITUATION_FEATURES, action_features
from shengji_env.game.notation import PHASE_NAMES
from shengji_env.knowledge.guessing import sample_positions

from .examples import Examples

_SAMPLES = 128
_UNIT = 1000  # an estimate adds whole numbers
_STAGES = {"25 or more": (25, 99), "10 to 24": (10, 24), "under 10": (1, 9), "any": (1, 99)}
_PLAY = PHASE_NAMES.index("play")
_COUNTED = [SITUATION_FEATURES.index(f"seat_side.{place}") for place in range(5)]
_NO_TRUMP = 4


def _suit_lengths(hands: Floats, state: Array) -> Floats:
    """Four side suits, of which the last is empty unless it is no-trump, and then the trumps."""
    suits = np.minimum(np.arange(hands.shape[-1]) // 12, 4)
    suits[suits == 3] = 3 if block(state, "trump")[_NO_TRUMP] else 4
    return hands @ np.eye(5)[suits]


def _length_error(samples: Positions, state: Array) -> float:
    """Of the mean of the sampled hands, summed over the five other hands and their suits."""
    places = places_from(samples.seats, samples.table_seats)[0]
    hands = samples.states["seats"]["hand"][:, places].mean(0)
    return float(np.square(_suit_lengths(hands - block(state, "hands"), state)[1:]).sum())


def _counted_sides(states: AllSeeingStates) -> Floats:
    """The other seats' chances, from the called cards alone."""
    seen = states[:, :OBSERVATION_SIZE]
    return action_features(seen, np.zeros((len(seen), ACTIONS), np.int8)).situation[:, _COUNTED]


def _removed(deals: Array, plain: Floats, believed: Floats) -> JsonObject:
    estimate = Estimate()
    numbers = np.unique_inverse(deals).inverse_indices
    estimate.add(
        *(by_cluster(numbers, _UNIT * each[:, None]) for each in (plain - believed, plain))
    )
    return estimate.summary(-np.inf, 1.0)


def evaluate(beliefs: Beliefs, examples: Examples) -> dict[str, JsonObject]:
    """The shares of squared error that are removed, over decisions in the play."""
    rows = np.flatnonzero(block(examples.states, "phase")[:, _PLAY])
    rows = rows[examples.deal[rows].argsort(kind="stable")]
    states, deals, lengths = examples.states[rows], examples.deal[rows], []
    for seed, state in enumerate(states):
        seen = state[:OBSERVATION_SIZE]
        samplers = sample_positions, beliefs.sample_positions
        lengths.append([_length_error(each(seen, _SAMPLES, seed), state) for each in samplers])
    sides = beliefs.read_batch(states[:, :OBSERVATION_SIZE]).dealer_side[:, 1:]
    errors, sizes, shares = np.array(lengths), block(states, "hand_size"), {}
    for name, (fewest, most) in _STAGES.items():
        if (chosen := (fewest <= sizes) & (sizes <= most)).any():
            shares[f"suit lengths, with {name} cards"] = _removed(deals[chosen], *errors[chosen].T)
    truth = np.asarray(examples.dealer_side)[rows, 1:]
    counted, believed = (np.square(x - truth).sum(1) for x in (_counted_sides(states), sides))
    if counted.any():  # fixed teams leave nothing to guess
        shares["who ends on the dealer's side"] = _removed(deals, counted, believed)
    return shares
