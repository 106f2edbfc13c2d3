"""The other players in training: who they are, and which seats they get."""

import collections
import contextlib
import copy
import functools
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from torch import Tensor

from agents.neural.model import Model
from agents.neural.player import NeuralAgent
from agents.registry import Recipe, resolve
from agents.rule_based.players import HeuristicAgent
from shengji_env import CALLER, SEATS, Agent, AgentError, BatchAgent, Lineup
from shengji_env.arrays import Actions, Floats, Masks, Observations, Scores, Seating, Seeds
from shengji_env.features import legal_actions

from ..config import SNAPSHOTS, Config
from .kernels.self_play import HEURISTIC_NOISE

_BOT_SEATS = 2 / 3  # the share, in the mixed deals


def noisy_actions(
    scores: Scores, masks: Masks, noise: float, random: np.random.Generator
) -> Actions:
    legal = legal_actions(masks)
    jolts = noise * random.gumbel(size=len(legal.rows))
    return legal.actions[legal.argmax(scores[legal.rows, legal.actions] + jolts)]


class _NoisyHeuristic(BatchAgent):
    """In mixed self-play it slips a little, so that the policy does not lean on its exact habits."""

    harmless = True

    def __init__(self, random: np.random.Generator) -> None:
        super().__init__()
        self._noise, self._heuristic = random, HeuristicAgent()

    def act_seeded(self, observations: Observations, masks: Masks, seeds: Seeds) -> Actions:
        scores = self._heuristic.score_actions(observations, masks)
        return noisy_actions(scores, masks, HEURISTIC_NOISE, self._noise)


@contextlib.contextmanager
def players_named(names: Sequence[str]) -> Iterator[None]:
    """A line-up knows a player that fails only by its number."""
    try:
        yield
    except AgentError as error:
        raise ValueError(f"{names[error.player]} {error.problem}") from None


def seat_draws(deals: int, random: np.random.Generator) -> Floats:
    """For each deal, a number from 0 to 1 that chooses its opponent, then one for each seat."""
    return np.hstack([random.random((deals, 1)), random.random((deals, SEATS))])


def seating_for(config: Config, draws: Floats) -> Seating:
    """CALLER in the policy's seats. A deal's other seats all go to one of the opponents."""
    of_deal, of_seats = draws[:, :1], draws[:, 1:]
    if config.learner_seats:
        bots = of_seats.argsort(1).argsort(1) >= config.learner_seats
    else:
        bots = (of_deal < config.mixed_share) & (of_seats < _BOT_SEATS)
        of_deal = of_deal / (config.mixed_share or 1)
    return np.where(bots, (of_deal * len(config.opponents)).astype(np.int64), CALLER)


class Opponents:
    """`snapshots` holds the weights of the latest few past policies."""

    def __init__(self, config: Config, average: Model) -> None:
        self._config, self._average = config, average
        most = config.kept_snapshots if SNAPSHOTS in config.opponents else 0
        self.snapshots: collections.deque[dict[str, Tensor]] = collections.deque(maxlen=most)

    @functools.cached_property
    def recipes(self) -> dict[str, Recipe]:
        """Each is read once, whatever becomes of its file."""
        return {name: resolve(name) for name in self._config.opponents if name != SNAPSHOTS}

    @functools.cached_property
    def _past_self(self) -> Model:
        return copy.deepcopy(self._average)

    def lineup(self, draws: Floats, update: int, random: np.random.Generator) -> Lineup:
        config = self._config
        if self.snapshots.maxlen:
            if not self.snapshots or (update - config.warm_start) % config.snapshot_updates == 0:
                self.snapshots.append(copy.deepcopy(self._average.policy.state_dict()))
            # One serves the whole update, since each network costs a call at every step.
            chosen = self.snapshots[int(random.integers(len(self.snapshots)))]
            self._past_self.policy.load_state_dict(chosen)
        lineup = Lineup([self._maker(name, random) for name in config.opponents])
        lineup.seat(seating_for(config, draws))
        return lineup

    def _maker(self, name: str, random: np.random.Generator) -> Callable[[], Agent]:
        if name == SNAPSHOTS:
            return lambda: NeuralAgent(self._past_self, temperature=1.0)
        if name == "heuristic" and not self._config.learner_seats:
            return lambda: _NoisyHeuristic(random)
        return seeded_maker(self.recipes[name], random)


def seeded_maker(recipe: Recipe, random: np.random.Generator) -> Callable[[], Agent]:
    """Each instance gets a new seed, from a stream that leaves `random`'s own numbers as they were."""
    seeds = random.spawn(1)[0]
    return lambda: recipe.build(int(seeds.integers(2**32)))
