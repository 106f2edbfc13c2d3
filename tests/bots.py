"""Users' code, as the tests name it with `bots:factory`."""

import contextlib
import importlib
import os
import random
import shlex
import sys
import time
from pathlib import Path

import numpy as np

import agents
from shengji_env import BatchAgent, View, block


def program(*words):
    """The name of program.py as a player, with these arguments."""
    script = Path(__file__).with_name("program.py")
    return "exec:" + shlex.join([sys.executable, "-S", str(script), *words])


class First:
    def act(self, observation):
        return observation["action_mask"].argmax()


class GlobalRandom:
    def act(self, observation):
        return random.choice(np.flatnonzero(observation["action_mask"]))


class TorchRandom:
    """It first imports PyTorch in the middle of a deal."""

    def act(self, observation):
        torch = importlib.import_module("torch")
        return int(torch.multinomial(torch.tensor(observation["action_mask"]).float(), 1))


class Peeks(First):
    wants_state = True

    def act(self, observation):
        hands = block(observation["state"], "hands")
        assert (hands[0] == block(observation["observation"], "hand")).all()
        return super().act(observation)


class Remembers:
    """Raises unless it has one seat to itself, and is told of each deal."""

    wants_history = True

    def start_deal(self, seed):
        self.random, self.seat, self.events = random.Random(seed), None, 0

    def act(self, observation):
        seat, events = (
            block(observation["observation"], "seat").argmax(),
            observation["history"].any(1).sum(),
        )
        assert self.seat in (None, seat) and events >= self.events
        self.seat, self.events = seat, events
        return self.random.choice(np.flatnonzero(observation["action_mask"]))


class Raises(First):
    def act(self, observation):
        if View.from_observation(observation).trick:
            raise KeyError("no plan")
        return super().act(observation)


class RaisesInBatch(Raises):
    def act_batch(self, observations, masks):
        return [
            self.act({"observation": o, "action_mask": m})
            for o, m in zip(observations, masks, strict=True)
        ]


class Cheats(First):
    def act(self, observation):
        return 216 if View.from_observation(observation).trick else super().act(observation)


class Exits(First):
    def act(self, observation):
        return sys.exit() if View.from_observation(observation).trick else super().act(observation)


def exits_at_once():
    sys.exit(0)


class Dies(First):
    def act(self, observation):
        os._exit(0)


class Chatty(First):
    def __init__(self):
        print("built")
        os.write(1, b"as C code would\n")


class Hangs(First):
    def act(self, observation):
        Path("stuck").touch()
        while True:
            with contextlib.suppress(BaseException):
                time.sleep(1)


class FirstInBatch(BatchAgent):
    def act_batch(self, observations, masks):
        return masks.argmax(1)


class Scribbles(BatchAgent):
    def act_batch(self, observations, masks):
        actions = masks.argmax(1)
        observations[:], masks[:] = 0, 0
        return actions


class HeuristicMoves:
    """Whole moves, and a note of each view that it was asked about."""

    def __init__(self):
        self.bot, self.asked = agents.load("heuristic"), []

    def move(self, view):
        self.asked.append(view)
        return view.move_by(self.bot.act)


class NeverLegal:
    def move(self, view):
        return "I would rather not" if view.trick else view.move_by(First().act)
