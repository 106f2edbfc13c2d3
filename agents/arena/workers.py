"""Spreading a contest's shards over processes."""

import collections
import contextlib
import functools
import itertools
import multiprocessing
import pickle
import sys
import warnings
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

import cloudpickle

from shengji_env.cli import become_worker

from ..players.programs import end_programs
from .contest import Contest
from .shards import Results, Shard, play_shard
from .watch import Watch

_MOST_ON_WINDOWS = 61  # all that a process there can wait on
_SHARDS_AHEAD = 2  # for each worker

_assigned: list[tuple[Contest, Watch]] = []  # in a worker
# A worker counts its own playings, since each costs it another set of a program's processes.
_playings: dict[range, Iterator[int]] = collections.defaultdict(itertools.count)


def _start_worker(contest: bytes, watch: Watch) -> None:
    become_worker()
    warnings.filterwarnings("ignore", "this model was trained with")  # the parent says it, once
    _assigned.append((unpacked := pickle.loads(contest), watch))
    for player in unpacked.players:  # one may load PyTorch, which must happen before it is seeded
        player.build()


def _play(shard: Shard, slot: int) -> Results:
    contest, watch = _assigned[0]
    return play_shard(
        contest, shard, next(_playings[shard.numbers]), functools.partial(watch.note, slot)
    )


def _packed(contest: Contest) -> bytes:
    try:
        return cloudpickle.dumps(contest)  # which also takes lambdas, and a notebook's classes
    except Exception as error:
        raise ValueError(
            f"a player cannot be sent to other processes ({error}): use workers=1, or name it as "
            "module:factory"
        ) from None


def _in_processes(
    contest: Contest, shards: Iterable[Shard], workers: int, watch: Watch
) -> Iterator[Results]:
    others = set(multiprocessing.active_children())
    spawn = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(workers, spawn, _start_worker, (_packed(contest), watch))
    pending: collections.deque[Future[Results]] = collections.deque()
    try:
        for number, shard in enumerate(shards):
            pending.append(pool.submit(_play, shard, number % watch.slots))
            if len(pending) == watch.slots:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenProcessPool:
        names = " or ".join(dict.fromkeys(name for _, name in watch.running()))
        raise ValueError(
            f"a worker process died{f' while {names} was choosing' if names else ''}: run with one "
            'worker to see why. A script that starts workers needs `if __name__ == "__main__":`'
        ) from None
    finally:
        if pending or sys.exc_info()[0]:  # a player may be stuck, so nobody waits for it
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()
        pool.shutdown(cancel_futures=True)


def play_shards(
    contest: Contest, shards: Iterable[Shard], workers: int
) -> Generator[Results, None, None]:
    """In the order given."""
    workers = min(workers, _MOST_ON_WINDOWS) if sys.platform == "win32" else workers
    watch = Watch(contest.names, _SHARDS_AHEAD * workers + 1)
    with watch.reporting(), contextlib.ExitStack() as stack:
        stack.callback(end_programs)  # they may meet these deals again, in other seats
        if workers > 1:
            yield from _in_processes(contest, shards, workers, watch)
        else:
            on_call = functools.partial(watch.note, 0)
            yield from (play_shard(contest, each, each.rotation, on_call) for each in shards)
