"""Reports as text."""

from collections.abc import Sequence

from tabulate import tabulate

from shengji_env.arrays import JsonObject

from .behaviour import STATISTICS
from .partners import CAUTION
from .shards import ROLES


def interval_text(figure: JsonObject, style: str = "+.3f") -> str:
    if figure["mean"] is None:
        return "-"
    if figure["low"] is None:
        return f"{figure['mean']:{style}} (no interval)"
    return f"{figure['mean']:{style}} [{figure['low']:{style}}, {figure['high']:{style}}]"


def report_text(report: JsonObject) -> str:
    players, unit = report["players"], "matches" if "matches" in report else "deals"
    rows = [["mean reward", *(interval_text(player) for player in players)]]
    rows.append(["win rate", *(interval_text(player["win_rate"], ".1%") for player in players)])
    if unit == "matches":
        rows.append(
            [
                "match win rate",
                *(interval_text(player["match_win_rate"], ".1%") for player in players),
            ]
        )
    for role in ROLES:
        figures = [player["roles"][role] for player in players]
        rows.append(
            [f"as {role}", *(f"{interval_text(each)} n={each['games']:,}" for each in figures)]
        )
    rows.append(["ms a move", *(f"{player['ms_per_move']:.3g}" for player in players)])
    return (
        f"Line-up: {', '.join(report['lineup'])}\n"
        f"{report[unit]:,} {unit} in six rotations ({report['games']:,} games), seed {report['seed']}, "
        f"{report['seconds']:.1f} s; 95% intervals over {unit}\n\n"
        + tabulate(rows, ["", *(player["name"] for player in players)], disable_numparse=True)
    )


def cross_table_text(names: Sequence[str], reports: Sequence[JsonObject]) -> str:
    cells = {
        tuple(player["name"] for player in report["players"]): interval_text(report)
        for report in reports
    }
    rows = [[one, *(cells.get((one, five), "") for five in names)] for one in names]
    return tabulate(rows, ["one seat, against five of", *names], "github", disable_numparse=True)


def stats_text(report: JsonObject) -> str:
    players = report["players"]
    rows = [
        [
            each.label,
            *(
                interval_text(player["stats"][name], ".1%" if each.is_share else ".2f")
                for player in players
            ),
        ]
        for name, each in STATISTICS.items()
    ]
    return tabulate(
        rows, ["behaviour", *(player["name"] for player in players)], disable_numparse=True
    )


def ladder_text(ladder: JsonObject) -> str:
    rows = [[each["name"], interval_text(each)] for each in ladder["ratings"]]
    worst = ladder["largest_misfit"]
    return (
        tabulate(rows, ["player", "rating"], "github", disable_numparse=True)
        + f"\n\nA cell should be its row's rating less its column's. That explains {ladder['explained']:.1%} "
        f"of the table,\nand typically misses by {ladder['typical_misfit']:.3f}. It fits worst for "
        f"{worst['one']} against five of {worst['five']}, by {worst['by']:+.3f}."
    )


def partners_text(pairs: Sequence[JsonObject]) -> str:
    tables = []
    for pair in pairs:
        players = pair["players"]
        rows = [
            [label, *(f"{interval_text(each[key])} n={each[key]['games']:,}" for each in players)]
            for label, key in (
                ("teammates of its own kind", "own_kind"),
                ("teammates all strangers", "strangers"),
            )
        ]
        rows.append(["gain from its own kind", *(interval_text(each["gain"]) for each in players)])
        table = tabulate(
            rows, ["mean reward with", *(each["name"] for each in players)], disable_numparse=True
        )
        tables.append(f"{table}\nSum of both gains: {interval_text(pair['sum_of_gains'])}")
    return "\n\n".join([*tables, CAUTION])
