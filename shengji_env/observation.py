"""The observation as an array: its spaces, its named blocks, and the checks of one from outside."""

import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from gymnasium import spaces

from .arrays import (
    Actions,
    AllSeeingStates,
    Array,
    ArrayLike,
    BadRow,
    Integers,
    Mask,
    Masks,
    Observations,
    Records,
    as_array,
    byte_rows,
    records_in,
)
from .engine import checking, single
from .engine.cards import ACTION_AT, CARD_POINTS
from .engine.constants import ACTIONS, CARDS, DECKS, PASS, RANKS
from .engine.history import EVENT_COLUMNS, EVENT_KINDS, history_rows
from .engine.house_rules import DECLARED, HIGHEST_CODE, MEANINGS, SIZES, HouseRules
from .engine.layout import (
    ALL_SEEING,
    BLOCKS,
    BOUNDS,
    HIDDEN_BLOCKS,
    OBSERVATION,
    OBSERVATION_SIZE,
    SPANS,
    STATE_SIZE,
)
from .engine.state import OWN, TABLE

if TYPE_CHECKING:
    from torch import Tensor

Sliced = TypeVar("Sliced", bound="Array | Tensor")

_DEFAULT = HouseRules()
_SHAPES = {each.name: each.shape for each in BLOCKS + HIDDEN_BLOCKS}


def history_shape(rules: HouseRules = _DEFAULT) -> tuple[int, int]:
    return history_rows(rules.seats, rules.decks), len(EVENT_COLUMNS)


def event_bounds(rules: HouseRules) -> list[int]:
    """The highest value of each column of the history."""
    tricks = rules.decks * CARDS // rules.seats
    return [len(EVENT_KINDS) - 1, rules.seats - 1, CARDS - 1, rules.decks, tricks]


def observation_space(history: bool = False, rules: HouseRules = _DEFAULT) -> spaces.Dict:
    parts: dict[str, spaces.Space[object]] = {
        "observation": spaces.Box(0, state_space(rules).high[:OBSERVATION_SIZE], dtype=np.int8),
        "action_mask": spaces.Box(0, 1, (ACTIONS,), np.int8),
    }
    if history:
        high = np.full(history_shape(rules), event_bounds(rules), np.int8)
        parts["history"] = spaces.Box(0, high, dtype=np.int8)
    return spaces.Dict(parts)


def state_space(rules: HouseRules = _DEFAULT) -> spaces.Box:
    """A missing seat's bytes are 0, but may be 1 here, since learners divide by the bounds."""
    bounds = BOUNDS[SIZES.index((rules.seats, rules.decks))]
    return spaces.Box(0, np.maximum(bounds, 1), dtype=np.int8)


def rule_values(observations: Observations, name: str) -> Integers:
    """For each of these checked observations, the value of a rule such as `seats`."""
    byte = DECLARED[name]["byte"]
    values = [MEANINGS[byte].get(code, {}).get(name, 0) for code in range(HIGHEST_CODE + 1)]
    return np.take(values, block(observations, "rules")[..., byte], mode="clip")


def block(array: Sliced, name: str) -> Sliced:
    """One named block of an observation, a state, or a batch of either; NumPy or PyTorch."""
    if name not in SPANS:
        raise ValueError(f"unknown block {name!r}: choose from {', '.join(SPANS)}")
    shape = tuple(getattr(array, "shape", ()))
    if not shape or shape[-1] not in (OBSERVATION_SIZE, STATE_SIZE) or SPANS[name].stop > shape[-1]:
        wanted = f"{OBSERVATION_SIZE} or " * (SPANS[name].stop <= OBSERVATION_SIZE)
        raise ValueError(
            f"the block {name} is cut from arrays whose rows have {wanted}{STATE_SIZE} entries, "
            f"not from {type(array).__name__} of shape {shape}"
        )
    return array[..., SPANS[name]].reshape((*shape[:-1], *_SHAPES[name]))  # type: ignore[return-value]


def layout_table() -> str:
    """The blocks as a Markdown table, for the manual."""
    lines = ["| block | offset | shape | max | meaning |", "| --- | --- | --- | --- | --- |"]
    for each in BLOCKS + HIDDEN_BLOCKS:
        shape = " × ".join(map(str, each.shape)) or "1"
        only = "`state()` only: " if each in HIDDEN_BLOCKS else ""
        lines.append(
            f"| `{each.name}` | {SPANS[each.name].start} | {shape} | {each.high} | {only}{each.meaning} |"
        )
    return "\n".join(lines)


