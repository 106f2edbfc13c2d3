"""What a model has learned in each phase: its strength when the heuristic takes that phase over."""

import argparse
import functools
import os

import agents
from agents.arena import compare, interval_text
from shengji_env import BatchAgent, block, cli
from shengji_env.arrays import Actions, Masks, Observations, Seeds
from shengji_env.game.notation import PHASE_NAMES


class HandsOver(BatchAgent):
    def __init__(self, model: str, phase: str) -> None:
        super().__init__()
        self.model, self.heuristic = agents.load(model), agents.load("heuristic")
        self.phase = PHASE_NAMES.index(phase)

    def act_seeded(self, observations: Observations, masks: Masks, seeds: Seeds) -> Actions:
        actions = self.model.act_batch(observations, masks)
        rows = block(observations, "phase")[:, self.phase] > 0
        actions[rows] = self.heuristic.act_batch(observations[rows], masks[rows])
        return actions


def main() -> None:
    os.environ["OMP_NUM_THREADS"] = "1"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="pretrained")
    parser.add_argument("--deals", type=cli.at_least(2), default=4000, help="default: 4000")
    parser.add_argument("--seed", type=cli.at_least(0), default=2, help="default: 2")
    options = parser.parse_args()
    for phase in ("over", *PHASE_NAMES[:-1]):  # nobody moves in "over", so that is the model alone
        player = functools.partial(HandsOver, options.model, phase)
        report = compare(
            player, "heuristic", options.deals, options.seed, workers=cli.usable_cores()
        )
        print(f"{'none' if phase == 'over' else phase:<5} {interval_text(report)}", flush=True)


if __name__ == "__main__":
    cli.run(main)
