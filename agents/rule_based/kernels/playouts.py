"""The rule-based players moving in states directly, with no observation in between."""

from shengji_env.engine.constants import OVER
from shengji_env.engine.moves import apply_pick, legal_picks
from shengji_env.engine.state import State, States, new_picks
from shengji_env.jit.compiling import entry, kernel
from shengji_env.jit.memory import GivenInts

from .choosing import choose_pick


@kernel
def _play_until(state: State, seat: int, as_baseline: bool) -> None:
    """Until the deal ends, or `seat` has a choice."""
    table, picks = state.table, new_picks()
    while table.phase != OVER:
        own = state.seats[state.seat]
        legal = legal_picks(table, own, picks)
        if legal > 1 and state.seat == seat:
            return
        apply_pick(state, choose_pick(table, own, picks, legal, as_baseline))


@entry
def play_until(states: States, seats: GivenInts, as_baseline: bool) -> None:
    for index in range(len(states)):
        _play_until(states[index], seats[index], as_baseline)