def slot_actions(observation: ArrayLike) -> Actions:
    """For one observation or a batch: the action that each trump-relative pick stands for.

    Pick `4 × slot + n − 1` is n copies of the card in that slot of the observation's rows, so a
    network with 217 outputs can learn "the lowest trump" once, whatever the trump is.
    """
    torch = sys.modules.get("torch")
    if torch and torch.compiler.is_exporting():  # NumPy's answer would be frozen into the graph
        seen = torch.as_tensor(observation)
        level, trump = (block(seen, name).argmax(-1) for name in ("level", "trump"))
        return torch.tensor(ACTION_AT, dtype=torch.int64)[level, trump]
    array, marked = as_array(observation, "observations"), []
    for name in ("level", "trump"):
        marks = block(array, name)
        if (bad := ((marks != 0).sum(-1) != 1) | ((marks == 1).sum(-1) != 1)).any():
            raise BadRow(int(bad.argmax()), f"is no observation: its {name} is not one-hot")
        marked.append(marks.argmax(-1))
    return ACTION_AT[tuple(marked)].astype(np.int64)


def slot_cards(observations: Observations) -> tuple[Integers, Integers]:
    """For each slot of their rows: its card's printed suit, which is 4 for a joker, and its points."""
    cards = slot_actions(observations)[:, :PASS:DECKS] // DECKS
    return cards // RANKS, CARD_POINTS[cards].astype(np.int64)


def as_records(observations: Observations) -> Records:
    return records_in(observations, OBSERVATION)


def as_state_records(states: AllSeeingStates) -> Records:
    return records_in(states, ALL_SEEING)


def decision_arrays(observations: ArrayLike, masks: ArrayLike) -> tuple[Observations, Masks]:
    """In the shape and type that kernels read. A kernel checks the contents as it reads them."""
    rows = byte_rows(observations, OBSERVATION_SIZE, "observation")
    allowed = byte_rows(masks, ACTIONS, "mask")
    if len(rows) != len(allowed):
        raise ValueError(f"there are {len(rows)} observations but {len(allowed)} masks")
    return rows, allowed


def checked_decisions(observations: ArrayLike, masks: ArrayLike) -> tuple[Observations, Masks]:
    """The same, with the contents checked now. A mask may be narrower than the legal one."""
    rows, allowed = decision_arrays(observations, masks)
    refuse(checking.first_bad_decision(as_records(rows), allowed), rows, allowed)
    return rows, allowed


def one_observation(observation: Mapping[str, object] | ArrayLike) -> Observations:
    """As a batch of one, whose contents are still to be checked."""
    given = observation.get("observation") if isinstance(observation, Mapping) else observation
    array = as_array(given, "an observation")
    if array.shape != (OBSERVATION_SIZE,):
        raise ValueError(f"an observation has the shape ({OBSERVATION_SIZE},), not {array.shape}")
    return byte_rows(array[None], OBSERVATION_SIZE, "observation")


def read_view(observation: Mapping[str, object] | ArrayLike) -> tuple[Records, Records]:
    """One checked observation, as the engine's table and own part."""
    rows = one_observation(observation)
    tables, owns = np.zeros(1, TABLE), np.zeros(1, OWN)
    refuse((0, single.read_view(as_records(rows), tables, owns)), rows)
    return tables, owns


def view_mask(tables: Records, owns: Records) -> Mask:
    mask = np.empty(ACTIONS, np.int8)
    single.view_mask(tables, owns, mask)
    return mask


def refuse(found: tuple[int, int], rows: Observations, masks: Masks | None = None) -> None:
    """Raise for the row and the problem that a kernel has found, if it has found one."""
    row, problem = found
    if problem == checking.FINE:
        return
    cause = checking.PROBLEMS[problem]
    if problem == checking.BAD_MASK_VALUE:
        raise BadRow(row, f"has a bad mask: {cause}")
    if problem == checking.BAD_MASK_ACTION and masks is not None:
        action = (masks[row] > view_mask(*read_view(rows[row]))).argmax()
        raise BadRow(
            row, f"has a bad mask: {cause}, {action}. Is it from another step, or another row?"
        )
    if problem == checking.OUT_OF_BOUNDS:
        size = int(rule_values(rows[row], "seats")), int(rule_values(rows[row], "decks"))
        bounds = BOUNDS[SIZES.index(size) if size in SIZES else 0, : rows.shape[1]]
        column = int(((rows[row] < 0) | (rows[row] > bounds)).argmax())
        name = next(name for name, span in SPANS.items() if column < span.stop)
        cause += f": {name} holds {rows[row, column]}, and goes from 0 to {bounds[column]}"
    raise BadRow(row, f"is no {'state' if rows.shape[1] == STATE_SIZE else 'observation'}: {cause}")
