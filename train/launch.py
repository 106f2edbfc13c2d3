"""Starting a run: its folder, its first checkpoint and its processes."""

import contextlib
import multiprocessing
import os
import signal
import socket
import tempfile
from pathlib import Path
from typing import Any

from shengji_env.cli import usable_cores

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
    from agents import plugins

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
    return folder


def _join(
    config: Config, folder: Path | None, threads: int, rank: int, size: int, rendezvous: str
) -> None:
    from .loop import train
    from .ranks import Ranks

    with contextlib.closing(Ranks(config.device, threads, rank, size, rendezvous)) as ranks:
        train(config, ranks, folder)


def _help(*arguments: Any) -> None:
    """A local worker. Rank 0 meets and reports the same errors, or is gone."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with contextlib.suppress(ValueError, ConnectionError):
        _join(*arguments)


def launch(
    settings: dict[str, Any], folder: Path | None, resume: bool, rendezvous: str = "env://"
) -> None:
    """`settings` are those that the user gave; on resume they are laid over the run's own."""
    config = make_config(settings)
    rank, size = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
    if rank == 0 and resume:
        folder = run_folder.run_to_resume(folder)
        if (folder / run_folder.CONFIG).exists():
            config = resumed_config(read_settings(folder / run_folder.CONFIG), settings)
    elif rank == 0:
        run_folder.check_unused(folder)
    workers, threads = plan_processes(config)
    # PyTorch is imported only after this, since on ARM its thread pool ignores later settings.
    os.environ["OMP_NUM_THREADS"] = str(threads)
    from .checkpoint import Checkpoint
    from .ranks import checked_device

    with contextlib.ExitStack() as stack:
        if rank == 0 and resume:
            assert folder
            stack.callback(run_folder.claim(folder).release)
            checkpoint = Checkpoint(folder / run_folder.CHECKPOINT)
            config = resumed_config(checkpoint.config.model_dump(), settings)
            checked_device(config.device)
            if config.network and "network" in settings:
                from agents.plugins import trust

                trust(config.network)
            checkpoint.model(None)
            print(f"Resuming {folder} after update {checkpoint.progress.update}")
        elif rank == 0:
            checked_device(config.device)
            folder = _start_folder(config, folder, stack)
            print(f"Training in {folder}")
        if workers > 1:
            if loopback := _loopback():
                os.environ["GLOO_SOCKET_IFNAME"] = loopback
            size, rendezvous = (
                workers,
                (Path(stack.enter_context(tempfile.TemporaryDirectory())) / "ranks").as_uri(),
            )
            for other in range(1, workers):
                arguments = (config, None, threads, other, size, rendezvous)
                helper = multiprocessing.get_context("spawn").Process(
                    target=_help, args=arguments, daemon=True
                )
                helper.start()
                stack.callback(helper.kill)
        _join(config, folder if rank == 0 else None, threads, rank, size, rendezvous)
