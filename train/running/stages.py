"""What made a run: the settings, files and code of each stretch of its updates."""

import inspect
import os
import re
from pathlib import Path

from agents import plugins
from agents.names import ELSE, PROGRAM, code_in, is_program, model_file
from shengji_env.files import hash_of
from shengji_env.provenance import provenance

from .. import tuning
from ..config import CONFIG_VERSION, SNAPSHOTS, Config
from .checkpoint import Progress
from .records import Stage

_TOTALS = {"updates", "deals", "seconds"}


def files_behind(name: str) -> dict[str, Path]:
    """Return the files that a player or a factory is read from, by name."""
    first, *others = name.split(ELSE)
    models = {key: model_file(part) for key, part in [(name, first), *((x, x) for x in others)]}
    files = {key: found[0] for key, found in models.items() if found}
    for code in code_in(name):
        if is_program(code):  # the words of its command that are files
            words = map("".join, re.findall(r""""(.+?)"|'(.+?)'|(\S+)""", code[len(PROGRAM) :]))
            files |= {word: Path(word) for word in words if os.path.isfile(word)}
            continue
        path = getattr(inspect.getmodule(plugins.find(code)), "__file__", "")
        # A script's own text also holds its sweep's seeds.
        if path and Path(path).is_file() and not plugins.is_in_main(code):
            files[code] = Path(path)
    return files


def names_to_come(config: Config, updates_done: int) -> dict[str, list[str]]:
    """Return the players and the code that a run still needs, by setting. `init` may be gone."""
    named = {"opponents": [each for each in config.opponents if each != SNAPSHOTS]}
    named |= {"eval_against": config.eval_against, "stand_in": [config.stand_in]}
    named |= {"teacher": [config.imitated] if updates_done < config.warm_start else []}
    for setting in ("network", "critic", "reward", "objective", "starts"):
        named[setting] = [*filter(plugins.is_factory_name, [getattr(config, setting)])]
    return named


def coming_stage(config: Config, processes: int, progress: Progress) -> Stage:
    """Describe how the next updates will be made, and note the hashes of their files."""
    names = (name for each in names_to_come(config, progress.update).values() for name in each)
    hashes = {key: hash_of(path) for name in names for key, path in files_behind(name).items()}
    named = {config.init, config.teacher, *config.code}
    progress.sha256 = {name: x for name, x in progress.sha256.items() if name in named} | hashes
    return Stage(
        settings=config.in_effect(),
        config_version=CONFIG_VERSION,
        updates=0,
        deals=0,
        seconds=0.0,
        processes=processes,
        sha256=progress.sha256,
        tuning=tuning.recorded(),
        **provenance(),
    )


def note_update(stage: Stage, progress: Progress) -> None:
    """Add the latest update to the last stage, or to a new one if it was made in another way."""
    stages, made = progress.stages, stage.model_dump(exclude=_TOTALS)
    if stages and stages[-1].model_dump(exclude=_TOTALS) == made:
        stages.pop()
    totals = {"updates": progress.update, "deals": progress.deals, "seconds": progress.seconds}
    stages.append(stage.model_copy(update=totals))
