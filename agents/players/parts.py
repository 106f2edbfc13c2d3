"""A player that has only a part of each deal, such as its endgame, while another has the rest."""

import functools
from collections.abc import Callable, Sequence
from typing import cast

import numpy as np

from shengji_env import ACTIONS, PASS, Agent, BatchAgent, Rules, block
from shengji_env.arrays import (
    Actions,
    Array,
    Flags,
    Masks,
    Observations,
    Rows,
    Seeds,
    Seen,
    as_array,
)
from shengji_env.envs.contracts import (
    ActsInBatches,
    ActsWithSeeds,
    KeepsState,
    ValuesActions,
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


class _Shared:
    """What two agents that share a seat want and offer between them."""

    def __init__(self, part: Part, base: Agent, other: Agent) -> None:
        self._part, self._agents = part, (other, base)
        self._offered = [*map(abilities_of, self._agents)]
        self.wants_history = any(each.history for each in self._offered)
        self.wants_state = any(each.all_seeing for each in self._offered)
        self.moves_whole = any(each.moves_whole for each in self._offered)
        self._start_values(0)

    def _start_values(self, rows: int) -> None:
        if any(each.values for each in self._offered):
            self.last_values = np.full((rows, ACTIONS), np.nan, np.float32)

    def _note_values(self, which: int, rows: Rows | slice) -> None:
        if self._offered[which].values:
            self.last_values[rows] = cast(ValuesActions, self._agents[which]).last_values


class _OneAtATime(_Shared):
    @property
    def refused_answers(self) -> int:
        return sum(getattr(each, "refused_answers", 0) for each in self._agents)

    def start_deal(self, seed: int) -> None:
        for agent in self._agents:
            if abilities_of(agent).state:
                cast(KeepsState, agent).start_deal(seed)

    def act(self, observation: Seen) -> int:
        which = int(self._part(cast(Observations, as_array(observation["observation"], "it"))))
        keys = ("observation", "action_mask", *self._offered[which].extras)
        shown = {key: array for key, array in observation.items() if key in keys}
        action = self._agents[which].act(cast(Seen, shown))
        self._start_values(1)
        self._note_values(which, slice(None))
        return action


class _InBatches(_Shared, BatchAgent):
    def __init__(self, part: Part, base: Agent, other: Agent, seed: int | None) -> None:
        _Shared.__init__(self, part, base, other)
        BatchAgent.__init__(self, seed)
        self.harmless = all(each.harmless for each in self._offered)

    def act_seeded(
        self, observations: Observations, masks: Masks, seeds: Seeds, *extras: Array
    ) -> Actions:
        observations, masks = checked_decisions(observations, masks)
        by_key = dict(zip(extras_of(self), extras, strict=True))
        actions, is_own = np.full(len(masks), PASS), self._part(observations)
        self._start_values(len(masks))
        for has_part, (agent, offered) in enumerate(zip(self._agents, self._offered, strict=True)):
            if len(rows := np.flatnonzero((is_own == has_part) & masks.any(1))):
                seen = observations[rows], masks[rows]
                more = [by_key[key][rows] for key in offered.extras]
                if offered.seeds:
                    actions[rows] = cast(ActsWithSeeds, agent).act_seeded(*seen, seeds[rows], *more)
                else:
                    actions[rows] = cast(ActsInBatches, agent).act_batch(*seen, *more)
                self._note_values(has_part, rows)
        return actions


def only_in(part: Part, base: Agent, other: Agent, seed: int | None = 0) -> Agent:
    """Return a player that is `base` in that part of a deal, and `other` in the rest."""
    if abilities_of(base).batches and abilities_of(other).batches:
        return _InBatches(part, base, other, seed)
    return _OneAtATime(part, base, other)
