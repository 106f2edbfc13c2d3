"""How ranks find one another, without hanging on one that is dead or on an earlier run's traces."""

import contextlib
import os
import secrets
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from multiprocessing.process import BaseProcess

import torch.distributed as dist

from ..optimizing.ranks import PATIENCE, RankLost, Ranks

LONGEST_WAIT = 600  # seconds: a rank's first start compiles the engine
_POLL_SECONDS = 0.02
_FAILURE = "failure"


def _fresh_store(store: dist.Store, rank: int, size: int, pause: Callable[[], None]) -> dist.Store:
    """A part of the store under a new name, since a crashed run leaves its addresses in a file.

    Each rank draws a ticket. Rank 0's is the name, which it posts under each other's ticket.
    """
    ticket = secrets.token_hex(8)
    if rank:
        store.set(f"ticket/{rank}", ticket)
        while not store.check([f"name/{ticket}"]):
            pause()
        name = store.get(f"name/{ticket}").decode()
        store.set(f"{name}/here/{rank}", "yes")
        return dist.PrefixStore(name, store)
    for other in range(1, size):
        answered = None
        while not store.check([f"{ticket}/here/{other}"]):
            if store.check([key := f"ticket/{other}"]) and (theirs := store.get(key)) != answered:
                store.set(f"name/{theirs.decode()}", ticket)
                answered = theirs
            pause()
    return dist.PrefixStore(ticket, store)


def _join(url: str, rank: int, size: int, workers: Sequence[BaseProcess]) -> dist.Store:
    """PyTorch blocks until all have come, so it waits in a thread while this one watches."""
    joined: Future[dist.Store] = Future()
    given_up = threading.Event()

    def pause() -> None:
        if given_up.wait(_POLL_SECONDS):
            raise TimeoutError

    def join() -> None:
        try:
            store = next(dist.rendezvous(url, rank, size, timeout=PATIENCE))[0]
            store = _fresh_store(store, rank, size, pause)
            dist.init_process_group("gloo", None, PATIENCE, size, rank, store)
            joined.set_result(store)
        except Exception as error:
            joined.set_exception(RankLost(f"the ranks could not meet at {url}: {error}"))

    threading.Thread(target=join, daemon=True).start()
    deadline = time.monotonic() + LONGEST_WAIT
    try:
        while not wait([joined], _POLL_SECONDS).done:
            for number, worker in enumerate(workers, 1):
                if (status := worker.exitcode) is not None:
                    raise RankLost(f"worker {number} died as it started, with status {status}")
            if time.monotonic() > deadline:
                raise RankLost(f"not all {size} ranks came to {url} within {LONGEST_WAIT} seconds")
    finally:
        given_up.set()
    return joined.result()


def _posted_failure(store: dist.Store) -> str | None:
    with contextlib.suppress(RuntimeError):  # the store may have died with its host
        if store.check([_FAILURE]):
            return store.get(_FAILURE).decode()
    return None


@contextlib.contextmanager
def meet(url: str, rank: int, size: int, workers: Sequence[BaseProcess] = ()) -> Iterator[Ranks]:
    """`workers` are the other ranks, if this one started them. A rank that fails tells the rest why."""
    if size == 1:
        yield Ranks()
        return
    store = _join(url, rank, size, workers)
    try:
        yield Ranks(rank, size)
    except RankLost as error:
        raise RankLost(_posted_failure(store) or str(error)) from error
    except Exception as error:
        with contextlib.suppress(RuntimeError):
            store.set(_FAILURE, f"rank {rank} failed: {error}")
        raise
    except KeyboardInterrupt:
        if not workers:
            os._exit(130)  # gloo's teardown would wait for a rank that hangs
        raise
    finally:
        for worker in workers:
            worker.kill()
        dist.destroy_process_group()
