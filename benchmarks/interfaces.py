"""Time every job in `jobs.py` on one thread."""

import argparse
import json
import os
import re
import statistics
import sys
import tempfile
import timeit
from collections.abc import Callable

from releases import run
from tabulate import tabulate

_SECONDS, _REPEATS = 0.05, 3


def microseconds(timed: Callable[[], object], items: int) -> float:
    timed()  # it may have to compile, or fill a cache
    once = timeit.timeit(timed, number=1)
    number = max(1, int(_SECONDS / once))
    again = timeit.repeat(timed, number=number, repeat=_REPEATS if once < 0.3 else 0)
    return 1e6 * min([once, *(each / number for each in again)]) / items


def measure(only: str, is_earlier: bool) -> dict[str, dict[str, float]]:
    """By table and job. A job that an earlier release lacks is left out."""
    import jobs

    from shengji_env import Rules

    tables = {"six": Rules()} | ({} if is_earlier else {"classic": Rules.classic()})
    found: dict[str, dict[str, float]] = {table: {} for table in ("six", "classic")}
    for job in (each for each in jobs.JOBS if re.search(only, each.name)):
        for size in job.sizes:
            name = f"{job.name}|{size}"
            for table, rules in tables.items():
                try:
                    found[table][name] = microseconds(*job.prepare(rules, size))
                except (AttributeError, ImportError, TypeError):
                    if not is_earlier:
                        raise
    return found


def medians(rounds: list[dict[str, dict[str, float]]], table: str) -> dict[str, float]:
    return {
        name: statistics.median(each[table][name] for each in rounds) for name in rounds[0][table]
    }


def rounded(value: float | None) -> str:
    return "" if value is None else f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


def report(now: list[dict[str, dict[str, float]]], before: dict[str, float] | None) -> str:
    """A row for each job, with a figure for each of its sizes."""
    six, classic = (medians(now, table) for table in ("six", "classic"))
    columns = {"six seats, µs": six, "classic, µs": classic}
    if before:
        columns["gain"] = {name: before[name] / six[name] for name in six.keys() & before.keys()}
    by_job: dict[str, list[str]] = {}
    for name in six:
        by_job.setdefault(name.partition("|")[0], []).append(name)
    rows = [
        [
            job,
            "; ".join(f"{int(name.partition('|')[2]):,}" for name in names) * (len(names) > 1),
            *("; ".join(rounded(each.get(name)) for name in names) for each in columns.values()),
        ]
        for job, names in by_job.items()
    ]
    return tabulate(rows, ["job", "sizes", *columns], "github", disable_numparse=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--before", metavar="PYTHON", help="the interpreter of another release")
    parser.add_argument("--rounds", type=int, default=1, help="of each release (default: 1)")
    parser.add_argument(
        "--only", default="", metavar="PATTERN", help="the jobs whose names have it"
    )
    options = parser.parse_args()
    pythons = [sys.executable, *([os.path.abspath(options.before)] if options.before else [])]
    code = "import interfaces, json; print(json.dumps(interfaces.measure({!r}, {})))"
    with tempfile.TemporaryDirectory() as folder:
        rounds = [
            [
                json.loads(run(python, folder, "-c", code.format(options.only, is_earlier)))
                for is_earlier, python in enumerate(pythons)
            ]
            for _ in range(options.rounds)
        ]
    now, *before = map(list, zip(*rounds, strict=True))
    print(report(now, medians(before[0], "six") if before else None))


if __name__ == "__main__":
    main()
