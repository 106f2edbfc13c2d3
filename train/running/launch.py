"""Starting a run: its settings, its folder, its first checkpoint and its processes.

PyTorch is imported late, once its threads are known, since on ARM its pool ignores later settings.
"""

import contextlib
import tomllib
from collections.abc import Iterator, Sequence
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import TYPE_CHECKING

from agents import plugins
from agents.names import code_in, is_program
from agents.players.programs import end_programs
from shengji_env.arrays import JsonObject
from shengji_env.cli import become_worker
from shengji_env.files import PathLike, write_atomically

from ..config import Config, Settings
from ..settings import (
    as_toml,
    check_flags,
    each_checked,
    find_config,
    layered,
    make_config,
    read_settings,
)
from . import run_folder
from .console import resume_command, say
from .processes import environment, given_place, local_ranks, local_workers, threads_each
from .records import OnUpdate

if TYPE_CHECKING:
    from ..optimizing.ranks import Ranks

TORCHRUN = "env://"


def _check_programs_were_named(config: Config, flags: Settings, updates_done: int) -> None:
    """Refuse a program that only a config or a checkpoint names: no file starts one by itself."""
    from .stages import names_to_come

    for setting, names in names_to_come(config, updates_done).items():
        for program in (x for name in names for x in code_in(name) if is_program(x)):
            if setting not in flags:
                raise ValueError(
                    f"this run would start the program {program!r:.200}: if you trust it, "
                    f"name it yourself, with --{setting.replace('_', '-')}"
                )


@contextlib.contextmanager
def _trying_alone(config: Config) -> Iterator["Ranks"]:
    """Rank 0 meets any mistake by itself, before other ranks wait for it."""
    from ..optimizing.ranks import Ranks
    from .evaluation import Evaluation

    if (size := place.size if (place := given_place()) else local_ranks(config)) > config.deals:
        raise ValueError(f"{size} processes cannot share {config.deals} deals: raise deals")
    Evaluation(config)
    with Ranks().computing_on(config.device, threads_each(config)) as alone:
        yield alone


def _begin(
    config: Config, flags: Settings, folder: Path | None, stack: contextlib.ExitStack
) -> tuple[Config, Path]:
    """Nothing is written until the settings have proved usable."""
    from ..loop import Trainer
    from .checkpoint import Progress, save_checkpoint
    from .dry_run import dry_run
    from .starting import first_model

    _check_programs_were_named(config, flags, 0)
    with _trying_alone(config) as alone:
        config, model, sha256 = first_model(config, alone.device)
        check_flags(config, flags)
        dry_run(config, model, alone.device, 0)
        trainer = Trainer(config, model, alone)
    folder = run_folder.new_run(folder)
    stack.enter_context(run_folder.claim(folder))
    run_folder.take_over(folder)
    save_checkpoint(folder / run_folder.CHECKPOINT, trainer, Progress(sha256=sha256))
    say(f"Training in {folder}")
    if config.warm_start:
        say(f"It imitates {config.imitated} through update {config.warm_start} (see --warm-start)")
    return config, folder


def _resume(file: Settings, flags: Settings, folder: Path, stack: contextlib.ExitStack) -> Config:
    from .checkpoint import Checkpoint
    from .dry_run import dry_run
    from .resuming import resumed_config

    stack.enter_context(run_folder.claim(folder))
    checkpoint = Checkpoint(folder / run_folder.CHECKPOINT)
    config = resumed_config(folder, checkpoint, file, flags)
    check_flags(config, flags)
    _check_programs_were_named(config, flags, checkpoint.progress.update)
    with _trying_alone(config) as alone:
        model = checkpoint.trainer(config, alone).model  # a damaged one is refused here
        dry_run(config, model, alone.device, checkpoint.progress.update)
    say(f"Resuming {folder} after update {checkpoint.progress.update}")
    for note in checkpoint.notes:
        say(f"note: {note}")
    return config


def _record(config: Config, folder: Path) -> None:
    """A config.toml that is true already keeps the user's comments."""
    path = folder / run_folder.CONFIG
    text = as_toml(config)
    if not path.exists() or tomllib.loads(path.read_text("utf-8-sig")) != tomllib.loads(text):
        write_atomically(path, text.encode())
    for name in config.code:
        plugins.trust(name)


def _lead(
    config: Config, folder: Path, url: str, stack: contextlib.ExitStack, on_update: OnUpdate | None
) -> JsonObject | None:
    from ..optimizing.ranks import RankLost
    from .rank import train
    from .rendezvous import meet

    place = given_place()
    size = place.size if place else local_ranks(config)
    workers: Sequence[BaseProcess] = ()
    if size > 1 and not place:
        url, workers = stack.enter_context(local_workers(size, _work))
    try:
        with meet(url, 0, size, workers) as ranks:
            return train(ranks, config, folder, on_update)
    except RankLost as error:
        advice = "start all ranks again with --resume" if place else resume_command(folder)
        raise ValueError(f"{error}. The last checkpoint is intact. To go on: {advice}") from error


def _follow(url: str, rank: int, size: int) -> None:
    """A rank other than 0 takes its settings from rank 0, and writes nothing."""
    from ..optimizing.ranks import RankLost
    from .rank import train
    from .rendezvous import meet

    try:
        with meet(url, rank, size) as ranks:
            train(ranks)
    except RankLost as error:
        raise ValueError(f"{error}. To go on: start all ranks again with --resume") from error


def _work(url: str, rank: int, size: int) -> None:
    become_worker()
    with contextlib.suppress(ValueError):  # rank 0 reports it
        _follow(url, rank, size)


def launch(
    flags: Settings,
    folder: Path | None,
    resume: bool,
    config_file: PathLike | None = None,
    url: str = TORCHRUN,
    on_update: OnUpdate | None = None,
) -> JsonObject | None:
    """Train, with the flags over the file, and those over a resumed run's own. Rank 0 gets the result."""
    place = given_place()
    if place and flags.get("workers", 0) not in (0, 1, place.local_size, place.size):
        raise ValueError(f"workers is {flags['workers']}, but WORLD_SIZE is {place.size}")
    if not place and url != TORCHRUN:
        raise ValueError("--rendezvous is for ranks that you start: set RANK and WORLD_SIZE")
    leads = not place or place.rank == 0
    resumed = run_folder.run_to_resume(folder) if leads and resume else None
    file, notes = read_settings(find_config(config_file)) if config_file else ({}, [])
    for note in notes if leads else ():
        say(f"note: in {config_file}, {note}")
    has_own = resumed and (own := resumed / run_folder.CONFIG).exists()
    settings = layered(read_settings(own)[0] if has_own else {}, file, flags)
    if leads and not resume:
        make_config(settings)
        run_folder.check_unused(folder)
    with contextlib.ExitStack() as stack:
        stack.callback(end_programs)
        threads = threads_each(each_checked(settings))
        stack.enter_context(environment("OMP_NUM_THREADS", str(threads)))
        if place and not leads:
            _follow(url, place.rank, place.size)
            return None
        if resumed:
            config, folder = _resume(file, flags, resumed, stack), resumed
        else:
            config, folder = _begin(make_config(settings), flags, folder, stack)
        if place:
            config = config.model_copy(update={"workers": 0})
        _record(config, folder)
        return _lead(config, folder, url, stack, on_update)
