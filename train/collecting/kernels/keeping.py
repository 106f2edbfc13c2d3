"""Choosing which of the policy's decisions to learn from, and which of their actions."""

import math
from typing import Annotated, Any

import numpy as np

from agents.actor.kernels.records import Decisions, stream_of
from shengji_env.engine.chance import new_stream, random_share
from shengji_env.engine.constants import ACTIONS, CALL, PLAY
from shengji_env.engine.state import States
from shengji_env.jit.compiling import array_of, entry, inlined
from shengji_env.jit.memory import (
    GivenInts,
    GivenReals,
    Ints,
    RealRows,
    Reals,
    clear,
    stack_allocator,
)

from .forks import new_odds, plan_fork

# An action this unlikely has almost no gradient, and is not scored again. Among very many, as in a
# call, it must also be far below an even share, or the entropy bonus could never bring it back.
NEGLIGIBLE, NEGLIGIBLE_OF_AN_EVEN_SHARE = 0.01, 0.1
# A pick is kept with a chance in proportion to the policy's doubt, 1 - p, but never below a floor.
KEPT_PER_DOUBT, LEAST_KEPT = 2, 0.05
TUNED = ["NEGLIGIBLE", "NEGLIGIBLE_OF_AN_EVEN_SHARE", "KEPT_PER_DOUBT", "LEAST_KEPT"]

# A sample. Its *options* are the actions that are kept with it.
PICK = np.dtype(
    [
        ("deal", "i8"),
        ("seat", "i8"),
        ("order", "i8"),  # among the deal's picks that were not forced
        ("rests", "i8"),  # of its deal, before it
        ("events", "i8"),  # the public ones before it, for a policy with a memory
        ("options", "i8"),
        ("action", "i8"),
        ("tricks", "i8"),  # that its fork plays on for
        ("old_log_prob", "f4"),  # among its options
        ("weight", "f4"),  # 0 if only its fork is learned from
        ("fork_weight", "f4"),  # 0 if it has no fork
        ("is_follow", "?"),
        ("is_call", "?"),
        ("in_play", "?"),
    ],
    align=True,
)
Picks = Annotated[Any, array_of(PICK)]

_new_flags = stack_allocator(np.bool_, ACTIONS)


@inlined
def _softmax(logits: GivenReals, probs: Reals) -> None:
    peak, total = logits[0], np.float32(0)
    for logit in logits:
        peak = max(peak, logit)
    for index in range(len(logits)):
        probs[index] = math.exp(logits[index] - peak)
        total += probs[index]
    for index in range(len(logits)):
        probs[index] /= total


@inlined
def _thinned_weight(probs: Reals, choice: int, least: float, stream: Ints) -> float:
    """Near-certain picks have little gradient: few are kept, and their weight makes up."""
    rivals = 0.0
    for index in range(len(probs)):
        rivals += probs[index] * (index != choice and probs[index] > least)
    chance = min(1.0, max(LEAST_KEPT, KEPT_PER_DOUBT * rivals / (rivals + probs[choice])))
    return (rivals > 0 and random_share(stream) < chance) / chance


@entry
def choose_samples(
    states: States,
    decisions: Decisions,
    first_row: int,
    logits: GivenReals,
    actions: GivenInts,
    described: RealRows,
    thins: bool,
    prunes: bool,
    fork_share: float,
    picks: Picks,
    rows: Ints,
    entries: Ints,
    targets: Reals,
    forked: Ints,
) -> tuple[int, int, int]:
    """Write the samples, their rows of the batch, their options' entries in it, and the forked lanes.

    Return the numbers of samples, options and forks. A target is 0 if a fork tries it, or NaN.
    """
    probs, tried, stream = new_odds(), _new_flags(), new_stream()
    kept = options = forks = 0
    for row in range(len(decisions)):
        decision, pick = decisions[row], picks[kept]
        first, count, table = decision.first, decision.count, states[decision.lane].table
        own, stream[0] = logits[first : first + count], stream_of(decision)
        _softmax(own, probs)
        least = min(NEGLIGIBLE, NEGLIGIBLE_OF_AN_EVEN_SHARE / count) if prunes else 0.0
        pick.weight = _thinned_weight(probs[:count], decision.choice, least, stream) if thins else 1
        pick.fork_weight, pick.tricks, pick.events = 0.0, 0, 0
        clear(tried[:count])
        if fork_share and table.phase == PLAY:
            pick.weight *= table.plays == 0  # forks alone teach the follows
            pick.fork_weight, pick.tricks = plan_fork(
                table, own, described[first:], fork_share, stream, tried
            )
        if not (pick.weight or pick.fork_weight):
            continue
        pick.options, total = 0, 0.0
        for index in range(count):
            is_likely = pick.weight > 0 and probs[index] > least
            if is_likely or tried[index] or index == decision.choice or not prunes:
                entries[options], targets[options] = first + index, 0.0 if tried[index] else np.nan
                options, pick.options, total = options + 1, pick.options + 1, total + probs[index]
        pick.deal, pick.seat = decision.deal, decision.seat
        pick.order, pick.rests = decision.order, decision.rests
        pick.action = actions[first + decision.choice]
        pick.old_log_prob = math.log(probs[decision.choice] / total)
        pick.is_follow, pick.is_call = table.plays > 0, table.phase == CALL
        pick.in_play = table.phase == PLAY
        rows[kept], kept = first_row + row, kept + 1
        forked[forks], forks = decision.lane, forks + (pick.fork_weight > 0)
    return kept, options, forks
