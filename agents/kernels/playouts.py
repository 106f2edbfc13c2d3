"""Playing sampled deals to their end, with the heuristic in every seat."""

from shengji_env.engine.cards import pick_for
from shengji_env.engine.compiling import entry
from shengji_env.engine.constants import OVER
from shengji_env.engine.memory import GivenInts, copy_into
from shengji_env.engine.moves import apply_pick, legal_picks
from shengji_env.engine.state import States, new_picks

from .choosing import best_pick, new_scores
from .heuristic import heuristic_scores


@entry
def play_out(samples: States, actions: GivenInts, results: States) -> None:
    """`results[a × len(samples) + s]` is the end of sample s after action a."""
    picks, scores = new_picks(), new_scores()
    for index in range(len(results)):
        state = results[index]
        copy_into(state, samples[index % len(samples)])
        table = state.table
        apply_pick(state, pick_for(table, actions[index // len(samples)]))
        while table.phase != OVER:
            own = state.seats[state.seat]
            legal = legal_picks(table, own, picks)
            if legal > 1:
                heuristic_scores(table, own, picks, legal, scores)
            apply_pick(state, best_pick(picks, legal, scores))
