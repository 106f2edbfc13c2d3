"""PSRO: each new player is trained as a best response to a Nash mixture of those before it."""

import argparse

import numpy as np
from scipy.optimize import linprog

import agents
import train

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--rounds", type=int, default=3, help="default: 3")
parser.add_argument("--updates", type=int, default=40, help="of each response (default: 40)")
parser.add_argument("--deals", type=int, default=256, help="an update, and a payoff (default: 256)")
options = parser.parse_args()

players, mixture = ["heuristic"], np.ones(1)
for number in range(options.rounds):
    response = train.run(
        run_dir=f"runs/psro/{number}",
        opponents=players,
        opponent_weights=mixture,
        learner_seats=1,
        seed=number,  # or an unchanged mixture would give the same response again
        updates=options.updates,
        deals=options.deals,
        final_deals=options.deals,
        workers=1,
    )
    players.append(response["model"])
    payoffs = np.array(agents.arena.round_robin(players, options.deals)["payoffs"])
    # The mixture that holds the best lone seat lowest: a zero-sum game, as a linear program.
    ones = np.ones(len(players))
    weights = linprog(-ones, payoffs - payoffs.min() + 1, ones).x
    mixture = weights / weights.sum()
    print(f"round {number}: payoffs {payoffs.round(2).tolist()}, mixture {mixture.round(2)}")
