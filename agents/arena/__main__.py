"""Compare players. Each deal is played once for each seat, with the line-up turned each time.

  python -m agents.arena pretrained --against baseline --deals 2000
  python -m agents.arena --lineup heuristic baseline heuristic baseline heuristic baseline
  python -m agents.arena heuristic --against baseline --matches 100 --rules last_level=6
  python -m agents.arena heuristic --against baseline --team --rules classic
  python -m agents.arena --round-robin baseline heuristic pretrained

A player is random, baseline, heuristic, search, pretrained, pretrained+search,
pretrained-classic, pretrained-v1, pretrained-v2, a model file, or your own bot as module:factory.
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

from tqdm import tqdm

from shengji_env import Rules, cli
from shengji_env.arrays import JsonObject
from shengji_env.files import new_file, new_folder, write_atomically

from ..registry import Recipe, resolve
from .contest import Contest, deal_seed
from .games_csv import csv_header, csv_rows
from .ladder import Ladder, check_can_plot, plot
from .partners import compare_partners
from .running import run
from .shards import BotFailure, Games
from .tables import cross_table_text, ladder_text, partners_text, report_text, stats_text


def parse_options() -> argparse.Namespace:
    parser = cli.Parser("agents.arena", __doc__)
    parser.add_argument("candidate", nargs="?", help="the player in one seat")
    parser.add_argument(
        "--against", metavar="OPPONENT", help="the player in the other seats (default: baseline)"
    )
    parser.add_argument(
        "--lineup", nargs="+", metavar="PLAYER", help="a player for each seat, in order"
    )
    parser.add_argument(
        "--round-robin", nargs="+", metavar="PLAYER", help="each against each other"
    )
    parser.add_argument(
        "--team", action="store_true", help="with fixed teams: each player has a whole side"
    )
    length = parser.add_mutually_exclusive_group()
    length.add_argument(
        "--deals", type=cli.at_least(1), default=1000, metavar="N", help="default: 1000"
    )
    length.add_argument("--matches", type=cli.at_least(1), metavar="N", help="play whole matches")
    parser.add_number("--seed", 0, "chooses the deals", lowest=0)
    parser.add_rules()
    parser.add_number("--workers", cli.usable_cores(), "processes")
    parser.add_argument("--stats", action="store_true", help="also report how each player behaves")
    parser.add_argument(
        "--partners", action="store_true", help="also play mixed tables, and report on teammates"
    )
    parser.add_argument(
        "--plot", type=Path, metavar="FILE", help="draw a round robin's ratings in a new file"
    )
    parser.add_argument("--json", action="store_true", help="print the report as JSON")
    parser.add_argument(
        "--games-csv", type=Path, metavar="FILE", help="write a row for each game to a new file"
    )
    parser.add_argument(
        "--save-games", type=Path, metavar="DIR", help="save each game's record in an empty folder"
    )
    options = parser.parse_args()
    if [options.candidate, options.lineup, options.round_robin].count(None) != 2:
        parser.error("give exactly one of a candidate, --lineup and --round-robin")
    if options.team and options.lineup:
        parser.error("--team chooses the line-up: give it a candidate or --round-robin")
    if options.against and not options.candidate:
        parser.error("--against goes with a candidate")
    if options.round_robin and not 2 <= len(set(options.round_robin)) == len(options.round_robin):
        parser.error("--round-robin takes two or more different players")
    if options.plot and not options.round_robin:
        parser.error("--plot goes with --round-robin")
    return options


def read_players(names: list[str], rules: Rules) -> list[Recipe]:
    """Each is read once, before any deal is played or any file made."""
    recipes = {name: resolve(name) for name in dict.fromkeys(names)}
    for name, recipe in recipes.items():
        if recipe.header and (differences := recipe.header.differences(rules)):
            print(f"warning: {name} was trained with {differences}", file=sys.stderr)
    warnings.filterwarnings("ignore", "this model was trained with")
    return [recipes[name] for name in names]


def plan_contests(options: argparse.Namespace) -> list[Contest]:
    deal_seed(options.seed, 0)
    rules, folder = Rules.from_options(options.rules), options.save_games
    contest = functools.partial(
        Contest,
        seed=options.seed,
        rules=rules,
        matches=bool(options.matches),
        stats=options.stats,
        teams=options.team,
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


def keep_failure(failure: BotFailure) -> str:
    folder = "." if os.access(".", os.W_OK) else None
    handle, path = tempfile.mkstemp(".json", "arena-failure-", folder)
    with open(handle, "w", encoding="utf-8") as file:
        file.write(failure.record)
    return path


def pairs_of(contests: list[Contest]) -> list[tuple[Recipe, Recipe]]:
    players = {player.name: player for contest in contests for player in contest.players}
    if len(players) < 2:
        raise ValueError("--partners needs two different players")
    return list(itertools.combinations(players.values(), 2))


def play(options: argparse.Namespace, contests: list[Contest]) -> JsonObject:
    """The report, as --json prints it."""
    count, pairs = options.matches or options.deals, pairs_of(contests) if options.partners else []
    seats = contests[0].rules.seats
    ladder, reports = Ladder(options.round_robin, count) if options.round_robin else None, []
    with contextlib.ExitStack() as stack:
        writer = None
        if options.games_csv:
            file = stack.enter_context(open(options.games_csv, "x", newline="", encoding="utf-8"))
            writer = csv.writer(file)
            writer.writerow(csv_header(seats))
        total = count * (contests[0].rotations * len(contests) + seats * len(pairs))
        unit = "match" if options.matches else "game"
        bar = stack.enter_context(tqdm(total=total, unit=unit, disable=None, leave=False))
        for contest in contests:

            def on_games(games: Games, contest: Contest = contest) -> None:
                if writer:
                    writer.writerows(csv_rows(contest, games))
                if ladder:
                    ladder.add(games)

            if contest.save_games:
                contest.save_games.mkdir(parents=True, exist_ok=True)
            reports.append(run(contest, count, options.workers, on_games, bar.update))
            if ladder:
                ladder.finish_pair(*contest.names)
        setting = count, options.seed, contests[0].rules, contests[0].matches
        partners = [compare_partners(pair, *setting, options.workers, bar.update) for pair in pairs]
    report: JsonObject = (
        {"cross_table": reports, "ladder": ladder.summary()} if ladder else reports[0]
    )
    return report | ({"partners": partners} if partners else {})


def as_text(options: argparse.Namespace, report: JsonObject) -> str:
    if options.round_robin:
        reports = report["cross_table"]
        parts = [cross_table_text(options.round_robin, reports), ladder_text(report["ladder"])]
    else:
        reports, parts = [report], [report_text(report)]
    if options.stats:
        parts += map(stats_text, reports)
    if options.partners:
        parts.append(partners_text(report["partners"]))
    return "\n\n".join(parts)


def main() -> None:
    os.environ["OMP_NUM_THREADS"] = "1"  # before PyTorch loads: the processes share out the cores
    options = parse_options()
    cli.insist_on_interrupts()
    out = cli.reserve_stdout() if options.json else sys.stdout
    if options.plot:
        check_can_plot(options.plot)
    contests = plan_contests(options)
    with contextlib.ExitStack() as outputs:
        if options.save_games:  # first, since the other files may be inside it
            outputs.enter_context(new_folder(options.save_games))
        for path in filter(None, (options.games_csv, options.plot)):
            outputs.enter_context(new_file(path))
        try:
            report = play(options, contests)
        except BotFailure as failure:
            raise ValueError(
                f"{failure}; the record {keep_failure(failure)} replays the case"
            ) from None
        text = json.dumps(report, indent=1) if options.json else as_text(options, report)
        print(text, file=out, flush=True)
        if options.plot:
            write_atomically(options.plot, plot(report["ladder"], options.plot))


if __name__ == "__main__":
    cli.run(main)
