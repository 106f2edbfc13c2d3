"""Playing deals, and keeping what the critic needs.

Each update plays whole deals, seeded by the update's number. So no deal is ever half played, and
a resumed run is the run that would have been.
"""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from agents.endgame import in_endgame
from agents.neural.model import Model
from agents.rule_based.players import HeuristicAgent
from agents.search.lookahead import at_rest, places_from
from shengji_env import SEATS, BatchEnv, Lineup, Step, block
from shengji_env.arrays import (
    Actions,
    AllSeeingStates,
    Array,
    Columns,
    Flags,
    Floats,
    Records,
    Rewards,
    Rows,
    Seats,
)
from shengji_env.envs.playing import Turn, last_steps, play_on
from shengji_env.features import critic_features
from shengji_env.game.notation import PHASE_NAMES
from shengji_env.game.positions import joined_records
from shengji_env.seeds import drawn_seeds

from ..config import Config
from .kernels.self_play import FITTED_BEFORE_PLAY
from .matches import Matches, win_chances
from .rewards import Outcome, Prize, rewards_for
from .stopwatch import Stopwatch

_PLAY = PHASE_NAMES.index("play")


class Positions(NamedTuple):
    """What the critic values, in the order played: deals with no trick or move under way."""

    deal_features: Floats
    seat_features: Floats
    bot_seats: Flags  # [N, 6], from the seat to move: the seats that the policy does not play
    deal: Rows
    seat: Seats
    in_play: Flags
    fitted: Flags  # the critic learns from it, where the others only serve as baselines
    states: AllSeeingStates | None = None  # if the critic reads them


class Rollout(NamedTuple):
    positions: Positions
    rewards: Rewards
    ends: Step  # a row for each deal, as it ended
    next_deals: Positions | None  # of the matches that go on
    advances: Floats | float = 0.0  # on the match's prize; over a match they sum to a constant


class Decisions(NamedTuple):
    """One step of the deals that are not over."""

    batch: BatchEnv
    deals: Rows
    step: Step
    positions: Rows  # each deal's latest row of `Positions`


class Company(NamedTuple):
    """Who plays. `move` is given the line-up's actions, fills in the caller's, and keeps samples.

    `play_out`, if there is one, does it all instead: it plays whole states to their ends.
    """

    lineup: Lineup
    bot_seats: Flags  # what the critic is told
    move: Callable[[Decisions, Actions], Actions] = lambda _, actions: actions
    play_out: Callable[[Records], Positions] | None = None
    thinned_to: float | None = None  # the share of the fitted positions to keep, and no others


def _concatenated(arrays: Sequence[Array]) -> Array:
    if len(arrays) == 1:
        return arrays[0]
    return joined_records(arrays) if arrays[0].dtype.names else np.concatenate(arrays)


def joined(parts: Sequence[Columns]) -> Columns:
    columns = zip(*parts, strict=True)
    arrays: list[Any] = [None if each[0] is None else _concatenated(each) for each in columns]
    return type(parts[0])(*arrays)


def _noting_dealers(turns: Iterable[Turn], dealers: Seats) -> Iterator[Turn]:
    """In a match, the step that ends a deal already shows the next one's dealer."""
    for turn in turns:
        if (ended := turn.after.deal_done).any():
            places = block(turn.before.observation, "dealer")[ended].argmax(1)
            dealers[turn.rows[ended]] = (turn.before.seat[ended] + places) % SEATS
        yield turn


def _in_play(step: Step) -> Flags:
    return block(step.observation, "phase")[:, _PLAY] > 0


