"""The other players in training: who they are, and which seats they get."""

import collections
import copy
import functools
from collections.abc import Callable

import numpy as np
from torch import Tensor

from agents.actor import NetworkPlayer, Player, RulePlayer
from agents.neural.trainable import Model
from agents.players.compiled import player_for
from agents.registry import Recipe, resolve
from shengji_env import SEATS, Agent
from shengji_env.arrays import Floats, Integers, Seating

from .. import tuning
from ..config import SNAPSHOTS, Config


def seat_draws(deals: int, random: np.random.Generator) -> Floats:
    """Draw for each deal a number from 0 to 1 that chooses its opponent, then one for each seat."""
    return random.random((deals, 1 + SEATS))


def seating_for(config: Config, draws: Floats, seats: Integers) -> Seating:
    """The policy is player 0. A deal's other seats all go to one of the opponents, from 1 on."""
    of_deal, of_seats = draws[:, :1], draws[:, 1:] + (np.arange(SEATS) >= seats[:, None])
    if config.learner_seats:
        bots = of_seats.argsort(1).argsort(1) >= config.learner_seats
    else:
        bots = (of_deal < config.mixed_share) & (of_seats < tuning.BOT_SEATS)
        of_deal = of_deal / (config.mixed_share or 1)
    edges = np.cumsum(config.opponent_weights or [1] * len(config.opponents))
    return bots * (1 + edges.searchsorted(of_deal * edges[-1], "right"))


class Opponents:
    """`snapshots` holds the weights of the latest few past policies."""

    def __init__(self, config: Config, ema_model: Model) -> None:
        self._config, self._ema_model = config, ema_model
        most = tuning.KEPT_SNAPSHOTS if SNAPSHOTS in config.opponents else 0
        self.snapshots: collections.deque[dict[str, Tensor]] = collections.deque(maxlen=most)
        self.recipe = functools.cache(resolve)  # each is read once, whatever becomes of its file
        self.stand_ins = dict.fromkeys(config.left_phases, 1 + len(config.opponents))

    def players(self, update: int, random: np.random.Generator) -> list[Player]:
        """Return the opponents, and after them the stand-in, if there is one."""
        config = self._config
        players = [self._player(name, update, random) for name in config.opponents]
        if config.left_phases:
            maker = seeded_maker(self.recipe(config.stand_in), random)
            players.append(copy.copy(player_for(config.stand_in, maker)))
        return players

    def _player(self, name: str, update: int, random: np.random.Generator) -> Player:
        if name == SNAPSHOTS:
            return self._past_self(update, random)
        if name == "heuristic" and not self._config.learner_seats:
            return RulePlayer(name, tuning.HEURISTIC_TEMPERATURE)
        return player_for(name, seeded_maker(self.recipe(name), random))

    def _past_self(self, update: int, random: np.random.Generator) -> Player:
        """One serves the whole update, since each network costs a call in every round."""
        config, past = self._config, copy.deepcopy(self._ema_model)
        if not self.snapshots or (update - config.warm_start) % tuning.SNAPSHOT_UPDATES == 0:
            self.snapshots.append(copy.deepcopy(past.policy.state_dict()))
        past.policy.load_state_dict(self.snapshots[int(random.integers(len(self.snapshots)))])
        player = NetworkPlayer.of(past.playable(), 1.0, SNAPSHOTS)
        player.stand_ins = self.stand_ins
        return player


def seeded_maker(recipe: Recipe, random: np.random.Generator) -> Callable[[], Agent]:
    """Each instance gets a new seed, from a stream that leaves `random`'s own numbers as they were."""
    seeds = random.spawn(1)[0]
    return lambda: recipe.build(int(seeds.integers(2**32)))
