"""How long a player's whole moves take, with it in all the seats."""

import argparse
from time import perf_counter

import numpy as np

import agents
from shengji_env import Game
from shengji_env.envs.playing import finish_move


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("player", nargs="?", default="pretrained+search")
    parser.add_argument("--deals", type=int, default=20, help="default: 20")
    parser.add_argument("--threads", type=int, default=1, help="for search (default: 1)")
    options = parser.parse_args()
    player, seconds = agents.load(options.player), []
    player.threads = options.threads
    for seed in range(options.deals):
        game = Game.draw(seed)
        while not game.result:
            started = perf_counter()
            finish_move(game, lambda now: player.act(now.observe(now.seat)))
            seconds.append(perf_counter() - started)
    times = 1000 * np.array(seconds)
    print(f"{len(times):,} moves: mean {times.mean():.0f} ms, longest {times.max():.0f} ms")


if __name__ == "__main__":
    main()
