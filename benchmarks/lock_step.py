"""How well the cores would feed a GPU. It needs Linux, and no GPU.

It records what `pretrained` answers in one update. Then it collects that update again as for a GPU,
with those answers replayed, so that the networks' own time is left out.
"""

import argparse
import contextlib
import ctypes
import signal
import statistics
import threading
import time
from collections.abc import Iterator
from unittest import mock

import numba
import numpy as np
import torch
from tabulate import tabulate

from agents.actor import Batch, NetworkPlayer
from agents.networks.inputs import CriticInputs, Needs
from agents.networks.network import Network
from agents.neural import gpu
from agents.neural.trainable import network_of
from shengji_env import SEATS
from shengji_env.arrays import Floats, Integers
from train.collecting.estimates import estimate
from train.loop import Trainer
from train.optimizing.ranks import Ranks
from train.running.starting import first_model
from train.settings import make_config

_SECONDS_A_CALL, _SECONDS_A_ROW = 1e-3, 2e-6
_SECONDS_A_SAMPLE = 1e-3


class SimulatedGpu:
    """It is the critic too, whose values decide nothing about what is played."""

    needs, batch_size, thread_safe, pinned = Needs.FEATURES, gpu.BATCH_SIZE, False, np.empty

    def __init__(self, recorded: list[tuple[Integers, Integers, Floats]]) -> None:
        views, counts, self._logits = map(np.concatenate, zip(*recorded, strict=True))
        self._views, rows = np.unique(views, return_index=True)
        self._firsts = (counts.cumsum() - counts)[rows]
        self.sleeps, self.cpu_seconds, self.unrecorded = False, 0.0, 0

    def __call__(self, inputs: CriticInputs[np.ndarray]) -> Floats:
        with self._answering(len(inputs.deal)):
            return np.zeros((len(inputs.deal), SEATS), np.float32)

    def logits(self, batch: Batch) -> Floats:
        with self._answering(len(asked := batch.decisions)):
            # A view that was answered twice may lead a few copies off the recorded paths.
            found = self._views.searchsorted(asked["view_hash"]).clip(max=len(self._views) - 1)
            self.unrecorded += int((self._views[found] != asked["view_hash"]).sum())
            shifts = (self._firsts[found] - asked["first"]).repeat(asked["count"])
            return self._logits.take(shifts + np.arange(len(shifts)), mode="clip")

    @contextlib.contextmanager
    def _answering(self, rows: int) -> Iterator[None]:
        cpu, due = time.thread_time(), time.perf_counter() + _SECONDS_A_CALL + _SECONDS_A_ROW * rows
        yield
        if self.sleeps:
            time.sleep(max(0, due - time.perf_counter()))
        self.cpu_seconds += time.thread_time() - cpu


@contextlib.contextmanager
def sampling_other_threads() -> Iterator[Integers]:
    """Count the samples of their CPU time that are without the GIL, and with it."""
    libc, counts, main = ctypes.CDLL(None), np.zeros(2, np.int64), threading.get_ident()
    holds_gil = ctypes.CFUNCTYPE(ctypes.c_int)(("PyGILState_Check", ctypes.pythonapi))
    thread = ctypes.CFUNCTYPE(ctypes.c_uint64)(("pthread_self", libc))
    where = ctypes.CFUNCTYPE(
        ctypes.POINTER(ctypes.c_int64), ctypes.c_uint64, ctypes.c_int, ctypes.c_size_t
    )
    as_pointer, address = where(("memset", libc)), counts.ctypes.data  # it returns its argument

    # Python's own handlers would run later, on the main thread.
    @numba.cfunc("void(int32)")
    def sample(number: int) -> None:
        if thread() != main:
            as_pointer(address, 0, 0)[holds_gil()] += 1

    libc.signal(signal.SIGPROF, ctypes.c_void_p(sample.address))
    signal.setitimer(signal.ITIMER_PROF, _SECONDS_A_SAMPLE, _SECONDS_A_SAMPLE)
    try:
        yield counts
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, signal.SIG_IGN)


def trainer_for(deals: int, threads: int) -> Trainer:
    settings = {"init": "pretrained", "forks": 0.5, "deals": deals}
    config, model, _ = first_model(make_config(settings), torch.device("cpu"))
    ranks = Ranks()
    ranks.threads = threads
    return Trainer(config, model, ranks)


def collect(trainer: Trainer, critic: Network) -> None:
    rollout = trainer.collector.play(0, np.random.default_rng(0), critic, thins=True)
    picks, threads = rollout.samples.picks, trainer.ranks.threads
    estimate(picks, rollout.rests, rollout.finals, critic, trainer.config, threads)


def record(deals: int) -> SimulatedGpu:
    recorded, logits, trainer = [], NetworkPlayer.logits, trainer_for(deals, 2)

    def noted(player: NetworkPlayer, batch: Batch) -> Floats:
        asked, found = batch.decisions, logits(player, batch)
        recorded.append((asked["view_hash"].copy(), asked["count"].copy(), found))
        return found

    with mock.patch.object(NetworkPlayer, "logits", noted):
        collect(trainer, network_of(trainer.model.critic))
    return SimulatedGpu(recorded)


def replay(simulated: SimulatedGpu, deals: int, threads: int, sleeps: bool) -> tuple[float, float]:
    """Return the deals a second, and the share of CPU time under the GIL or on the main thread."""
    trainer, simulated.sleeps, simulated.cpu_seconds = trainer_for(deals, threads), sleeps, 0.0
    with (
        mock.patch("train.collecting.collector.network_of", lambda _: simulated),
        mock.patch.object(NetworkPlayer, "logits", simulated.logits),
        sampling_other_threads() as counts,
    ):
        started = np.array([time.perf_counter(), time.process_time(), time.thread_time()])
        collect(trainer, simulated)  # type: ignore[arg-type]
        wall, cpu, main = [time.perf_counter(), time.process_time(), time.thread_time()] - started
    serial = main - simulated.cpu_seconds + (cpu - main) * counts[1] / counts.sum()
    return deals / wall, serial / (cpu - simulated.cpu_seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=int, default=4096, help="default: 4096")
    parser.add_argument("--rounds", type=int, default=1, help="default: 1")
    options = parser.parse_args()
    simulated, cases = record(options.deals), [(2, False), (2, True), (16, False)]
    rounds = [[replay(simulated, options.deals, *x) for x in cases] for _ in range(options.rounds)]
    rows = [
        [threads, "1 ms, and 2 µs a row" if sleeps else "no time", speed, 100 * share]
        for (threads, sleeps), (speed, share) in zip(cases, np.median(rounds, 0), strict=True)
    ]
    print(tabulate(rows, ["threads", "a call takes", "deals/s", "serial, %"], floatfmt=".1f"))
    ratio = statistics.median(each[1][0] / each[0][0] for each in rounds)
    print(f"With the slower GPU, two threads keep {ratio:.2f} of their speed")
    print(f"{simulated.unrecorded:,} picks had no recorded answer, and were given another's")


if __name__ == "__main__":
    main()
