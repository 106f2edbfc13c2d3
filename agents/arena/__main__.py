"""Compare players. Each deal is played six times, with the line-up turned one seat each time.

  python -m agents.arena pretrained --against baseline --deals 2000
  python -m agents.arena --lineup heuristic baseline heuristic baseline heuristic baseline
  python -m agents.arena heuristic --against baseline --matches 100 --rules last_level=6
  python -m agents.arena --round-robin baseline heuristic pretrained

A player is random, baseline, heuristic, search, pretrained, pretrained+search, a model file,
or your own bot as module:factory.
"""

import argparse
import contextlib
import csv
import functools
import itertools
import json
import os
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
from tqdm import tqdm

from shengji_env import SEATS, Rules, cli

from ..registry import Recipe, resolve
from .contest import Contest, deal_seed
from .heats import REWARD_UNIT, ROLES, BotFailure, Games
from .running import run
from .tables import cross_table_text, report_text


def parse_options() -> argparse.Namespace:
    parser = cli.Parser("agents.arena", __doc__)
    parser.add_argument("candidate", nargs="?", help="the player in one seat")
    parser.add_argument(
        "--against", metavar="OPPONENT", help="the player in the other five (default: baseline)"
    )
    parser.add_argument(
        "--lineup", nargs=SEATS, metavar="PLAYER", help="any six players, in seat order"
    )
    parser.add_argument(
        "--round-robin", nargs="+", metavar="PLAYER", help="each against five of each other"
    )
    length = parser.add_mutually_exclusive_group()
    length.add_argument(
        "--deals", type=cli.at_least(1), default=1000, metavar="N", help="default: 1000"
    )
    length.add_argument("--matches", type=cli.at_least(1), metavar="N", help="play whole matches")
    parser.add_argument(
        "--seed", type=cli.at_least(0), default=0, help="chooses the deals (default: 0)"
    )
    parser.add_rules()
    parser.add_argument(
        "--workers",
        type=cli.at_least(1),
        default=cli.usable_cores(),
        metavar="N",
        help="processes (default: one a core)",
    )
    parser.add_argument("--json", action="store_true", help="print the report as JSON")
    parser.add_argument(
        "--games-csv", type=Path, metavar="FILE", help="write a row for each game to a new file"
    )
    parser.add_argument(
        "--save-games", type=Path, metavar="DIR", help="save each game's record in an empty folder"
    )
    options = parser.parse_args()
    if (
        sum(each is not None for each in (options.candidate, options.lineup, options.round_robin))
        != 1
    ):
        parser.error("give exactly one of a candidate, --lineup and --round-robin")
    if options.against and not options.candidate:
        parser.error("--against goes with a candidate")
    if options.round_robin and not 2 <= len(set(options.round_robin)) == len(options.round_robin):
        parser.error("--round-robin takes two or more different players")
    return options


def read_players(names: list[str], rules: Rules) -> list[Recipe]:
    """Each is read once, before any deal is played or any file made."""
    recipes = {name: resolve(name) for name in dict.fromkeys(names)}
    for name, recipe in recipes.items():
        if recipe.rules and (differences := recipe.rules.differences(rules)):
            print(f"warning: {name} was trained with {differences}", file=sys.stderr)
    warnings.filterwarnings("ignore", "this model was trained with")
    return [recipes[name] for name in names]


def plan_contests(options: argparse.Namespace) -> list[Contest]:
    deal_seed(options.seed, 0)
    rules, folder = Rules.from_options(options.rules), options.save_games
    contest = functools.partial(
        Contest, seed=options.seed, rules=rules, matches=bool(options.matches)
    )
    if options.round_robin:
        pairs = itertools.permutations(read_players(options.round_robin, rules), 2)
        return [
            contest(pair, save_games=folder and folder / f"pair-{number}")
            for number, pair in enumerate(pairs, 1)
        ]
    if options.lineup:
        names = list(dict.fromkeys(options.lineup))
        lineup = [names.index(name) for name in options.lineup]
        return [contest(read_players(names, rules), lineup, save_games=folder)]
    names = [options.candidate, options.against or "baseline"]
    return [contest(read_players(names, rules), save_games=folder)]


CSV_HEADER = [
    *("number", "seed", "rotation", "opponent_points"),
    *(f"{column}_{seat}" for column in ("player", "role", "reward") for seat in range(SEATS)),
]


def csv_rows(contest: Contest, games: Games) -> list[list[object]]:
    # A spreadsheet would run a name that starts like a formula.
    names = ["'" + name if name[0] in "=+-@" else name for name in contest.names]
    return [
        [
            *(
                game.number,
                deal_seed(contest.seed, int(game.number)),
                game.rotation,
                game.opponent_points,
            ),
            *(names[player] for player in game.seating),
            *(ROLES[role] for role in game.roles),
            *np.round(game.rewards / REWARD_UNIT, 6),
        ]
        for game in itertools.starmap(Games, zip(*games, strict=True))
    ]


def keep_failure(failure: BotFailure) -> str:
    folder = "." if os.access(".", os.W_OK) else None
    handle, path = tempfile.mkstemp(".json", "arena-failure-", folder)
    with open(handle, "w", encoding="utf-8") as file:
        file.write(failure.record)
    return path


def main() -> None:
    os.environ["OMP_NUM_THREADS"] = "1"  # before PyTorch loads: the processes share out the cores
    options = parse_options()
    cli.insist_on_interrupts()
    out = cli.reserve_stdout() if options.json else sys.stdout
    contests, count = plan_contests(options), options.matches or options.deals
    if options.save_games and options.save_games.exists() and any(options.save_games.iterdir()):
        raise ValueError(f"{options.save_games} is not empty: choose a new folder for --save-games")
    reports = []
    with contextlib.ExitStack() as stack:
        writer = None
        if options.games_csv:
            writer = csv.writer(
                stack.enter_context(open(options.games_csv, "x", newline="", encoding="utf-8"))
            )
            writer.writerow(CSV_HEADER)
        unit = "match" if options.matches else "game"
        bar = stack.enter_context(
            tqdm(total=SEATS * count * len(contests), unit=unit, disable=None, leave=False)
        )
        for contest in contests:

            def on_games(games: Games, contest: Contest = contest) -> None:
                if writer:
                    writer.writerows(csv_rows(contest, games))

            if contest.save_games:
                contest.save_games.mkdir(parents=True, exist_ok=True)
            try:
                reports.append(run(contest, count, options.workers, on_games, bar.update))
            except BotFailure as failure:
                raise ValueError(
                    f"{failure}; the record {keep_failure(failure)} replays the case"
                ) from None
    if options.json:
        print(
            json.dumps({"cross_table": reports} if options.round_robin else reports[0], indent=1),
            file=out,
            flush=True,
        )
    else:
        print(
            cross_table_text(options.round_robin, reports)
            if options.round_robin
            else report_text(reports[0])
        )


if __name__ == "__main__":
    cli.run(main)
