"""Damage real arrays, and pass them through every public entry: `python fuzzing.py SEED ROUNDS`.

Each call must give a right answer or a ValueError that names the row. It runs in a process of its
own, since the faults that it looks for are crashes and hangs.
"""

import sys
import warnings
from collections import Counter

import numpy as np
import torch
from helpers import SIZES, dense_game, game_at, random_play, size_for
from models import model_of
from networks import Network

import agents
from agents.beliefs import load_beliefs
from agents.neural.player import NeuralAgent
from shengji_env import PASS, Game, Rules, View, slot_actions
from shengji_env.engine.layout import SPANS
from shengji_env.features import action_features, critic_features, legal_actions, match_features
from shengji_env.knowledge.guessing import sample_positions
from shengji_env.observation import state_space

HIGH, SIZE = state_space().high, SPANS["hands"].start


def real_rows(seed):
    """(state, mask) pairs from all phases, under several rules."""
    starts = [game_at(size, seed + n) for n, size in enumerate([SIZES[0], *SIZES])]
    starts += [Game.draw(seed, rules=each) for each in (Rules(teams="fixed"), Rules.classic())]
    starts += [dense_game(seed + n, 9, size_for(n))[0] for n in range(16)]
    return [
        (game.state(), game.observe(game.seat)["action_mask"])
        for start in starts
        for game in random_play(start, seed, every=3)
    ]


def damage(state, mask, other, rng):
    """Mostly within bounds, and often keeping the sums, so as to get past the first checks."""
    state, mask = state.copy(), mask.copy()
    for _ in range(rng.choice([1, 1, 1, 2, 3])):
        span = SPANS[rng.choice(list(SPANS))]
        part, high, kind = state[span], HIGH[span.start], rng.integers(10)
        if kind == 0:
            part[rng.integers(len(part))] = rng.integers(-128, 128)
        elif kind == 1:
            part[:] = rng.choice([0, 1, high])
        elif kind == 2:
            part[:] = other[0][span]
        elif kind == 3:
            part[:] = np.roll(part, rng.choice([1, -1, 12, 54]))
        elif kind == 4:
            part[rng.integers(len(part))] = rng.integers(high + 1)
        elif kind == 5 and part.any():
            part[rng.choice(np.flatnonzero(part))] -= 1
            part[rng.integers(len(part))] += 1
        elif kind == 6 and state[SPANS["hand"]].any():  # a pick that the mask may not allow
            slot = rng.choice(np.flatnonzero(state[SPANS["hand"]]))
            for name, change in (("hand", -1), ("hands", -1), ("picks", 1)):
                state[SPANS[name].start + slot] += change
        elif kind == 7:
            state[SPANS["owed"].start + rng.integers(9)] = rng.integers(5)
        elif kind == 8:
            mask = [other[1].copy(), np.ones_like(mask), -mask, mask * 0][rng.integers(4)]
        else:
            mask *= rng.random(len(mask)) < 0.6
    return state, mask


def in_some_type(array, rng):
    return [
        lambda: array,
        lambda: array.astype(np.float32),
        lambda: np.asfortranarray(array.astype(np.int64)),
        lambda: torch.tensor(array, dtype=torch.float32, requires_grad=True),
        lambda: torch.tensor(array),
        array.tolist,
    ][rng.integers(6)]()


def view_of(observation):
    try:
        return View.from_observation(observation)
    except ValueError:
        return None


def play_on_from(observation, rng):
    """Whatever passes the check must be playable, with no dead end."""
    sample = load_beliefs().sample_positions if rng.random() < 0.5 else sample_positions
    for game in map((samples := sample(observation, 1)).game, range(len(samples))):
        hands = [game.hand(seat) for seat in range(game.rules.seats)]
        game = Game.from_observation(observation, hands, game.bottom, game.undealt)
        for _ in range(40):
            if game.phase != "over":
                game.step(rng.choice(game.legal_actions()))


def attempt(call, *arguments, answers=None):
    """The result, or None for a refusal of row 1. `answers` says which it must be, if that is known."""
    try:
        result = call(*arguments)
    except ValueError as error:
        assert str(error).startswith("row 1 ") and not answers, (call, error)
        return None
    assert answers is not False, call
    return result


def main(seed, rounds):
    warnings.filterwarnings("ignore", "this model was trained")
    rng, rows, tally = np.random.default_rng(seed), real_rows(seed), Counter()
    players = {name: agents.load(name) for name in ("baseline", "heuristic", "pretrained")}
    players["user"] = NeuralAgent(model_of(Network()))
    slow = [
        agents.load(name) for name in ("search@12", "pretrained+search@36", "baseline+search@12")
    ]
    resting = np.stack([Game(0).state()] * 2)
    for number in range(rounds):
        good, spoiled, other = (rows[index] for index in rng.integers(len(rows), size=3))
        state, mask = damage(*spoiled, other, rng)
        view = view_of(state[:SIZE])
        if view and view.legal_actions and rng.random() < 0.5:
            mask = np.isin(range(len(mask)), view.legal_actions).astype(np.int8)
        sound = (
            view is not None
            and set(mask) <= {0, 1}
            and {*mask.nonzero()[0]} <= {*view.legal_actions}
        )
        states, masks = np.stack([good[0], state]), np.stack([good[1], mask])
        seen, allowed = in_some_type(states[:, :SIZE], rng), in_some_type(masks, rng)

        asked = sound or not mask.any()
        tally["answered" if sound else "refused"] += 1
        for player in [*players.values(), *slow[number % 12 :][:1]]:
            if (actions := attempt(player.act_batch, seen, allowed, answers=asked)) is not None:
                assert mask[actions[1]] if mask.any() else actions[1] == PASS
            if hasattr(player, "score_actions"):
                scores = attempt(player.score_actions, seen, allowed, answers=asked)
                assert scores is None or (np.isfinite(scores) == masks).all()
        if features := attempt(action_features, seen, allowed, answers=sound):
            assert np.isfinite(features.situation).all() and np.isfinite(features.action).all()
        if critics := attempt(critic_features, in_some_type(states, rng)):
            assert view and all(np.isfinite(each).all() for each in critics)
        resting[1] = state
        values = attempt(players["pretrained"].value_states, resting)
        assert values is None or (critics and np.isfinite(values).all())
        if (standing := attempt(match_features, seen)) is not None:
            assert np.isfinite(standing).all()
        if (order := attempt(slot_actions, seen)) is not None:
            assert sorted(order[1]) == list(range(217))
        attempt(legal_actions, allowed, answers=set(mask) <= {0, 1})
        attempt(agents.load("random").act_batch, seen, allowed, answers=set(mask) <= {0, 1})
        if view and view.legal_actions:
            play_on_from(state[:SIZE], rng)
    print(tally["answered"], tally["refused"])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