class _Recorder:
    """Chooses for `play_on`, and keeps each position on the way."""

    def __init__(
        self,
        batch: BatchEnv,
        company: Company,
        keeps_states: bool,
        random: np.random.Generator,
        watch: Stopwatch,
    ) -> None:
        self._batch, self._company, self._keeps_states = batch, company, keeps_states
        self._random, self._watch = random, watch
        self._latest, self._count = np.full(batch.num_envs, -1), 0
        self.parts: list[Positions] = []

    def positions(self, step: Step, deals: Rows, chosen: Flags, fitted: Flags) -> Positions:
        deal, seat = deals[chosen], step.seat[chosen]
        states = self._batch.state(deal)
        features = critic_features(states, self._batch.threads)
        bots = self._company.bot_seats[deal[:, None], places_from(seat)]
        flags = _in_play(step)[chosen], fitted[chosen]
        return Positions(
            *features, bots, deal, seat, *flags, states if self._keeps_states else None
        )

    def _note_positions(self, step: Step, deals: Rows) -> None:
        share = self._company.thinned_to
        chances = (share or 1) * np.where(_in_play(step), 1, FITTED_BEFORE_PLAY)
        fitted = self._random.random(len(deals)) < chances
        kept = at_rest(step.observation) & (fitted if share else True) | (self._latest[deals] < 0)
        if count := int(kept.sum()):
            self.parts.append(self.positions(step, deals, kept, fitted))
            self._latest[deals[kept]] = self._count + np.arange(count)
            self._count += count

    def choose(self, step: Step, deals: Rows) -> Actions:
        with self._watch("critic"):
            self._note_positions(step, deals)
        with self._watch("acting"):
            decisions = Decisions(self._batch, deals, step, self._latest[deals])
            return self._company.move(decisions, self._company.lineup.act(step, deals))


class Rollouts:
    def __init__(self, config: Config, model: Model, threads: int, matches: Matches | None) -> None:
        self._config, self._model, self._threads, self._matches = config, model, threads, matches
        self.prize = Prize.of(config) if matches else Prize(0, 0)

    def play(self, company: Company, random: np.random.Generator, watch: Stopwatch) -> Rollout:
        """A deal for each row of the company's seating."""
        config, deals = self._config, np.arange(len(company.bot_seats))
        seed, dealers = int(random.integers(2**63)), np.zeros(len(deals), np.int64)
        batch = BatchEnv(
            len(deals),
            seed,
            self._threads,
            config.house_rules,
            autoreset=False,
            history=company.lineup.wants_history or self._model.policy.wants_history,
            episode=config.episode,
        )
        with watch("engine"), contextlib.closing(batch):
            seeds = drawn_seeds(seed, len(deals))
            step = batch.reset(games=self._matches.next_deals(seeds) if self._matches else None)
            company.lineup.start_deals(deals, seeds)
            owed = self._prize_ahead(step)
            if config.endgame:
                step = last_steps(step, _noting_dealers(self._openings(batch, step), dealers))
                if step.deal_done.all():  # long throws left no endgame
                    return self.play(company, random, watch)
            next_deals = None
            if company.play_out:
                with watch("acting"):
                    positions = company.play_out((played := batch.positions()).states)
                ends, dealers = batch.resume(played), played.dealers
            else:
                recorder = _Recorder(batch, company, self._model.critic.reads_states, random, watch)
                turns = play_on(batch, step, recorder.choose, waits=lambda now, _: now.deal_done)
                ends = last_steps(step, _noting_dealers(turns, dealers))
                positions = joined(recorder.parts)
                if (going := ~ends.done).any():
                    next_deals = recorder.positions(ends, deals, going, ~going)
            if self._matches:
                self._matches.advance(ends)
        won = ends.rewards > 0
        outcome = Outcome(
            ends.rewards, ends.points, dealers, ends.dealer_side, won, ends.match_winners
        )
        rewards = rewards_for(config, outcome)
        return Rollout(positions, rewards, ends, next_deals, self._prize_ahead(ends) - owed)

    def _prize_ahead(self, step: Step) -> Floats | float:
        """A prize twenty deals away is lost in the critic's errors, and the policy learns those.

        So each deal is advanced its change in the expected prize, and the last pays all of it back.
        Such potential-based shaping leaves the best policy as it was.
        """
        if not any(self.prize):
            return 0.0
        return ~step.done[:, None] * self.prize.expected(
            win_chances(step, self._config.house_rules)
        )

    def _openings(self, batch: BatchEnv, step: Step) -> Iterator[Turn]:
        heuristic, cards = HeuristicAgent(), self._config.endgame
        return play_on(
            batch,
            step,
            lambda now, _: heuristic.act_batch(now.observation, now.action_mask),
            waits=lambda now, _: now.deal_done | in_endgame(now.observation, cards),
        )
