"""Compare players. Each deal is played once for each seat, with the line-up turned each time.

  python -m agents.arena pretrained --against baseline --deals 2000
  python -m agents.arena --lineup heuristic baseline heuristic baseline heuristic baseline
  python -m agents.arena heuristic --against baseline --matches 100 --rules last_level=6
  python -m agents.arena heuristic --against baseline --team --rules classic
  python -m agents.arena --lineup pretrained heuristic --against baseline --team --rules classic
  python -m agents.arena --round-robin baseline heuristic pretrained

A player is random, baseline, heuristic, search, pretrained, pretrained+search,
pretrained-classic, pretrained-v1 to pretrained-v3, pretrained-classic-v1, a model file, or your own
bot as module:factory or "exec:COMMAND".
"""

import argparse
import contextlib
import csv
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

from ..names import shared_names
from ..players.programs import MOVE_SECONDS
from ..registry import Recipe, resolve
from .calls import contest_of, pairings, run_pairings
from .contest import MIXED, Contest, deal_seed
from .games_csv import csv_header, csv_rows
from .ladder import check_can_plot, plot
from .partners import compare_partners
from .running import run
from .shards import BotFailure, Games
from .tables import (
    cross_table_text,
    ladder_text,
    partners_text,
    report_text,
    slips_text,
    stats_text,
)


def parse_options() -> argparse.Namespace:
    parser = cli.Parser("agents.arena", __doc__)
    parser.add_argument("candidate", nargs="?", help="the player in one seat")
    parser.add_argument(
        "--against", metavar="OPPONENT", help="the player in the other seats (default: baseline)"
    )
    parser.add_argument(
        "--lineup",
        nargs="+",
        metavar="PLAYER",
        help="one for each seat, in order; or a team's partners",
    )
    parser.add_argument(
        "--round-robin", nargs="+", metavar="PLAYER", help="each against each other"
    )
    parser.add_argument(
        "--team", action="store_true", help="with fixed teams: one team against the other"
    )
    length = parser.add_mutually_exclusive_group()
    length.add_argument(
        "--deals", type=cli.at_least(1), default=1000, metavar="N", help="default: 1000"
    )
    length.add_argument("--matches", type=cli.at_least(1), metavar="N", help="play whole matches")
    parser.add_number("--seed", 0, "chooses the deals", lowest=0)
    parser.add_rules()
    parser.add_number("--workers", cli.usable_cores(), "processes")
    parser.add_argument(
        "--stand-in", action="store_true", help="when a player fails, random makes that move"
    )
    parser.add_argument(
        "--move-seconds",
        type=float,
        default=MOVE_SECONDS,
        metavar="X",
        help=f"a program's time for a move (default: {MOVE_SECONDS:g})",
    )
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
    if options.against and (options.round_robin or (options.lineup and not options.team)):
        parser.error("--against goes with a candidate, or with the partners of a --team")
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


def plan_contests(options: argparse.Namespace) -> tuple[list[Contest], list[Contest]]:
    """Return the contests to report, and the mixed ones of --partners."""
    deal_seed(options.seed, 0)
    rules, matches = Rules.from_options(options.rules), bool(options.matches)
    shared = {key: getattr(options, key) for key in ("seed", "stand_in", "move_seconds")}
    terms = shared | {key: getattr(options, key) for key in ("stats", "team", "save_games")}
    names = options.round_robin or options.lineup or [options.candidate]
    if options.round_robin:
        contests = pairings(read_players(names, rules), matches, rules=rules, **terms)
        for number, contest in enumerate(contests if options.save_games else (), 1):
            contest.save_games = options.save_games / f"pair-{number}"
    elif options.candidate or options.against or (options.team and len(names) < rules.seats):
        *ours, against = read_players([*names, options.against or "baseline"], rules)
        contests = [contest_of(ours, against, matches, rules=rules, **terms)]
    else:
        contests = [contest_of(read_players(names, rules), None, matches, rules=rules, **terms)]
    players = {player.name: player for contest in contests for player in contest.players}
    if options.partners and len(players) < 2:
        raise ValueError("--partners needs two different players")
    pairs = itertools.combinations(players.values(), 2) if options.partners else ()
    return contests, [Contest(x, MIXED, rules=rules, matches=matches, **shared) for x in pairs]


def keep_failure(failure: BotFailure) -> str:
    folder = "." if os.access(".", os.W_OK) else None
    handle, path = tempfile.mkstemp(".json", "arena-failure-", folder)
    with open(handle, "w", encoding="utf-8") as file:
        file.write(failure.record)
    return path


def play(options: argparse.Namespace, contests: list[Contest], mixed: list[Contest]) -> JsonObject:
    """Return the report, as --json prints it."""
    count = options.matches or options.deals
    labels = shared_names(name for contest in contests for name in contest.names)
    with contextlib.ExitStack() as stack:
        writer = None
        if options.games_csv:
            file = stack.enter_context(open(options.games_csv, "x", newline="", encoding="utf-8"))
            writer = csv.writer(file)
            writer.writerow(csv_header(contests[0].rules.seats))
        total = count * sum(contest.rotations for contest in contests + mixed)
        unit = "match" if options.matches else "game"
        bar = stack.enter_context(tqdm(total=total, unit=unit, disable=None, leave=False))

        def on_games(contest: Contest, games: Games) -> None:
            if writer:
                writer.writerows(csv_rows(contest, games, labels, options.games_csv))

        if options.round_robin:
            report = run_pairings(contests, count, options.workers, on_games, bar.update)
        else:
            report = run(contests[0], count, options.workers, on_games, bar.update)
        try:
            partners = [compare_partners(x, count, options.workers, bar.update) for x in mixed]
        except BotFailure as failure:
            failure.report = report
            raise
    return report | ({"partners": partners} if partners else {})


def as_text(report: JsonObject) -> str:
    reports = report.get("cross_table", [report])
    parts = [
        cross_table_text(report["names"], reports) if "names" in report else report_text(report),
        ladder_text(report["ladder"]) if "ladder" in report else "",
        slips_text(reports),
        *(stats_text(each) for each in reports if "stats" in each["players"][0]),
        partners_text(report["partners"]) if "partners" in report else "",
    ]
    return "\n\n".join(filter(None, parts))


def main() -> None:
    os.environ["OMP_NUM_THREADS"] = "1"  # before PyTorch loads: the processes share out the cores
    options = parse_options()
    cli.insist_on_interrupts()
    out = cli.reserve_stdout() if options.json else sys.stdout
    if options.plot:
        check_can_plot(options.plot)
    contests, mixed = plan_contests(options)

    def show(report: JsonObject) -> None:
        text = json.dumps(report, indent=1) if options.json else as_text(report)
        print(text, file=out, flush=True)

    with contextlib.ExitStack() as outputs:
        if options.save_games:  # first, since the other files may be inside it
            outputs.enter_context(new_folder(options.save_games))
        for path in filter(None, (options.games_csv, options.plot)):
            outputs.enter_context(new_file(path))
        try:
            show(report := play(options, contests, mixed))
        except BotFailure as failure:
            if failure.report:
                show(failure.report)
            raise ValueError(
                f"{str(failure).rstrip('.')}. The contest stopped at number {failure.number}, which "
                f"{keep_failure(failure)} replays; --stand-in plays on after a move that fails"
            ) from None
        if options.plot:
            write_atomically(options.plot, plot(report, options.plot))


if __name__ == "__main__":
    cli.run(main)
