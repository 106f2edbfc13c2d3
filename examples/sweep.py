"""Two choices of opponents, with three seeds each, for `python -m train.compare runs/sweep`."""

import argparse

import train

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--updates", type=int, default=24, help="of each run (default: 24)")
parser.add_argument("--deals", type=int, default=256, help="in each update (default: 256)")
budget = vars(parser.parse_args())

for opponents in ("heuristic", "snapshots"):
    for seed in range(3):
        result = train.run(
            run_dir=f"runs/sweep/{opponents}-{seed}",
            opponents=opponents,
            seed=seed,
            eval_against="heuristic",
            workers=1,
            **budget,
        )
        print(opponents, seed, result["final"]["heuristic"]["mean"])
