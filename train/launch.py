"""Starting a run: its folder, its first checkpoint and its processes."""

import contextlib
import multiprocessing
import os
import socket
import tempfile
from pathlib import Path
from typing import Any

from agents import plugins
from shengji_env.cli import become_worker, usable_cores

from . import run_folder
from .config import Config, make_config, read_settings

_MOST_DEFAULT_WORKERS = 8
_FIXED_ON_RESUME = ("seed", "rules", "init", "network", "width", "action_width", "critic_width")


def _loopback() -> str | None:
    return next((name for _, name in socket.if_nameindex() if name in ("lo", "lo0")), None)


def plan_processes(config: Config) -> tuple[int, int]:
    """How many processes to start here, and the threads of each."""
    if "RANK" in os.environ:  # torchrun has started them
        return 1, config.threads or max(
            1, usable_cores() // int(os.environ.get("LOCAL_WORLD_SIZE", 1))
        )
    workers = config.workers
    if not workers:
        # Small networks gain little from threads. But gloo must not listen beyond this machine.
        in_processes = config.device == "cpu" and _loopback()
        workers = (
            min(usable_cores() // (config.threads or 1), _MOST_DEFAULT_WORKERS)
            if in_processes
            else 1
        )
    workers = max(1, workers)
    return workers, config.threads or max(1, usable_cores() // workers)


def resumed_config(saved: dict[str, Any], changes: dict[str, Any]) -> Config:
    before, config = make_config(saved), make_config(saved | changes)
    for name in _FIXED_ON_RESUME:
        old, new = (
            each.house_rules if name == "rules" else getattr(each, name)
            for each in (before, config)
        )
        if old != new:
            raise ValueError(f"{name} cannot change on --resume: start a new run with --init")
    return config


def _start_folder(config: Config, folder: Path | None, stack: contextlib.ExitStack) -> Path:
    """Nothing is written until the settings have proved usable."""
    from .checkpoint import Progress, save_checkpoint
    from .learner import Learner
    from .loop import first_model
    from .ranks import Ranks

    learner = Learner(config, first_model(config), Ranks("cpu", 1))
    folder = run_folder.new_run(folder)
    stack.callback(run_folder.claim(folder).release)
    run_folder.check_unused(folder)
    if factory := learner.model.policy.shape.get("factory"):
        plugins.trust(str(factory))
    save_checkpoint(folder / run_folder.CHECKPOINT, learner, Progress())
    print(f"Training in {folder}")
    return folder


def _join(
    config: Config, folder: Path | None, threads: int, rank: int, size: int, rendezvous: str
) -> None:
    from .loop import train
    from .ranks import Ranks

    with contextlib.closing(Ranks(config.device, threads, rank, size, rendezvous)) as ranks:
        train(config, ranks, folder)


def _help(*arguments: Any) -> None:
    """A local worker. Rank 0 meets the same errors, and reports them."""
    become_worker()
    with contextlib.suppress(ValueError):
        _join(*arguments)


def _resume_folder(folder: Path, settings: dict[str, Any], stack: contextlib.ExitStack) -> Config:
    from .checkpoint import Checkpoint

    stack.callback(run_folder.claim(folder).release)
    checkpoint = Checkpoint(folder / run_folder.CHECKPOINT)
    config = resumed_config(checkpoint.config.model_dump(), settings)
    checkpoint.model()  # so that a damaged one is refused before any worker starts
    print(f"Resuming {folder} after update {checkpoint.progress.update}")
    return config


def _start_helpers(config: Config, workers: int, threads: int, stack: contextlib.ExitStack) -> str:
    """Start ranks 1 and up on this machine, and return where they meet."""
    if loopback := _loopback():
        os.environ["GLOO_SOCKET_IFNAME"] = loopback
    scratch = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
    rendezvous = f"file://{Path(scratch) / 'ranks'}"
    for rank in range(1, workers):
        arguments = (config, None, threads, rank, workers, rendezvous)
        helper = multiprocessing.get_context("spawn").Process(
            target=_help, args=arguments, daemon=True
        )
        helper.start()
        stack.callback(helper.kill)
    return rendezvous


def launch(
    settings: dict[str, Any], folder: Path | None, resume: bool, rendezvous: str = "env://"
) -> None:
    """`settings` are those that the user gave; on resume they are laid over the run's own."""
    config = make_config(settings)
    rank, size = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
    if rank == 0 and resume:
        folder = run_folder.run_to_resume(folder)
    elif rank == 0:
        run_folder.check_unused(folder)
    if resume and folder and (folder / run_folder.CONFIG).exists():
        config = resumed_config(read_settings(folder / run_folder.CONFIG), settings)
    if settings.get("network"):
        plugins.trust(config.network)
    # PyTorch is imported only after this, since on ARM its thread pool ignores later settings.
    os.environ["OMP_NUM_THREADS"] = str(plan_processes(config)[1])
    from .ranks import checked_device

    checked_device(config.device)
    with contextlib.ExitStack() as stack:
        if rank > 0:
            folder = None
        elif resume and folder:
            config = _resume_folder(folder, settings, stack)
        else:
            folder = _start_folder(config, folder, stack)
        workers, threads = plan_processes(config)
        if workers > 1:
            size, rendezvous = workers, _start_helpers(config, workers, threads, stack)
        _join(config, folder, threads, rank, size, rendezvous)
