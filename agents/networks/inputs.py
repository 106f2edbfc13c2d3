"""What networks read. A field is None unless the network needs it."""

import difflib
import enum
import functools
from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from shengji_env import SEATS
from shengji_env.arrays import AllSeeingStates, Histories, Masks, Observations
from shengji_env.features import (
    ACTION_FEATURES,
    MATCH_FEATURES,
    SITUATION_FEATURES,
    action_features,
    critic_features,
    legal_actions,
    match_features,
)
from shengji_env.observation import checked_decisions

Held = TypeVar("Held")  # NumPy's arrays, or PyTorch's tensors

HOPELESS_PENALTY = 100.0
_HOPELESS = ACTION_FEATURES.index("hopeless")
POLICY_COLUMNS = {
    "situation": SITUATION_FEATURES,
    "action": ACTION_FEATURES,
    "match": MATCH_FEATURES,
}


class Needs(enum.Flag):
    """The inputs that take time to write, and so are written only when asked for."""

    FEATURES = enum.auto()
    MATCH = enum.auto()
    OBSERVATIONS = enum.auto()  # with their masks; or for a critic, the all-seeing states
    HISTORY = enum.auto()
    MEMORY = enum.auto()  # of the public events, which the network has read one by one
    STATES = enum.auto()  # the all-seeing ones, for a policy that is marked as seeing every hand
    LOGS = HISTORY | MEMORY  # either needs deals that keep their logs


class PolicyInputs(NamedTuple, Generic[Held]):
    """N decisions, which have M actions in all. Each decision's actions ascend."""

    rows: Held  # [M]: the decision that each action belongs to
    actions: Held  # [M]: its number
    action: Held  # [M, len(ACTION_FEATURES)]
    situation: Held  # [N, len(SITUATION_FEATURES)]
    match: Held  # [N, len(MATCH_FEATURES)]
    observations: Held  # [N, 1612]
    masks: Held  # [N, 217]
    history: Held  # [N, 1024 or more, 5]
    states: Held = None  # type: ignore[assignment]  # [N, 1990]
    memory: Held = None  # type: ignore[assignment]  # [N, any]; None is that of no events


class CriticInputs(NamedTuple, Generic[Held]):
    """N deals at rest. Seats count from the one to move."""

    deal: Held  # [N, len(DEAL_FEATURES)]
    seats: Held  # [N, 6, len(SEAT_FEATURES)]
    bot_seats: Held  # [N, 6]: those that the model does not play
    match: Held  # [N, len(MATCH_FEATURES)]
    states: Held  # [N, 1990]


def policy_inputs(
    needs: Needs,
    observations: Observations,
    masks: Masks,
    history: Histories | None = None,
    states: AllSeeingStates | None = None,
) -> PolicyInputs[np.ndarray]:
    """Check these decisions, and work out a policy's inputs from them."""
    situation = action = None
    if Needs.FEATURES in needs:
        situation, action, legal = action_features(observations, masks)
    else:
        legal = legal_actions(checked_decisions(observations, masks)[1])
    match = match_features(observations) if Needs.MATCH in needs else None
    seen = (observations, masks) if Needs.OBSERVATIONS in needs else (None, None)
    extras = history if Needs.HISTORY in needs else None, states if Needs.STATES in needs else None
    return PolicyInputs._make(
        (legal.rows, legal.actions, action, situation, match, *seen, *extras, None)
    )


def critic_inputs(states: AllSeeingStates) -> CriticInputs[np.ndarray]:
    """Check these states, and work out a critic's inputs, with the model in every seat."""
    no_bots = np.zeros((len(states), SEATS), bool)
    return CriticInputs(*critic_features(states), no_bots, match_features(states), states)


@functools.cache
def columns_of(families: tuple[str, ...]) -> dict[str, list[int]]:
    """Return, for each of a policy's arrays of features, the columns of these families."""
    known = {
        part: [name.partition(".")[0] for name in names] for part, names in POLICY_COLUMNS.items()
    }
    everything = [name for names in known.values() for name in names]
    for family in (each for each in families if each not in everything):
        close = difflib.get_close_matches(family, everything, 1)
        hint = f"did you mean {close[0]}?" if close else "docs/features.md lists them"
        raise ValueError(f"the policy has no family of features called {family!r:.40}: {hint}")
    return {
        part: [column for column, name in enumerate(names) if name in families]
        for part, names in known.items()
    }


def hiding(inputs: PolicyInputs[Held], families: Sequence[str]) -> PolicyInputs[Held]:
    """Return the inputs with zeros for these families of features."""
    for part, columns in columns_of((*families,)).items() if families else ():
        if columns and (features := getattr(inputs, part)) is not None:
            (copied := features * 1)[:, columns] = 0
            inputs = inputs._replace(**{part: copied})
    return inputs


def guarded(logits: Held, inputs: PolicyInputs[Held]) -> Held:
    """Rule out the throws that are all but sure to fail.

    Training cannot teach this: the rules do not punish a failed throw, which only shows the cards.
    """
    return logits - HOPELESS_PENALTY * inputs.action[:, _HOPELESS]  # type: ignore[index]
