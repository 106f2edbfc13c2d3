"""What made a run: the settings, files and code of each stretch of its updates."""

import hashlib
import inspect
from pathlib import Path

from agents import plugins
from agents.names import code_in
from agents.registry import Recipe
from shengji_env.provenance import provenance

from .. import tuning
from ..config import SNAPSHOTS
from ..loop import Trainer
from .checkpoint import Progress
from .records import Stage

_TOTALS = {"updates", "deals", "seconds"}


def _source_hashes(names: list[str]) -> dict[str, str]:
    """Hash the module of each `module:factory`. A script's own text also holds its sweep's seeds."""
    modules = (inspect.getmodule(plugins.find(name)) for name in names)
    paths = {
        name: getattr(each, "__file__", None) for name, each in zip(names, modules, strict=True)
    }
    return {
        name: hashlib.sha256(Path(path).read_bytes()).hexdigest()
        for name, path in paths.items()
        if path and Path(path).is_file() and not plugins.is_in_main(name)
    }


def coming_stage(trainer: Trainer, progress: Progress, eval_opponents: list[Recipe]) -> Stage:
    """Describe how the next updates will be made. `init` and the teacher may be gone by now."""
    config = trainer.config
    players = [name for name in config.opponents if name != SNAPSHOTS]
    players += [config.teacher] if progress.update < config.warm_start else []
    players += [config.stand_in] if config.left_phases else []
    recipes = [*map(trainer.collector.opponents.recipe, players), *eval_opponents]
    code = [config.network, config.critic, config.reward, config.objective, config.starts]
    code += (name for each in recipes for name in code_in(each.name))
    progress.sha256 |= _source_hashes([*filter(plugins.is_factory_name, code)])
    progress.sha256 |= {each.name: each.sha256 for each in recipes if each.sha256}
    named = {config.init, config.teacher, *config.code, *(each.name for each in recipes)}
    return Stage(
        settings=config.in_effect(),
        updates=0,
        deals=0,
        seconds=0.0,
        processes=trainer.ranks.size,
        sha256={name: digest for name, digest in progress.sha256.items() if name in named},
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
