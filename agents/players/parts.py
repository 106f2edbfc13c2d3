"""A player that has only a part of each deal, such as its endgame, while another has the rest."""

import functools
from collections.abc import Callable, Sequence
from typing import cast

import numpy as np

from shengji_env import PASS, Agent, BatchAgent, Rules, block
from shengji_env.arrays import Actions, Array, Flags, Masks, Observations, Seeds, Seen, as_array
from shengji_env.envs.contracts import (
    ActsInBatches,
    ActsWithSeeds,
    KeepsState,
    abilities_of,
    extras_of,
)
from shengji_env.game.notation import PHASE_NAMES
from shengji_env.observation import checked_decisions

FEWEST_CARDS, MOST_CARDS = 2, Rules(seats=4).hand_size  # with one card there is no choice left
PHASES = tuple(name for name in PHASE_NAMES if name != "over")

Part = Callable[[Observations], Flags]


def _in_phases(names: Sequence[str], observations: Observations) -> Flags:
    return np.isin(block(observations, "phase").argmax(-1), [*map(PHASE_NAMES.index, names)])


def _in_endgame(cards: int, observations: Observations) -> Flags:
    return _in_phases(["play"], observations) & (block(observations, "hand_size") <= cards)


def endgame(cards: int) -> Part:
    """From the first trick that begins with at most this many cards in each hand."""
    return functools.partial(_in_endgame, cards)


def phases(names: Sequence[str]) -> Part:
    for name in (each for each in names if each not in PHASES):
        raise ValueError(f"the phases are {', '.join(PHASES)}, not {name!r:.40}")
    return functools.partial(_in_phases, names)


class _OneAtATime:
    def __init__(self, part: Part, base: Agent, other: Agent) -> None:
        self._part, self._agents = part, (other, base)
        self._offered = [*map(abilities_of, self._agents)]
        self.wants_history = any(each.history for each in self._offered)
        self.wants_state = any(each.all_seeing for each in self._offered)

    @property
    def refusals(self) -> int:
        return sum(getattr(agent, "refusals", 0) for agent in self._agents)

    def start_deal(self, seed: int) -> None:
        for agent in self._agents:
            if abilities_of(agent).state:
                cast(KeepsState, agent).start_deal(seed)

    def act(self, observation: Seen) -> int:
        is_own = self._part(cast(Observations, as_array(observation["observation"], "it")))
        keys = ("observation", "action_mask", *self._offered[bool(is_own)].extras)
        shown = {key: array for key, array in observation.items() if key in keys}
        return self._agents[bool(is_own)].act(cast(Seen, shown))


class _InBatches(BatchAgent):
    def __init__(self, part: Part, base: Agent, other: Agent, seed: int | None) -> None:
        super().__init__(seed)
        self._part, self._agents = part, (other, base)
        self._offered = [*map(abilities_of, self._agents)]
        self.wants_history = any(each.history for each in self._offered)
        self.wants_state = any(each.all_seeing for each in self._offered)
        self.harmless = all(each.harmless for each in self._offered)

    def act_seeded(
        self, observations: Observations, masks: Masks, seeds: Seeds, *extras: Array
    ) -> Actions:
        observations, masks = checked_decisions(observations, masks)
        by_key = dict(zip(extras_of(self), extras, strict=True))
        actions, is_own = np.full(len(masks), PASS), self._part(observations)
        for has_part, (agent, offered) in enumerate(zip(self._agents, self._offered, strict=True)):
            if len(rows := np.flatnonzero((is_own == has_part) & masks.any(1))):
                seen = observations[rows], masks[rows]
                more = [by_key[key][rows] for key in offered.extras]
                if offered.seeds:
                    actions[rows] = cast(ActsWithSeeds, agent).act_seeded(*seen, seeds[rows], *more)
                else:
                    actions[rows] = cast(ActsInBatches, agent).act_batch(*seen, *more)
        return actions


def only_in(part: Part, base: Agent, other: Agent, seed: int | None = 0) -> Agent:
    """Return a player that is `base` in that part of a deal, and `other` in the rest."""
    if abilities_of(base).batches and abilities_of(other).batches:
        return _InBatches(part, base, other, seed)
    return _OneAtATime(part, base, other)
