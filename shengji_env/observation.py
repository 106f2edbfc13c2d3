"""The observation as an array: its spaces, its named blocks, and the check of one from outside."""

from typing import Any

import numpy as np
from gymnasium import spaces

from .engine import single
from .engine.cards import ACTION_AT
from .engine.constants import ACTIONS, CARDS, DECK_SIZE, DECKS, NOTHING, SEATS
from .engine.history import EVENT_COLUMNS, EVENT_KINDS, MOST_EVENTS
from .engine.layout import BLOCKS, HIDDEN_BLOCKS, OBSERVATION, SPANS, upper_bounds

HISTORY_SHAPE = (MOST_EVENTS, len(EVENT_COLUMNS))

_BOUNDS = upper_bounds(BLOCKS)
_STATE_BOUNDS = upper_bounds(BLOCKS + HIDDEN_BLOCKS)
_SHAPES = {each.name: each.shape for each in BLOCKS + HIDDEN_BLOCKS}


def observation_space(history: bool = False) -> spaces.Dict:
    parts: dict[str, spaces.Space[Any]] = {
        "observation": spaces.Box(0, _BOUNDS, dtype=np.int8),
        "action_mask": spaces.Box(0, 1, (ACTIONS,), np.int8),
    }
    if history:
        high = [len(EVENT_KINDS) - 1, SEATS - 1, CARDS - 1, DECKS, DECK_SIZE // SEATS]
        parts["history"] = spaces.Box(0, np.full(HISTORY_SHAPE, high, np.int8), dtype=np.int8)
    return spaces.Dict(parts)


def state_space() -> spaces.Box:
    return spaces.Box(0, _STATE_BOUNDS, dtype=np.int8)


def block(array: Any, name: str) -> Any:
    """One named block of an observation, a state, or a batch of either; NumPy or PyTorch."""
    if name not in SPANS:
        raise ValueError(f"unknown block {name!r}: choose from {', '.join(SPANS)}")
    return array[..., SPANS[name]].reshape((*array.shape[:-1], *_SHAPES[name]))


def _checked(given: Any, bounds: Any, what: str) -> Any:
    rows = np.require(given, np.int8, ["C", "W"])
    if rows.ndim != 2 or rows.shape[1] != len(bounds):
        raise ValueError(f"{what}s must have the shape (N, {len(bounds)}), not {rows.shape}")
    if (index := single.first_malformed(rows, bounds)) != NOTHING:
        raise ValueError(f"row {index} is no {what}: it is empty, or out of its bounds")
    return rows


def as_records(observations: Any) -> Any:
    """A checked batch of observations, as the records that kernels read."""
    return _checked(observations, _BOUNDS, "observation").view(OBSERVATION)[:, 0]


def checked_states(states: Any) -> Any:
    return _checked(states, _STATE_BOUNDS, "state")


def layout_table() -> str:
    """The blocks as a Markdown table, for docs/environment.md."""
    lines = ["| block | offset | shape | max | meaning |", "| --- | --- | --- | --- | --- |"]
    for each in BLOCKS + HIDDEN_BLOCKS:
        shape = " × ".join(map(str, each.shape)) or "1"
        only = "`state()` only: " if each in HIDDEN_BLOCKS else ""
        lines.append(
            f"| `{each.name}` | {SPANS[each.name].start} | {shape} | {each.high} | {only}{each.meaning} |"
        )
    return "\n".join(lines)


def slot_actions(observation: Any) -> Any:
    """For one observation or a batch: the action that each trump-relative pick stands for.

    Pick `4 × slot + n − 1` is n copies of the card in that slot of the observation's rows, so a
    network with 217 outputs can learn "the lowest trump" once, whatever the trump is.
    """
    level, trump = (block(np.asarray(observation), name).argmax(-1) for name in ("level", "trump"))
    return ACTION_AT[level, trump].astype(np.int64)
