"""What `--stats` adds to the arena's time, as a ratio in one run, and how long a picture takes."""

import statistics
from time import perf_counter

import agents
from agents.arena import compare
from shengji_env import Game

ROUNDS, DEALS = 7, 1024


def arena_seconds(stats: bool) -> float:
    """With the quickest players, beside whom the counting weighs most."""
    return float(compare("baseline", "baseline", DEALS, stats=stats)["seconds"])


def frame_seconds() -> list[float]:
    game, bot, seconds = Game.draw(0), agents.load("heuristic"), []
    game.picture()
    while game.phase != "over":
        game.step(bot.act(game.observe(game.seat)))
        started = perf_counter()
        game.picture()
        seconds.append(perf_counter() - started)
    return seconds


def main() -> None:
    arena_seconds(True)
    ratios = sorted(arena_seconds(True) / arena_seconds(False) for _ in range(ROUNDS))
    print(
        f"--stats: {statistics.median(ratios):.2f} times as long ({ratios[0]:.2f} to {ratios[-1]:.2f})"
    )
    frames = [1000 * seconds for seconds in frame_seconds()]
    print(f"a frame: median {statistics.median(frames):.1f} ms, longest {max(frames):.1f} ms")


if __name__ == "__main__":
    main()
