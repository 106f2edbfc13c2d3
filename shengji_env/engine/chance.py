"""Random numbers (SplitMix64). They are the same on every platform, release and thread count."""

import numpy as np

from ..jit.compiling import entry, inlined, kernel
from ..jit.memory import Bytes, GivenByteRows, GivenInts, Ints, stack_allocator
from .checking import count_allowed
from .constants import NOTHING, PASS

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST = np.uint64(0xBF58476D1CE4E5B9)
_SECOND = np.uint64(0x94D049BB133111EB)

new_stream = stack_allocator(np.int64, 1)


@inlined
def _scramble(value: int) -> int:
    bits = np.uint64(value)
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND
    return int(np.int64(bits ^ (bits >> np.uint64(31))))


@inlined
def _advance(value: int) -> int:
    return int(np.int64(np.uint64(value) + _GOLDEN))


@entry
def derive_seed(seed: int, index: int) -> int:
    """An unrelated seed below 2⁶³ for each index."""
    return _scramble(_advance(_scramble(_advance(seed)) ^ index)) & 0x7FFFFFFFFFFFFFFF


@inlined
def random_below(stream: Ints, bound: int) -> int:
    """For a bound below 2³¹. `stream` is one integer, set to a seed at first."""
    stream[0] = _advance(stream[0])
    return ((_scramble(stream[0]) & 0xFFFFFFFF) * bound) >> 32


@inlined
def random_share(stream: Ints) -> float:
    """Above 0 and below 1."""
    return (random_below(stream, 2**30) + 0.5) / 2**30


@kernel
def shuffle(stream: Ints, items: Bytes) -> None:
    for last in range(len(items) - 1, 0, -1):
        other = random_below(stream, last + 1)
        items[last], items[other] = items[other], items[last]


@entry
def choose_at_random(masks: GivenByteRows, seeds: GivenInts, actions: Ints) -> int:
    """Return the first row whose mask holds anything but 0 and 1, or NOTHING."""
    stream = new_stream()
    for row in range(len(masks)):
        stream[0] = derive_seed(seeds[row], 0)
        legal = count_allowed(masks[row])
        if legal == NOTHING:
            return row
        skip, action = random_below(stream, legal), 0
        while action < PASS and (skip or not masks[row, action]):
            skip -= masks[row, action]
            action += 1
        actions[row] = action
    return NOTHING
