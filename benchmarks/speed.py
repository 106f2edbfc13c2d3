"""Speed as ratios to peers in one run: `python benchmarks/speed.py`, on a quiet machine.

Every contender plays random legal moves, and builds an observation and a mask at each decision.
Choosing the action is timed on no side. Rounds are interleaved, and medians are reported.
"""

import argparse
import functools
import os
import platform
import random
import statistics
import subprocess
import sys
from collections.abc import Callable
from time import perf_counter

import gymnasium
import numpy as np
import pettingzoo
import pyspiel
from open_spiel.python.observation import make_observation

import agents
import shengji_env

Contender = Callable[[float], float]  # runs for about so many seconds; returns steps a second
BATCH_SIZE = 2048
SINGLE_SEATS = 256

_PEAK = """
import shengji_env
out = (b := shengji_env.BatchEnv(65536)).reset()
for _ in range(50): out = b.step(out.action_mask.argmax(1))
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))"""


def rate(seconds: float, timed_step: Callable[[], float], per_step: int = 1) -> float:
    spent, steps = 0.0, 0
    while spent < seconds:
        spent += timed_step()
        steps += per_step
    return steps / spent


def dou_dizhu() -> Contender:
    game = pyspiel.load_game("dou_dizhu")
    observation = make_observation(game)

    def run(seconds: float) -> float:
        spent, decisions = 0.0, 0
        while spent < seconds:
            state = game.new_initial_state()
            while state.is_chance_node():  # its dealing is left untimed; ours is timed
                state.apply_action(random.choice(state.legal_actions()))
            while not state.is_terminal():
                started = perf_counter()
                observation.set_from(state, state.current_player())
                legal = state.legal_actions()
                spent += perf_counter() - started
                action = random.choice(legal)
                started = perf_counter()
                state.apply_action(action)
                spent += perf_counter() - started
                decisions += 1
        return decisions / spent

    return run


def batch_env(threads: int, thinking: float = 0.0, reuses: bool = False) -> Contender:
    """`thinking` is the seconds of untimed work before each step, as a policy would do."""
    batch, player = shengji_env.BatchEnv(BATCH_SIZE, threads=threads), agents.load("random")
    out = batch.reset()

    def timed_step() -> float:
        nonlocal out
        actions = player.act_batch(out.observation, out.action_mask)
        until = perf_counter() + thinking
        while perf_counter() < until:
            pass
        started = perf_counter()
        out = batch.step(actions, out=out if reuses else None)
        return perf_counter() - started

    return functools.partial(rate, timed_step=timed_step, per_step=BATCH_SIZE)


def aec(env: pettingzoo.AECEnv) -> Contender:
    env.reset(seed=0)

    def timed_step() -> float:
        started = perf_counter()
        seen, _, terminated, truncated, _ = env.last()
        if terminated or truncated:
            env.reset()
            seen = env.last()[0]
        spent = perf_counter() - started
        action = random.choice(np.flatnonzero(seen["action_mask"]))
        started = perf_counter()
        env.step(action)
        return spent + perf_counter() - started

    return functools.partial(rate, timed_step=timed_step)


def single_seat(mode: str) -> Contender:
    opponents, player = agents.load("heuristic"), agents.load("random")
    envs = gymnasium.make_vec(shengji_env.SINGLE_SEAT_ID, SINGLE_SEATS, mode, opponents=opponents)
    seen, _ = envs.reset(seed=0)

    def timed_step() -> float:
        nonlocal seen
        actions = player.act_batch(seen["observation"], seen["action_mask"])
        started = perf_counter()
        seen = envs.step(actions)[0]
        return perf_counter() - started

    return functools.partial(rate, timed_step=timed_step, per_step=SINGLE_SEATS)


def peak_mebibytes() -> float:
    return int(subprocess.check_output([sys.executable, "-c", _PEAK])) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9, help="of each contender (default: 9)")
    parser.add_argument(
        "--seconds", type=float, default=0.4, help="timed in a round (default: 0.4)"
    )
    options = parser.parse_args()
    comparisons = {
        "BatchEnv, 1 thread": (batch_env(1), "OpenSpiel dou_dizhu", dou_dizhu()),
        "the same, with out=": (batch_env(1, reuses=True), "OpenSpiel dou_dizhu", dou_dizhu()),
        "BatchEnv, 2 threads": (batch_env(2), "BatchEnv, 1 thread", batch_env(1)),
        "the same, 3 ms apart": (batch_env(2, 0.003), "BatchEnv, 1 thread", batch_env(1, 0.003)),
        "AEC env()": (
            aec(shengji_env.env()),
            "tic-tac-toe",
            aec(pettingzoo.make("aec", "classic/tictactoe-v3")),
        ),
        "single seat, native": (
            single_seat("vector_entry_point"),
            "SyncVectorEnv",
            single_seat("sync"),
        ),
    }
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for name, (ours, peer_name, peer) in comparisons.items():
        (
            ours(options.seconds),
            peer(options.seconds),
        )  # compile, and spread the deals over all phases
        rounds = [(ours(options.seconds), peer(options.seconds)) for _ in range(options.rounds)]
        our_rate, peer_rate = map(statistics.median, zip(*rounds, strict=True))
        ratios = sorted(mine / theirs for mine, theirs in rounds)
        print(
            f"{name:<20} {our_rate:>10,.0f}/s   {peer_name:<20} {peer_rate:>10,.0f}/s   "
            f"ratio {statistics.median(ratios):.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})"
        )
    if sys.platform == "linux":
        print(f"peak memory with 65,536 deals: {peak_mebibytes():.0f} MiB")


if __name__ == "__main__":
    main()
