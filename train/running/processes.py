"""How many processes a run has, and starting those on this machine."""

import contextlib
import multiprocessing
import os
import socket
import sys
import tempfile
import types
from collections.abc import Callable, Iterator
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import NamedTuple

from agents import plugins
from shengji_env.cli import usable_cores

from ..config import Config

# Each process repeats the optimizer's step, so beyond about eight, threads make more of the cores.
_WORKERS_FOR_MANY_CORES = (8, 7, 9, 6, 10, 11, 12)  # the first that leaves the fewest idle
_TASK_COUNTS = ("SLURM_STEP_NUM_TASKS", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE")


class Place(NamedTuple):
    """Among ranks that something else has started, such as torchrun."""

    rank: int
    size: int
    local_size: int  # on this machine


def given_place() -> Place | None:
    if "RANK" not in os.environ:
        return None
    texts = [os.environ["RANK"], os.environ.get("WORLD_SIZE", "1")]
    texts.append(os.environ.get("LOCAL_WORLD_SIZE", "1"))
    if not all(map(str.isdecimal, texts)) or int(texts[0]) >= int(texts[1]) or not int(texts[2]):
        raise ValueError("RANK and WORLD_SIZE must be whole numbers, with RANK the smaller")
    return Place(*map(int, texts))


def check_not_one_of_many() -> None:
    """Refuse to be one of several tasks of `srun` or `mpirun`, which would be unrelated runs."""
    for name in () if given_place() else _TASK_COUNTS:
        if os.environ.get(name, "1") != "1":
            raise ValueError(
                f"{name} is {os.environ[name]}, so each task would make a run of its own. To join "
                "them, start one task on each machine, with: torchrun --nnodes MACHINES "
                "--nproc-per-node 8 --rdzv-backend c10d --rdzv-endpoint FIRST_MACHINE:29500 "
                f"-m train.selfplay. For separate runs, unset {name}"
            )


def _loopback() -> str | None:
    return next((name for _, name in socket.if_nameindex() if name in ("lo", "lo0")), None)


def local_ranks(config: Config) -> int:
    """The processes on this machine."""
    if place := given_place():
        return place.local_size
    if in_main := [*filter(plugins.is_in_main, config.code)]:
        if config.workers > 1:
            raise ValueError(f"workers cannot import {in_main[0]}: move it to a module of its own")
        return 1
    if config.workers:
        return config.workers
    if not _loopback():  # gloo must not listen beyond this machine
        return 1
    cores = usable_cores()
    if config.device == "cuda":
        from agents.neural.gpu import gpu_count

        workers = gpu_count()
    elif config.device != "cpu":
        workers = 1
    elif config.threads:
        workers = min(cores // config.threads, max(_WORKERS_FOR_MANY_CORES))
    else:
        workers = min(cores, min(_WORKERS_FOR_MANY_CORES, key=lambda each: cores % each))
    return max(1, min(workers, config.deals))


def threads_each(config: Config) -> int:
    return config.threads or max(1, usable_cores() // local_ranks(config))


@contextlib.contextmanager
def environment(name: str, value: str) -> Iterator[None]:
    before, os.environ[name] = os.environ.get(name), value
    try:
        yield
    finally:
        if before is None:
            del os.environ[name]
        else:
            os.environ[name] = before


@contextlib.contextmanager
def _without_main_module() -> Iterator[None]:
    """A spawned process would run the caller's script again, and with it the call to train."""
    main, sys.modules["__main__"] = sys.modules["__main__"], types.ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


@contextlib.contextmanager
def local_workers(
    size: int, work: Callable[[str, int, int], None]
) -> Iterator[tuple[str, list[BaseProcess]]]:
    """Start `work(url, rank, size)` for ranks 1 and up. Gives that URL, and the processes."""
    with contextlib.ExitStack() as stack:
        if loopback := _loopback():
            stack.enter_context(environment("GLOO_SOCKET_IFNAME", loopback))
            stack.enter_context(environment("NCCL_SOCKET_IFNAME", f"={loopback}"))
        scratch = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        url, spawn = f"file://{Path(scratch) / 'ranks'}", multiprocessing.get_context("spawn")
        workers: list[BaseProcess] = [
            spawn.Process(target=work, args=(url, rank, size), daemon=True)
            for rank in range(1, size)
        ]
        with _without_main_module():
            for worker in workers:
                worker.start()
                stack.callback(worker.join)
                stack.callback(worker.kill)
        yield url, workers
