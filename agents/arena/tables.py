"""Reports as text."""

from collections.abc import Callable, Sequence

from tabulate import tabulate

from shengji_env.arrays import JsonObject
from shengji_env.game.notation import NUMBER_WORDS

from .behaviour import STATISTICS
from .partners import CAUTION
from .shards import ROLES, SLIPS

Cells = dict[str, str]  # by the label of the row


def interval_text(figure: JsonObject, style: str = "+.3f") -> str:
    if figure["mean"] is None:
        return "-"
    if figure["low"] is None:
        return f"{figure['mean']:{style}} (no interval)"
    return f"{figure['mean']:{style}} [{figure['low']:{style}}, {figure['high']:{style}}]"


def _counted_text(figure: JsonObject) -> str:
    return f"{interval_text(figure)} n={figure['games']:,}"


def _side_by_side(title: str, report: JsonObject, column: Callable[[JsonObject], Cells]) -> str:
    """Lay out a table with a column for each player."""
    columns = [column(player) for player in report["players"]]
    rows = [[label, *(each[label] for each in columns)] for label in columns[0]]
    names = (player["name"] for player in report["players"])
    return tabulate(rows, [title, *names], disable_numparse=True)


def _strength_cells(player: JsonObject) -> Cells:
    cells = {"mean reward": interval_text(player)}
    for key in filter(player.get, ("win_rate", "match_win_rate")):
        cells[key.replace("_", " ")] = interval_text(player[key], ".1%")
    if "levels_per_deal" in player:
        cells["net levels a deal"] = interval_text(player["levels_per_deal"])
    cells |= {f"as {role}": _counted_text(player["roles"][role]) for role in ROLES}
    return cells | {"ms a move": f"{player['ms_per_move']:.3g}"}


def _behaviour_cells(player: JsonObject) -> Cells:
    return {
        each.label: interval_text(player["stats"][name], ".1%" if each.is_share else ".2f")
        for name, each in STATISTICS.items()
    }


def _partner_cells(player: JsonObject) -> Cells:
    return {
        "teammates of its own kind": _counted_text(player["own_kind"]),
        "teammates all strangers": _counted_text(player["strangers"]),
        "gain from its own kind": interval_text(player["gain"]),
    }


def report_text(report: JsonObject) -> str:
    unit = "matches" if "matches" in report else "deals"
    return (
        f"Line-up: {', '.join(report['lineup'])}\n"
        f"{report[unit]:,} {unit} in {NUMBER_WORDS[report['rotations']]} rotations "
        f"({report['games']:,} games), seed {report['seed']}, "
        f"{report['seconds']:.1f} s; 95% intervals over {unit}\n\n"
        + _side_by_side("", report, _strength_cells)
    )


def slips_text(reports: Sequence[JsonObject]) -> str:
    """Return each player's slips in all the reports, or nothing if nobody slipped."""
    players = [each for report in reports for each in report["players"]]
    lines = []
    for name in dict.fromkeys(each["name"] for each in players):
        own = [each for each in players if each["name"] == name]
        if any(counts := [sum(each[key] for each in own) for key in SLIPS]):
            lines += ["{}: {:,} refusals, {:,} stand-in moves, {:,} overruns".format(name, *counts)]
        lines += [f"  First it {x['first_failure']}" for x in own if x["first_failure"]][:1]
    return "\n".join(lines)


def cross_table_text(names: Sequence[str], reports: Sequence[JsonObject]) -> str:
    cells = {
        tuple(player["name"] for player in report["players"]): interval_text(report)
        for report in reports
    }
    rows = [[one, *(cells.get((one, five), "") for five in names)] for one in names]
    corner = f"one seat, against {NUMBER_WORDS[len(reports[0]['lineup']) - 1]} of"
    if "levels_per_deal" in reports[0]["players"][0]:
        corner = "one team, against a team of"
    return tabulate(rows, [corner, *names], "github", disable_numparse=True)


def stats_text(report: JsonObject) -> str:
    return _side_by_side("behaviour", report, _behaviour_cells)


def ladder_text(ladder: JsonObject) -> str:
    rows = [[each["name"], interval_text(each)] for each in ladder["ratings"]]
    worst = ladder["largest_misfit"]
    return (
        tabulate(rows, ["player", "rating"], "github", disable_numparse=True)
        + f"\n\nA cell should be its row's rating less its column's. That explains {ladder['explained']:.1%} "
        f"of the table,\nand typically misses by {ladder['typical_misfit']:.3f}. It fits worst for "
        f"{worst['one']} against {worst['five']}, by {worst['by']:+.3f}."
    )


def partners_text(pairs: Sequence[JsonObject]) -> str:
    tables = [
        _side_by_side("mean reward with", pair, _partner_cells)
        + f"\nSum of both gains: {interval_text(pair['sum_of_gains'])}"
        for pair in pairs
    ]
    return "\n\n".join([*tables, CAUTION])
