"""A player's mean reward in one seat, at each size of table and in the classic game."""

import argparse
import warnings

from tabulate import tabulate

from agents.arena import compare, interval_text
from shengji_env import Rules, cli

TABLES = {
    f"{seats} seats, {decks} decks": Rules(seats=seats, decks=decks)
    for seats in (6, 5, 4)
    for decks in (4, 3, 2)
} | {"classic": Rules.classic()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("player", nargs="?", default="pretrained")
    parser.add_argument("--against", nargs="+", default=["heuristic", "pretrained-v3"])
    parser.add_argument("--deals", type=cli.at_least(2), default=2000, help="default: 2000")
    parser.add_argument("--seed", type=cli.at_least(0), default=6, help="default: 6")
    options = parser.parse_args()
    warnings.filterwarnings("ignore", "this model was trained with")

    def strength(opponent: str, rules: Rules) -> str:
        contest = options.player, opponent, options.deals, options.seed
        return interval_text(compare(*contest, rules=rules, workers=cli.usable_cores()))

    rows = [
        [name, *(strength(x, rules) for x in options.against)] for name, rules in TABLES.items()
    ]
    print(tabulate(rows, ["table", *options.against], "github"))


if __name__ == "__main__":
    cli.run(main)
