"""Each house rule, declared once. Its flag, check, encoding and choices all follow from that line.

Stored networks read an observation of a fixed size, with seven bytes for the rules. So rules share
them: each choice adds a number to its rule's byte, and a new rule's default must add 0.
"""

import dataclasses
import functools
import itertools
from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
from numba import from_dtype

from ..jit.compiling import inlined
from ..jit.memory import GivenBytes, bytes_of, clear
from .constants import CARDS, DECKS, FEWEST_DECKS, FEWEST_SEATS, SEATS, SMALLEST_BOTTOM, WHOLE_HAND

CODE_BYTES, HIGHEST_CODE = 7, WHOLE_HAND


def _rule(default: object, byte: int, adds: Mapping[Any, int]) -> Any:
    return dataclasses.field(default=default, metadata={"byte": byte, "adds": adds})


@dataclasses.dataclass(frozen=True)
class HouseRules:
    packet: int = _rule(5, 0, {5: 5, 1: 1, WHOLE_HAND: WHOLE_HAND})
    swaps: bool = _rule(True, 1, {True: 1, False: 0})
    throws: bool = _rule(True, 2, {True: 1, False: 0})
    trump_calls: bool = _rule(True, 3, {True: 1, False: 0})
    free_trump_bombs: bool = _rule(False, 4, {True: 1, False: 0})
    multiplier: str = _rule("doubling", 5, {"doubling": 0, "linear": 1})
    last_level: str = _rule("A", 6, {rank: index for index, rank in enumerate("23456789TJQKA")})
    teams: str = _rule("called", 3, {"called": 0, "fixed": 1})  # which always has trump_calls
    seats: int = _rule(SEATS, 2, {4: 4, 5: 2, 6: 0})
    decks: int = _rule(DECKS, 2, {2: 12, 3: 6, 4: 0})
    suit_order: bool = _rule(True, 1, {True: 0, False: 2})
    defend_last_level: bool = _rule(False, 1, {True: 4, False: 0})
    overturn_own: bool = _rule(False, 1, {True: 8, False: 0})

    def encode(self) -> tuple[int, ...]:
        """As the observation's bytes."""
        code = [0] * CODE_BYTES
        for name, rule in DECLARED.items():
            code[rule["byte"]] += rule["adds"][getattr(self, name)]
        return tuple(code)


DECLARED = {each.name: each.metadata for each in dataclasses.fields(HouseRules)}
SIZES = [*itertools.product(range(SEATS, FEWEST_SEATS - 1, -1), range(DECKS, FEWEST_DECKS - 1, -1))]


def sizes_for(seats: int, decks: int) -> dict[str, int]:
    """What follows from the numbers of seats and decks. `table_size` indexes SIZES."""
    hand = (decks * CARDS - SMALLEST_BOTTOM) // seats
    return {
        "hand_size": hand,
        "bottom_size": decks * CARDS - seats * hand,
        "calls": 2 if seats == SEATS else 1,
        "table_size": SIZES.index((seats, decks)),
    }


def _meanings(byte: int) -> dict[int, dict[str, Any]]:
    """For each value of a byte, the choices that give it. If several do, the first are meant."""
    sharing = {name: rule["adds"] for name, rule in DECLARED.items() if rule["byte"] == byte}
    meanings: dict[int, dict[str, Any]] = {}
    for choices in itertools.product(*sharing.values()):
        chosen = dict(zip(sharing, choices, strict=True))
        meanings.setdefault(sum(sharing[name][each] for name, each in chosen.items()), chosen)
    return meanings


MEANINGS = [*map(_meanings, range(CODE_BYTES))]

# The engine's form. A choice that is a word is its index: `teams` is 1 for "fixed".
RULES = np.dtype(
    [
        ("code", "i1", CODE_BYTES),
        *((name, "i1") for name in (*DECLARED, *sizes_for(SEATS, DECKS))),
        ("known_bytes", "i1"),
    ]
)
RulesRecord = Annotated[Any, from_dtype(RULES)]
_RULES_SIZE = RULES.itemsize


def _parts() -> np.ndarray:
    """[byte, value]: a record with only the fields that the value sets."""
    parts = np.zeros((CODE_BYTES, HIGHEST_CODE + 2), RULES)
    for byte, meanings in enumerate(MEANINGS):
        for value, chosen in meanings.items():
            sizes = sizes_for(chosen["seats"], chosen["decks"]) if "seats" in chosen else {}
            for name, each in (chosen | sizes | {"known_bytes": 1}).items():
                is_word = isinstance(each, str)
                parts[name][byte, value] = (
                    [*DECLARED[name]["adds"]].index(each) if is_word else each
                )
            parts["code"][byte, value, byte] = value
    return parts.view(np.int8).reshape(*parts.shape, _RULES_SIZE)


_PARTS = _parts()


@functools.cache
def rules_record(code: tuple[int, ...]) -> np.void:
    return _PARTS[range(CODE_BYTES), code].sum(0, np.int8).view(RULES)[0]


@inlined
def read_rules(code: GivenBytes, rules: RulesRecord) -> bool:
    """Do the same for any bytes, and return whether such rules exist."""
    clear(rules)
    fields = bytes_of(rules)
    for byte in range(CODE_BYTES):
        part = _PARTS[byte, min(np.uint8(code[byte]), np.uint8(HIGHEST_CODE + 1))]
        for index in range(_RULES_SIZE):
            fields[index] += part[index]
    return rules.known_bytes == CODE_BYTES and not (rules.teams and rules.seats % 2)
