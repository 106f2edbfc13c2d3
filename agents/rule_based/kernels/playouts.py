"""The rule-based players moving in states directly, with no observation in between."""

from shengji_env.engine.cards import pick_for
from shengji_env.engine.constants import NOBODY, OVER
from shengji_env.engine.moves import apply_pick, legal_picks
from shengji_env.engine.state import State, States, new_picks
from shengji_env.jit.compiling import entry, kernel
from shengji_env.jit.memory import GivenInts, copy_into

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
def play_until(states: States, rows: GivenInts, seats: GivenInts, as_baseline: bool) -> None:
    for index in range(len(rows)):
        _play_until(states[rows[index]], seats[index], as_baseline)


@entry
def play_out(samples: States, actions: GivenInts, results: States) -> None:
    """`results[a × len(samples) + s]` is the heuristic's end of sample s after action a."""
    for index in range(len(results)):
        state = results[index]
        copy_into(state, samples[index % len(samples)])
        apply_pick(state, pick_for(state.table, actions[index // len(samples)]))
        _play_until(state, NOBODY, False)
