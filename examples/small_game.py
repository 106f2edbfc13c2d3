"""Check a method against an exact answer: its NashConv on the small game, by OpenSpiel's code.

NashConv is what the seats could gain, in all, if each alone switched to its best reply. It is 0 at
an equilibrium. With more than two players, no method here is sure to get there.
"""

import argparse
import functools
from typing import Any

import pyspiel
from open_spiel.python import policy
from open_spiel.python.algorithms import exploitability, gambit

import agents
import shengji_env.openspiel
import train
from shengji_env import Positions
from shengji_env.openspiel import small_game

GAME = pyspiel.load_game("python_shengji", {"small": True})
OBJECTIVES = {"ppo": "", "mirror_descent": "examples.magnetic_mirror_descent:Objective"}


class ModelPolicy(policy.Policy):
    """A model's sampling policy, as OpenSpiel asks for one."""

    def __init__(self, path: str) -> None:
        super().__init__(GAME, range(GAME.num_players()))
        self._model, self._known = agents.load(path), dict[str, dict[int, float]]()

    def action_probabilities(
        self, state: shengji_env.openspiel.ShengjiState, player_id: int | None = None
    ) -> dict[int, float]:
        if (key := state.information_state_string()) not in self._known:
            chances = self._model.probabilities(Positions.of(filter(None, [state.deal])))[0].astype(
                float
            )
            self._known[key] = {
                each: chances[each] / chances.sum() for each in state.legal_actions()
            }
        return self._known[key]


@functools.cache
def whole_tree() -> pyspiel.Game:
    """OpenSpiel's compiled solvers walk this copy far faster than they can call Python."""
    return pyspiel.load_efg_game(gambit.export_gambit(GAME))


def by_cfr(iterations: int) -> float:
    solver = pyspiel.CFRSolver(whole_tree())
    for _ in range(iterations):
        solver.evaluate_and_update_policy()
    return pyspiel.nash_conv(whole_tree(), solver.average_policy())


def by_training(method: str, **budget: Any) -> float:
    result = train.run(
        rules=small_game.RULES,
        starts="shengji_env.openspiel.small_game:starts",
        objective=OBJECTIVES[method],
        warm_start=0,
        mixed_share=0.0,
        reward="exact",
        forks=0.0,
        deals=2048,
        minibatch=1024,
        learning_rate=2e-3,
        evaluations=0,
        final_deals=0,
        **budget,
    )
    return exploitability.nash_conv(GAME, ModelPolicy(result["model"]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("method", choices=[*OBJECTIVES, "cfr", "uniform"])
    parser.add_argument("--minutes", type=float, default=1.0, help="of training (default: 1)")
    parser.add_argument("--workers", type=int, default=0, help="as for the trainer")
    parser.add_argument("--iterations", type=int, default=1000, help="of CFR (default: 1000)")
    options = parser.parse_args()
    if options.method in OBJECTIVES:
        found = by_training(options.method, minutes=options.minutes, workers=options.workers)
    elif options.method == "cfr":
        found = by_cfr(options.iterations)
    else:
        found = pyspiel.nash_conv(whole_tree(), pyspiel.UniformRandomPolicy(whole_tree()))
    print(f"NashConv of {options.method}: {found:.4f}")
