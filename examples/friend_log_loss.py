"""How well history_transformer.py's head knows the hidden friends, beside the built-in estimate.

python examples/friend_log_loss.py RUN_DIR
"""

import argparse
import json

import numpy as np

import agents
from agents.arena import deal_seed, interval
from shengji_env import BatchEnv, block
from shengji_env.features import SITUATION_FEATURES, action_features

SIDE_CHANCES = [SITUATION_FEATURES.index(f"seat_side.{place}") for place in range(5)]
OPEN_CALLS = SITUATION_FEATURES.index("open_calls")
SUREST = 0.99  # neither estimate is charged as if it were surer than this

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("model")
parser.add_argument("--deals", type=int, default=1000, help="default: 1000")
parser.add_argument("--seed", type=int, default=7, help="of the arena's deals (default: 7)")
parser.add_argument("--rules", default="", help="such as seats=5")
options = parser.parse_args()
if options.deals < 200:
    parser.error("the losses are skewed, so their interval needs 200 deals or more")

model = agents.load(options.model)
batch = BatchEnv(options.deals, rules=options.rules, autoreset=False, history=True)
if batch.rules.teams == "fixed":
    parser.error("with fixed teams there are no hidden friends")
seats = batch.rules.seats
step = batch.reset(deal_seeds=[deal_seed(options.seed, each) for each in range(options.deals)])
guesses = []
while len(live := np.flatnonzero(~step.done)):
    assert step.history is not None
    seen = step.observation[live], step.action_mask[live], step.history[live]
    situation = action_features(*seen[:2]).situation
    chances = np.stack([model.predict(*seen).sigmoid(), situation[:, SIDE_CHANCES]], -1)
    # A guess counts for each other seat whose side is still hidden, while a call is open.
    hidden = (block(seen[0], "dealer_side")[:, 1:] == 0) & (situation[:, [OPEN_CALLS]] > 0)
    hidden[:, seats - 1 :] = False  # a smaller table's missing seats
    rows, places = np.nonzero(hidden)
    guesses.append((live[rows], (step.seat[live[rows]] + 1 + places) % seats, chances[hidden]))
    actions = np.zeros(options.deals, np.int64)  # a finished deal ignores its action
    actions[live] = model.act_batch(*seen)
    step = batch.step(actions)

deals, guessed, chances = map(np.concatenate, zip(*guesses, strict=True))
truth = step.dealer_side[deals, guessed, None]
losses = -np.log(np.where(truth, chances, 1 - chances).clip(1 - SUREST, SUREST))
head, built_in = np.array([losses[deals == deal].mean(0) for deal in np.unique(deals)]).T
gain = interval(built_in - head)
figures = {
    "head": head.mean(),
    "built_in": built_in.mean(),
    "gain_low": gain["low"],
    "gain_high": gain["high"],
}
print(json.dumps({name: x and round(float(x), 4) for name, x in figures.items()}))
