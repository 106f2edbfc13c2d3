"""From one deal of a match to the next."""

from ..jit.compiling import entry, kernel
from ..jit.memory import copy_into, stack_allocator
from .chance import derive_seed
from .constants import DRAWN_SEED_BIT, SEATS
from .dealing import start_seeded_deal
from .state import State

_new_levels = stack_allocator("i1", SEATS)


@entry
def seed_of_deal(match_seed: int, number: int) -> int:
    """Never a seed that a batch draws for itself."""
    return derive_seed(match_seed, number) % DRAWN_SEED_BIT


@kernel
def start_next_deal(state: State, seed: int) -> None:
    """After a finished deal that has not ended the match."""
    levels, dealer = _new_levels(), state.result.next_dealer
    copy_into(levels, state.result.levels)
    start_seeded_deal(state, seed, levels[dealer], dealer)
    copy_into(state.table.levels, levels)
