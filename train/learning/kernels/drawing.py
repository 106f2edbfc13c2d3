"""Sampling a pick from its logits, and whether to learn from it."""

import math
from typing import Annotated, Any

import numpy as np
from numba import from_dtype

from shengji_env.engine.chance import derive_seed, new_stream, random_share
from shengji_env.engine.constants import ACTIONS, NOTHING
from shengji_env.jit.compiling import array_of, entry, kernel
from shengji_env.jit.memory import Bools, GivenInts, Ints, Reals, stack_allocator

# An action this unlikely has almost no gradient, and is not scored again. Among very many, as in a
# call, it must also be far below an even share, or the entropy bonus could never bring it back.
_NEGLIGIBLE, _OF_AN_EVEN_SHARE = 0.01, 0.1
# A pick is kept with a chance in proportion to the policy's doubt, 1 - p, but never below a floor.
_CHANCE_PER_DOUBT, _LEAST_CHANCE = 3, 0.05

# A pick's *options* are its legal actions, less the negligible ones.
PICK = np.dtype(
    [
        ("deal", "i8"),
        ("seat", "i8"),
        ("position", "i8"),  # the last of the rollout's positions before it
        ("options", "i8"),
        ("taken", "i8"),  # which of them
        ("log_prob", "f4"),  # among them
        ("weight", "f4"),  # 0 if it is not to be learned from
        ("is_follow", "?"),
        ("is_call", "?"),
    ],
    align=True,
)
Pick = Annotated[Any, from_dtype(PICK)]
Picks = Annotated[Any, array_of(PICK)]

new_odds = stack_allocator(np.float32, ACTIONS)


@kernel
def sample(logits: Reals, stream: Ints, probs: Reals) -> int:
    """Write the softmax, and return an index drawn from it: NOTHING if it is not finite."""
    peak, total = logits[0], np.float32(0)
    for logit in logits:
        peak = max(peak, logit)
    for index in range(len(logits)):
        probs[index] = math.exp(logits[index] - peak)
        total += probs[index]
    left, chosen = random_share(stream), NOTHING
    for index in range(len(logits)):
        probs[index] /= total
        if left > 0 and probs[index] > 0:
            left, chosen = left - probs[index], index
    return chosen


@kernel
def draw(logits: Reals, stream: Ints, keeps_certain: bool, is_option: Bools, pick: Pick) -> int:
    """As `sample`. Near-certain picks have little gradient: few are kept, and their weight makes up."""
    probs = new_odds()
    chosen, total = sample(logits, stream, probs), 0.0
    if chosen == NOTHING:
        return NOTHING
    pick.options, least = 0, min(_NEGLIGIBLE, _OF_AN_EVEN_SHARE / len(logits))
    for index in range(len(logits)):
        if index == chosen:
            pick.taken = pick.options
        is_option[index] = index == chosen or probs[index] > least
        pick.options += is_option[index]
        total += probs[index] * is_option[index]
    prob = probs[chosen] / total
    chance = min(1.0, max(_LEAST_CHANCE, _CHANCE_PER_DOUBT * (1 - prob)))
    kept = random_share(stream) < chance and (keeps_certain or pick.options > 1)
    pick.log_prob, pick.weight = math.log(prob), kept / chance
    return chosen


@entry
def draw_each(
    logits: Reals,
    starts: GivenInts,
    seed: int,
    keeps_certain: bool,
    is_option: Bools,
    picks: Picks,
    chosen: Ints,
) -> bool:
    """For a flat list of logits, as `Legal` has it. Return whether they were finite."""
    stream = new_stream()
    stream[0] = derive_seed(seed, 0)
    for row in range(len(picks)):
        start, stop = starts[row], starts[row + 1]
        index = draw(logits[start:stop], stream, keeps_certain, is_option[start:stop], picks[row])
        if index == NOTHING:
            return False
        chosen[row] = start + index
    return True
