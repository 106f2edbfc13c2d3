"""A fingerprint of each feature column, over decisions that no later change may alter."""

import random

import numpy as np
from helpers import dense_game

import agents
from shengji_env import Game, Rules, features


def decisions():
    """Every pick of some deals, played by the frozen `baseline` with random slips."""
    starts = [Game.draw(seed, rules=Rules(free_trump_bombs=seed == 0)) for seed in range(10)]
    starts += [Game(3), Game(4, first=2), *(dense_game(seed, 12)[0] for seed in range(30))]
    bot, rng = agents.load("baseline"), random.Random(0)
    for game in starts:
        while game.phase != "over":
            seen = game.observe(game.seat)
            yield seen["observation"], seen["action_mask"], game.state()
            game.step(rng.choice(game.legal_actions()) if rng.random() < 0.3 else bot.act(seen))


def columns():
    observations, masks, states = map(np.stack, zip(*decisions(), strict=True))
    situation, action, _ = features.action_features(observations, masks)
    deal, seats = features.critic_features(states)
    tables = {
        "SITUATION": situation,
        "ACTION": action,
        "DEAL": deal,
        "SEAT": seats.reshape(-1, seats.shape[2]),
    }
    return {
        f"{kind}.{name}": column
        for kind, table in tables.items()
        for name, column in zip(getattr(features, f"{kind}_FEATURES"), table.T, strict=True)
    }


def fingerprint(column):
    """Sums with a different weight for each row, so that values can neither move nor cancel."""
    rows = np.arange(len(column), dtype=float)
    return [round(float(column @ np.sin(rows * rows * turn + turn)), 5) for turn in (0.37, 1.91)]
