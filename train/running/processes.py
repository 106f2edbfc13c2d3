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

_MOST_DEFAULT_WORKERS = 8
_CORES_PER_GPU_PROCESS = 3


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
    # Small networks gain little from threads, and one process asks a GPU too seldom to keep them busy.
    cores_each = config.threads or (1 if config.device == "cpu" else _CORES_PER_GPU_PROCESS)
    return max(1, min(usable_cores() // cores_each, _MOST_DEFAULT_WORKERS))


def threads_each(config: Config) -> int:
    per_core = 1 if config.device == "cpu" else 2  # one plays on while the other waits for the GPU
    return config.threads or max(1, per_core * usable_cores() // local_ranks(config))


def device_of(config: Config) -> str:
    """A run takes a machine's other GPUs only if the user has chosen its processes."""
    is_chosen = config.workers or given_place()
    return "cuda:0" if config.device == "cuda" and not is_chosen else config.device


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
