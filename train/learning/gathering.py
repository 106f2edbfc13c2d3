"""An update's experience: its deals, played by the policy in the quickest way that they allow."""

import collections
import copy
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from agents.neural.model import Model
from shengji_env.arrays import Flags, Records

from ..config import Config
from ..ranks import Ranks
from .exploring import Exploring, compiled_if_quicker
from .forks import Forks, Valuer
from .matches import Matches
from .opponents import Opponents, players_named, seat_draws
from .rollouts import Rollout, Rollouts
from .samples import Described, Samples
from .self_play import SelfPlay, Threads
from .stopwatch import Stopwatch


class Experience(NamedTuple):
    rollout: Rollout
    bot_seats: Flags
    picks: Records  # those that were played, and after them any forks
    seen: Samples | Described | None  # what the policy saw at each
    forks: Forks | None = None


class Gatherer:
    """With `works_ahead`, the cores play the next update's deals while a GPU learns from these."""

    def __init__(self, config: Config, model: Model, average: Model, ranks: Ranks) -> None:
        self._config, self._model, self._average = config, model, average
        self.opponents = Opponents(config, average)
        plays_matches = config.episode == "match"
        self.matches = Matches(config.deals, config.house_rules, ranks) if plays_matches else None
        self.rollouts = Rollouts(config, model, ranks.threads, self.matches)
        self.works_ahead = ranks.device.type != "cpu"
        self._threads = Threads(ranks.threads)
        # Two, so that one batch is joined up while the next has the cores.
        self._batches = ThreadPoolExecutor(2)
        self._coming: collections.deque[Future[Experience]] = collections.deque()

    def gather(self, random: np.random.Generator, watch: Stopwatch, update: int) -> Experience:
        with players_named(self._config.opponents):
            player = self._player(random, update)
            if not (self.works_ahead and isinstance(player, SelfPlay)):
                return self._played(player, random, watch)
        starting = [player] if self._coming else [player, self._player(random, update)]
        for each, own in zip(starting, random.spawn(len(starting)), strict=True):
            self._coming.append(self._batches.submit(self._played, each, own, Stopwatch()))
        with watch("acting"):
            return self._coming.popleft().result()

    def _player(self, random: np.random.Generator, update: int) -> Exploring | SelfPlay:
        """A `SelfPlay` has its own copy of the weights, so learning may go on beside it."""
        config, policy = self._config, self._model.policy
        draws = seat_draws(config.deals, random)
        draws = self.matches.seat_draws(draws) if self.matches else draws
        lineup = self.opponents.lineup(draws, update, random)
        plain = config.has_plain_seating and not (self.matches or self._model.critic.reads_states)
        if plain and (compiled := compiled_if_quicker(policy)):
            valuer = (
                Valuer(compiled, copy.deepcopy(self._average), config) if config.forks else None
            )
            return SelfPlay(compiled, lineup, random, self._threads, valuer)
        if config.forks:
            raise ValueError("forks needs the built-in networks, and not very wide ones")
        return Exploring(policy, lineup, random)

    def _played(
        self, player: Exploring | SelfPlay, random: np.random.Generator, watch: Stopwatch
    ) -> Experience:
        company = player.company
        rollout = self.rollouts.play(company, random, watch)
        with watch("acting"):
            if self._config.forks and isinstance(player, SelfPlay):
                forks = player.forks()
                return Experience(
                    rollout, company.bot_seats, *forks.after(*player.lessons()), forks
                )
            return Experience(rollout, company.bot_seats, *player.lessons())
