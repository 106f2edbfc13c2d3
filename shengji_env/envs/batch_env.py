"""Thousands of deals a call: the tuned path."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from ..arrays import (
    Actions,
    AllSeeingStates,
    Array,
    ArrayLike,
    Flags,
    Histories,
    Masks,
    Observations,
    Points,
    Rewards,
    Rows,
    Seats,
    Seeds,
    Seen,
    as_array,
    integers,
    records_in,
    whole_number,
)
from ..engine import batch
from ..engine.constants import ACTIONS, NOTHING
from ..engine.history import LOG
from ..engine.layout import OBSERVATION, OBSERVATION_SIZE
from ..engine.state import STATE
from ..game.game import Game
from ..game.illegal import BatchIllegalMove, explain_action
from ..game.notation import seat_number
from ..game.positions import Positions, memory_of
from ..game.raw_deal import RawDeal
from ..game.rules import DEFAULT_RULES, Rules, RulesLike, as_rules
from ..game.starts import RANDOM, drawn_or_fixed
from ..observation import history_shape
from ..seeds import derive_seed, drawn_seeds, seed_number
from .episodes import OPENING, checked_episode
from .rendering import Frame, checked_render_mode, render

MOST_DEALS = 2**22
_DEALS_PER_THREAD = 128  # fewer are not worth waking a thread for
_NO_HISTORY = np.empty((0, *history_shape()), np.int8)


class Step(NamedTuple):
    """A row for each deal. Where `deal_done`, `rewards` and the next two describe that deal."""

    observation: Observations  # of `seat`
    action_mask: Masks
    seat: Seats
    done: Flags  # the episode has just ended
    rewards: Rewards
    points: Points
    dealer_side: Flags  # [N, seats]
    deal_done: Flags  # the same as `done`, unless episodes are matches
    match_winners: Flags  # [N, seats]: set where a match is `done`
    history: Histories | None = None  # if it was asked for


def _columns_for(rules: Rules) -> tuple[tuple[tuple[int, ...], type], ...]:
    """The shape of a row, and the type, of each array of a step."""
    by_seat = (rules.seats,)
    return (
        ((OBSERVATION_SIZE,), np.int8),
        ((ACTIONS,), np.int8),
        ((), np.int64),
        ((), np.bool_),
        (by_seat, np.float32),
        (by_seat, np.int32),
        (by_seat, np.bool_),
        ((), np.bool_),
        (by_seat, np.bool_),
        (history_shape(rules), np.int8),
    )


class BatchEnv:
    """Independent deals or matches, stepped together. Forced picks are played inside.

    With `autoreset` a finished episode restarts in the same step. Without it the row stays `done`
    with an empty mask, pays its rewards once, and ignores its action.
    """

    def __init__(
        self,
        num_envs: int = 1024,
        seed: int | None = 0,
        threads: int = 1,
        rules: RulesLike = DEFAULT_RULES,
        autoreset: bool = True,
        *,
        level: str = RANDOM,
        dealer: int | str | None = RANDOM,
        history: bool = False,
        episode: str = "deal",
        render_mode: str | None = None,
    ) -> None:
        self.num_envs = whole_number(num_envs, "num_envs", 1, MOST_DEALS)
        self.threads = whole_number(threads, "threads", 1, 1024)
        self.rules = rules = as_rules(rules)
        self.autoreset, self.history = autoreset, history
        self.episode, self.render_mode = checked_episode(episode), checked_render_mode(render_mode)
        if episode == "match":
            level = OPENING["level"] if level == RANDOM else level
            dealer = OPENING["dealer"] if dealer == RANDOM else dealer
        self._seed, self._resets = seed_number(seed), 0
        self._states = np.zeros(self.num_envs, STATE)
        self._logs = np.zeros(self.num_envs if history else 0, LOG)
        self._lanes = lanes = np.zeros(self.num_envs, batch.LANE)
        lanes["rules"], lanes["autoreset"] = rules.record, autoreset
        lanes["plays_matches"] = episode == "match"
        lanes["level"], lanes["dealer"] = drawn_or_fixed(level, dealer, rules)
        self._all_rows = np.arange(self.num_envs, dtype=np.int64)
        self._columns = _columns_for(rules)[: None if history else -1]
        self._pools: dict[int, ThreadPoolExecutor] = {}  # by process: a fork copies no threads

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"_pools": {}}

    @property
    def deal_seeds(self) -> Seeds:
        """Of the deals in progress: each shuffles as `Game.draw` does. A given deal has -1."""
        return self._lanes["deal_seed"].copy()

    @property
    def match_seeds(self) -> Seeds:
        """Of the matches in progress: each deals as `Match` does."""
        if self.episode != "match":
            raise AttributeError('only a batch with episode="match" has match_seeds')
        return self._lanes["seed"].copy()

    def new_buffers(self, count: int | None = None) -> Step:
        """Arrays to pass as `out=`, for a caller that would rather reuse them."""
        count = self.num_envs if count is None else count
        arrays: list[Array] = [np.empty((count, *shape), dtype) for shape, dtype in self._columns]
        return Step._make(arrays if self.history else [*arrays, None])

    def reset(
        self,
        seed: int | None = None,
        *,
        deal_seeds: Sequence[int] | Seeds | None = None,
        match_seeds: Sequence[int] | Seeds | None = None,
        games: Sequence[Game] | Positions | None = None,
        rows: ArrayLike | None = None,
        out: Step | None = None,
    ) -> Step:
        """Start new episodes: the next from the batch's seed, those of the given seeds, or `games`."""
        if rows is not None:
            self._check_started()
        chosen = self._checked_rows(rows)
        out = self._checked_buffers(out, len(chosen))
        seeds, others = (deal_seeds, match_seeds)[:: 1 if self.episode == "deal" else -1]
        if others is not None:
            raise ValueError(f'with episode="{self.episode}", reset takes {self.episode}_seeds')
        if deal_seeds is not None and games is not None:
            raise ValueError("give deal_seeds or games, not both")
        if seeds is not None and len(seeds) != len(chosen):
            raise ValueError(
                f"{self.episode}_seeds must have {len(chosen)} entries, not {len(seeds)}"
            )
        given = None if seeds is None else [seed_number(each) for each in seeds]
        positions = None if games is None else self._checked_positions(games, len(chosen))

        if seed is not None:
            self._seed, self._resets = seed_number(seed), 0
        lanes = self._lanes
        lanes["seed"][chosen] = given or drawn_seeds(
            derive_seed(self._seed, self._resets), len(chosen)
        )
        self._resets += 1
        if positions is not None:
            lanes["deal_seed"][chosen], lanes["deal"][chosen] = NOTHING, 0
            return self._put(positions, chosen, out)
        batch.start_episodes(self._states, lanes, self._logs, chosen)
        return self._advance(chosen, np.full(len(chosen), NOTHING, np.int64), out)

    def step(
        self, actions: ArrayLike, *, rows: ArrayLike | None = None, out: Step | None = None
    ) -> Step:
        """One action for each deal; or, with ascending `rows`, for those deals, and report on them."""
        self._check_started()
        chosen = self._checked_rows(rows)
        out = self._checked_buffers(out, len(chosen))
        picks = integers(actions, len(chosen), "actions")
        if (index := batch.first_illegal(self._lanes, chosen, picks)) != NOTHING:
            deal = RawDeal(self._states[chosen[index]].tobytes())
            raise BatchIllegalMove(index, explain_action(deal, int(picks[index])))
        return self._advance(chosen, picks, out)

    def positions(self, rows: ArrayLike | None = None) -> Positions:
        """Copies of the deals in progress."""
        self._check_started()
        whole = Positions(self._states, self._logs if self.history else None)
        return whole.take(self._checked_rows(rows))

    def resume(self, positions: Positions, rows: ArrayLike | None = None) -> Step:
        """Put later positions in place of the deals in progress. Their episodes go on."""
        self._check_started()
        chosen = self._checked_rows(rows)
        checked = self._checked_positions(positions, len(chosen))
        return self._put(checked, chosen, self.new_buffers(len(chosen)))

    def state(self, rows: ArrayLike | None = None) -> AllSeeingStates:
        """The all-seeing view of each deal."""
        self._check_started()
        return Positions(self._states).state(self._checked_rows(rows))

    def observe(self, row: int, seat: int) -> Seen:
        """Any seat's observation in one deal, as `Game.observe` gives it."""
        self._check_started()
        row = whole_number(row, "row", 0, self.num_envs - 1)
        memory = [each[row].tobytes() for each in (self._states, self._logs) if len(each)]
        return RawDeal(*memory).observe(seat_number(seat, self.rules.seats), self.history)

    def render(self, row: int = 0) -> Frame:
        """One deal, as the seat to move sees it. The last trick is shown only with `history`."""
        return render(self.positions([row]).game(0), self.render_mode)

    def close(self) -> None:
        if pool := self._pools.pop(os.getpid(), None):
            pool.shutdown()

    def _check_started(self) -> None:
        if not self._resets:
            raise RuntimeError("call reset() first")

    def _checked_rows(self, given: ArrayLike | None) -> Rows:
        if given is None:
            return self._all_rows
        array = as_array(given, "rows")
        if array.ndim == 1 and len(array) and array.dtype.kind in "iu":
            rows = array.astype(np.int64)  # a copy: the caller's may be one of the `out` arrays
            if rows[0] >= 0 and rows[-1] < self.num_envs and (rows[1:] > rows[:-1]).all():
                return rows
        raise ValueError(f"rows must be one or more ascending integers below {self.num_envs}")

    def _checked_positions(self, games: Sequence[Game] | Positions, count: int) -> Positions:
        if len(games) != count:
            raise ValueError(f"games must have {count} entries, not {len(games)}")
        positions = games if isinstance(games, Positions) else Positions.of(games)
        if self.history and positions.logs is None:
            raise ValueError("these positions have no history, and this batch keeps one")
        if positions is not games and positions.over.any():
            raise ValueError(f"games[{positions.over.argmax()}] must be a Game that is not over")
        sizes = positions.states["table"]["rules"]["table_size"]
        if len(wrong := np.flatnonzero(sizes != self.rules.record["table_size"])):
            raise ValueError(
                f"games[{wrong[0]}] must have this batch's {self.rules.seats} seats and "
                f"{self.rules.decks} decks: give the batch the same rules"
            )
        return positions

    def _checked_buffers(self, out: Step | None, count: int) -> Step:
        if out is None:
            return self.new_buffers(count)
        if not isinstance(out, Step):
            raise ValueError("out must be a Step, such as new_buffers() returns")
        for name, array, (shape, dtype) in zip(Step._fields, out, self._columns, strict=False):
            if not (
                isinstance(array, np.ndarray)
                and array.shape == (count, *shape)
                and array.dtype == dtype
                and array.flags.carray
            ):
                raise ValueError(
                    f"out.{name} must be a writable C array, {dtype.__name__}{[count, *shape]}"
                )
        return out

    def _put(self, positions: Positions, rows: Rows, out: Step) -> Step:
        memory_of(self._states)[rows] = memory_of(positions.states)
        if self.history and positions.logs is not None:
            memory_of(self._logs)[rows] = memory_of(positions.logs)
        self._lanes["over"][rows] = False
        return self._advance(rows, np.full(len(rows), NOTHING, np.int64), out)

    def _advance(self, rows: Rows, actions: Actions, out: Step) -> Step:
        arguments = (
            *(self._states, self._lanes, self._logs, rows, actions),
            *(records_in(out.observation, OBSERVATION), out.action_mask, out.seat, out.rewards),
            *(out.done, out.points, out.dealer_side, out.deal_done, out.match_winners),
            out.history if self.history else _NO_HISTORY,
        )
        threads = max(1, min(self.threads, len(rows) // _DEALS_PER_THREAD))
        shares = np.empty((threads, batch.SHARE_WORDS), np.int64)
        batch.share_out(len(rows), shares)
        jobs = [
            self._pool().submit(batch.advance, each, shares, *arguments)
            for each in range(1, threads)
        ]
        if not batch.advance(0, shares, *arguments):
            for job in jobs:
                if not job.cancel():  # a thread that has not woken yet has nothing left to do
                    job.result()
        return out

    def _pool(self) -> ThreadPoolExecutor:
        if os.getpid() not in self._pools:
            self._pools = {os.getpid(): ThreadPoolExecutor(self.threads - 1)}
        return self._pools[os.getpid()]
