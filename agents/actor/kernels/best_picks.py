"""A table of the best picks that networks have made, by a hash of the seat's view.

Copies of a deal meet the same views again and again, and the table spares asking twice. An entry is
one word, the hash with the action in its last byte, so all threads can share it without a lock.

A *loose* hash leaves out which cards have been played and shown, and keeps who leads, who wins the
trick and what it is worth. The legal picks are the same, and the best one nearly always is.
"""

import numpy as np

from shengji_env.engine.chance import derive_seed
from shengji_env.engine.constants import NOTHING
from shengji_env.engine.state import TABLE, State
from shengji_env.jit.compiling import inlined, kernel
from shengji_env.jit.memory import Bytes, Ints, bytes_of

from .records import Lane

_ACTION_BITS = 0xFF
_SPREAD = 0x2545F4914F6CDD1D  # any large odd number: it tells the places of the words apart
# The rows of cards end the table, and no legal pick of the play depends on them.
_BEFORE_CARDS = TABLE.fields["gone"][1]  # type: ignore[index]


@inlined
def _hashed(memory: Bytes, seed: int) -> int:
    """The words are mixed one by one and summed, so that none waits for the last."""
    whole, total = len(memory) // 8 * 8, 0
    words = memory[:whole].view(np.int64)
    for index in range(len(words)):
        total += derive_seed(0, words[index] + (seed + index) * _SPREAD)
    for index in range(whole, len(memory)):
        total += derive_seed(0, memory[index] + (seed + index) * _SPREAD)
    return total


@kernel
def view_hash(state: State, player: int, is_loose: bool) -> int:
    """It is never 0."""
    table, own = bytes_of(state.table), _hashed(bytes_of(state.seats[state.seat]), 1 << 20)
    shared = _hashed(table[:_BEFORE_CARDS], 0) if is_loose else _hashed(table, 0)
    return derive_seed(player, own + shared) | 1 << 62


@kernel
def state_hash(state: State, lane: Lane) -> int:
    """Of all that a critic is told: the deal, and who plays it."""
    return _hashed(bytes_of(state), 0) + _hashed(bytes_of(lane.players), 1 << 20)


@inlined
def note_best(best_picks: Ints, view: int, action: int) -> None:
    best_picks[view % len(best_picks)] = view & ~_ACTION_BITS | action


@inlined
def recall_best(best_picks: Ints, view: int) -> int:
    """Return the action, or NOTHING."""
    entry = best_picks[view % len(best_picks)]
    return entry & _ACTION_BITS if (entry ^ view) <= _ACTION_BITS else NOTHING
