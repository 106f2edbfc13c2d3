"""Short deals: the heuristic plays every seat until few cards are left."""

from collections.abc import Mapping
from typing import cast

import numpy as np

from shengji_env import Agent, BatchAgent, Rules, block
from shengji_env.arrays import Actions, Flags, Histories, Masks, Observations, Seeds, Seen, as_array
from shengji_env.envs.contracts import ActsInBatches, ActsWithSeeds, KeepsState, abilities_of
from shengji_env.game.notation import PHASE_NAMES

from .rule_based import HeuristicAgent

FEWEST_CARDS, MOST_CARDS = 2, Rules(seats=4).hand_size  # with one card there is no choice left
_PLAY = PHASE_NAMES.index("play")


def in_endgame(observations: Observations, cards: int) -> Flags:
    """From the first trick that begins with at most this many cards in each hand."""
    playing = block(observations, "phase")[..., _PLAY] > 0
    return playing & (block(observations, "hand_size") <= cards)


class _OneAtATime:
    def __init__(self, base: Agent, cards: int) -> None:
        self.base, self.cards, self._heuristic = base, cards, HeuristicAgent()
        self.wants_history = abilities_of(base).history

    def start_deal(self, seed: int) -> None:
        if abilities_of(self.base).state:
            cast(KeepsState, self.base).start_deal(seed)

    def act(self, observation: Seen) -> int:
        if in_endgame(cast(Observations, as_array(observation["observation"], "it")), self.cards):
            return self.base.act(observation)
        return self._heuristic.act(cast(Mapping[str, object], observation))


class _InBatches(BatchAgent):
    def __init__(self, base: Agent, cards: int, seed: int | None) -> None:
        super().__init__(seed)
        self.base, self.cards, self._heuristic = base, cards, HeuristicAgent()
        self._offered = abilities_of(base)
        self.wants_history, self.harmless = self._offered.history, self._offered.harmless

    def act_seeded(
        self, observations: Observations, masks: Masks, seeds: Seeds, *histories: Histories
    ) -> Actions:
        actions = self._heuristic.act_seeded(observations, masks, seeds)
        if len(rows := np.flatnonzero(in_endgame(observations, self.cards) & masks.any(1))):
            seen, events = (observations[rows], masks[rows]), [each[rows] for each in histories]
            if self._offered.seeds:
                actions[rows] = cast(ActsWithSeeds, self.base).act_seeded(
                    *seen, seeds[rows], *events
                )
            else:
                actions[rows] = cast(ActsInBatches, self.base).act_batch(*seen, *events)
        return actions


def only_in_endgame(base: Agent, cards: int, seed: int | None = 0) -> Agent:
    """A player that is `heuristic` until the endgame, and `base` in it."""
    return _InBatches(base, cards, seed) if abilities_of(base).batches else _OneAtATime(base, cards)
