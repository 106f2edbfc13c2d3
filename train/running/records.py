"""A run as data: `metrics.csv` and `result.json`."""

import csv
import io
import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal

import pydantic

from agents.names import shared_names
from shengji_env.arrays import JsonObject
from shengji_env.files import first_problem, read_text, write_atomically

from ..config import PLAYERS

METRICS, RESULT = "metrics.csv", "result.json"
_LARGEST = 2**27  # a result's stages come from the checkpoint's header, which holds less

Row = dict[str, float]  # one update's figures, by column
OnUpdate = Callable[[Row], object]


class Stage(pydantic.BaseModel):
    """Some updates in a row that were all made alike. The totals are those at its end."""

    model_config = pydantic.ConfigDict(strict=True)

    settings: JsonObject
    config_version: int = 1
    updates: int
    deals: int
    seconds: float
    # These are unknown for a stage from before they were recorded.
    processes: int | None = None
    sha256: dict[str, str] = {}  # of the files of the models and the code that the settings name
    tuning: JsonObject = {}
    package_version: str | None = None
    commit: str | None = None


class RunResult(pydantic.BaseModel):
    format: Literal["shengji-result"] = "shengji-result"
    version: Literal[1, 2] = 2
    package_version: str
    commit: str | None = None
    finished: bool
    settings: JsonObject
    stages: list[Stage] = []
    processes: int
    updates: int
    deals: int
    seconds: float
    core_seconds: float
    model_sha256: str
    final: dict[str, JsonObject]  # by judge; empty until the run is finished


def write_result(folder: Path, result: RunResult) -> None:
    text = json.dumps(_without_folders(result), indent=1) + "\n"
    write_atomically(folder / RESULT, text.encode())


def _without_folders(result: RunResult) -> JsonObject:
    """Return the result for sharing. Its judges are named as in `metrics.csv`."""
    fields = result.model_dump()
    settings = [each["settings"] for each in (fields, *fields["stages"])]
    named = [(each, key, each[key]) for each in settings for key in PLAYERS if each.get(key)]
    names = [name for *_, x in named for name in (x if isinstance(x, list) else [x])]
    hashed = (name for stage in result.stages for name in stage.sha256)
    labels = shared_names([*result.final, *names, *hashed]) | shared_names(result.final)
    for each, key, value in named:
        each[key] = [labels[x] for x in value] if isinstance(value, list) else labels[value]
    for owner, key in [(fields, "final"), *((stage, "sha256") for stage in fields["stages"])]:
        owner[key] = {labels[name]: value for name, value in owner[key].items()}
    return fields


def read_result(folder: Path) -> RunResult:
    path = folder / RESULT
    try:
        return RunResult.model_validate_json(read_text(path, _LARGEST))
    except pydantic.ValidationError as error:
        raise ValueError(
            f"{path} is not a run's result ({first_problem(error)}): if it is newer, upgrade shengji-env"
        ) from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def write_metrics(folder: Path, rows: Iterable[Row]) -> None:
    """A figure that an update lacks is an empty cell."""
    rows, text = list(rows), io.StringIO()
    columns = dict.fromkeys(name for row in rows for name in row)
    writer = csv.DictWriter(text, list(columns), lineterminator="\n")
    writer.writeheader()
    for row in rows:
        writer.writerow({name: f"{x:.7g}" if x % 1 else int(x) for name, x in row.items()})
    write_atomically(folder / METRICS, text.getvalue().encode())


def read_metrics(folder: Path) -> list[Row]:
    path = folder / METRICS
    try:
        lines = csv.DictReader(io.StringIO(read_text(path, _LARGEST), newline=""))
        cells = ({name: float(cell) for name, cell in line.items() if cell} for line in lines)
        rows = [row for row in cells if row]
        if not all("update" in row and "deals" in row for row in rows):
            raise ValueError("a row has no update or no deals")
    except (ValueError, TypeError, csv.Error) as error:
        raise ValueError(f"{path} is not as the trainer wrote it ({error}): move it away") from None
    return rows
