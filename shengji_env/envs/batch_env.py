"""Thousands of deals a call: the tuned path."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from ..engine import batch, single
from ..engine.chance import derive_seed
from ..engine.constants import ACTIONS, NOTHING, PASS, SEATS
from ..engine.history import LOG
from ..engine.layout import ALL_SEEING, OBSERVATION, OBSERVATION_SIZE, STATE_SIZE
from ..engine.state import STATE
from ..game.game import RANDOM, Game, drawn_or_fixed
from ..game.illegal import IllegalMove, explain_action
from ..game.notation import seat_number, seed_number, whole_number
from ..game.raw_deal import RawDeal
from ..game.rules import DEFAULT_RULES, Rules, checked_rules
from ..observation import HISTORY_SHAPE

MOST_DEALS = 2**22
_DEALS_PER_THREAD = 128  # fewer are not worth waking a thread for
_NO_HISTORY = np.empty((0, *HISTORY_SHAPE), np.int8)


class Step(NamedTuple):
    """A row for each deal. Where `done`, the last three describe the deal that just ended."""

    observation: Any  # int8[N, D], of `seat`
    action_mask: Any  # int8[N, 217]
    seat: Any  # int64[N]
    done: Any  # bool[N]
    rewards: Any  # float32[N, 6]
    points: Any  # int32[N, 6]
    dealer_side: Any  # bool[N, 6]
    history: Any = None  # int8[N, 1024, 5], if it was asked for


_COLUMNS = (
    ((OBSERVATION_SIZE,), np.int8),
    ((ACTIONS,), np.int8),
    ((), np.int64),
    ((), np.bool_),
    ((SEATS,), np.float32),
    ((SEATS,), np.int32),
    ((SEATS,), np.bool_),
    (HISTORY_SHAPE, np.int8),
)


class BatchEnv:
    """Independent deals, stepped together. Forced picks are played inside.

    With `autoreset` a finished deal restarts in the same step. Without it the deal stays `done`
    with an empty mask, pays its rewards once, and ignores its action.
    """

    def __init__(
        self,
        num_envs: int = 1024,
        seed: int | None = 0,
        threads: int = 1,
        rules: Rules = DEFAULT_RULES,
        autoreset: bool = True,
        *,
        level: str = RANDOM,
        dealer: int | str | None = RANDOM,
        history: bool = False,
    ) -> None:
        self.num_envs = whole_number(num_envs, "num_envs", 1, MOST_DEALS)
        self.threads = whole_number(threads, "threads", 1, 1024)
        self.rules, self.autoreset, self.history = checked_rules(rules), autoreset, history
        self._seed, self._resets = seed_number(seed), 0
        self._states = np.zeros(num_envs, STATE)
        self._logs = np.zeros(num_envs if history else 0, LOG)
        self._lanes = np.zeros(num_envs, batch.LANE)
        self._lanes["rules"], self._lanes["autoreset"] = rules.encode(), autoreset
        self._lanes["level"], self._lanes["dealer"] = drawn_or_fixed(level, dealer)
        self._all_rows = np.arange(num_envs, dtype=np.int64)
        self._columns = _COLUMNS if history else _COLUMNS[:-1]
        self._pool: ThreadPoolExecutor | None = None

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_pool": None}

    @property
    def deal_seeds(self) -> Any:
        """Of the deals in progress: `Game.draw` gives the same deal for each."""
        return self._lanes["seed"].copy()

    def new_buffers(self, count: int | None = None) -> Step:
        """Arrays to pass as `out=`, for a caller that would rather reuse them."""
        count = self.num_envs if count is None else count
        return Step(*[np.empty((count, *shape), dtype) for shape, dtype in self._columns])

    def reset(
        self,
        seed: int | None = None,
        *,
        deal_seeds: Sequence[int] | Any = None,
        games: Sequence[Game] | None = None,
        rows: Any = None,
        out: Step | None = None,
    ) -> Step:
        """Start new deals: the next ones from the batch's seed, those of `deal_seeds`, or `games`."""
        if rows is not None:
            self._check_started()
        rows = self._checked_rows(rows)
        out = self._checked_buffers(out, len(rows))
        if deal_seeds is not None and games is not None:
            raise ValueError("give deal_seeds or games, not both")
        for name, given in (("deal_seeds", deal_seeds), ("games", games)):
            if given is not None and len(given) != len(rows):
                raise ValueError(f"{name} must have {len(rows)} entries, not {len(given)}")
        for index, game in enumerate(games or ()):
            if not isinstance(game, Game) or game.phase == "over":
                raise ValueError(f"games[{index}] must be a Game that is not over")
        seeds = np.array(
            [seed_number(each) for each in (() if deal_seeds is None else deal_seeds)], np.int64
        )

        if seed is not None:
            self._seed, self._resets = seed_number(seed), 0
        if deal_seeds is None:
            seeds = np.empty(len(rows), np.int64)
            batch.draw_seeds(derive_seed(self._seed, self._resets), seeds)
        self._resets += 1
        self._lanes["seed"][rows] = seeds
        batch.start_deals(self._states, self._lanes, self._logs, rows)
        memory = self._states.view(np.uint8).reshape(self.num_envs, -1)
        for row, game in zip(rows, games or (), strict=False):
            memory[row] = game._raw.memory
            if self.history:
                self._logs[row] = game._log()[0]
        return self._advance(rows, np.full(len(rows), NOTHING, np.int64), out)

    def start_from_states(self, trials: Iterable[tuple[Any, Any]]) -> Step:
        """For search: in each (engine states, legal actions), try every action on every state."""
        memory, picks = self._states.view(np.uint8).reshape(self.num_envs, -1), []
        for states, actions in trials:
            picks.append(np.repeat(actions, len(states)))
            part, memory = np.split(memory, [len(picks[-1])])
            part.reshape(len(actions), -1)[:] = states.view(np.uint8)
        self._lanes["over"], self._resets = False, self._resets + 1
        return self._advance(self._all_rows, np.concatenate(picks), self.new_buffers())

    def fast_forward(self, mover: Callable[[Any, Any, Any], None], rows: Any, seats: Any) -> Step:
        """For the single seat: a compiled player moves until `seats` have a choice. It logs no history."""
        mover(self._states, rows, seats)
        return self._advance(
            rows, np.full(len(rows), NOTHING, np.int64), self.new_buffers(len(rows))
        )

    def step(self, actions: Any, *, rows: Any = None, out: Step | None = None) -> Step:
        """One action for each deal; or, with ascending `rows`, for those deals, and report on them."""
        self._check_started()
        rows = self._checked_rows(rows)
        out = self._checked_buffers(out, len(rows))
        given = np.asarray(actions)
        if given.shape != rows.shape or given.dtype.kind not in "iu":
            raise ValueError(
                f"actions must be {len(rows)} integers, not {given.dtype} of shape {given.shape}"
            )
        actions = np.ascontiguousarray(given, np.int64)
        if (index := batch.first_illegal(self._lanes, rows, actions)) != NOTHING:
            raise BatchIllegalMove(index, self._explain(rows[index], int(given[index])))
        return self._advance(rows, actions, out)

    def state(self, rows: Any = None) -> Any:
        """The all-seeing view of each deal: int8[N, STATE_SIZE]."""
        self._check_started()
        rows = self._checked_rows(rows)
        states = np.empty((len(rows), STATE_SIZE), np.int8)
        single.observe_all(self._states, rows, states.view(ALL_SEEING)[:, 0])
        return states

    def observe(self, row: int, seat: int) -> dict[str, Any]:
        """Any seat's observation in one deal, as `Game.observe` gives it."""
        self._check_started()
        row = whole_number(row, "row", 0, self.num_envs - 1)
        logs = self._logs[row : row + 1] if self.history else None
        return RawDeal(self._states[row].tobytes()).observe(seat_number(seat), logs)

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown()
            self._pool = None

    def _check_started(self) -> None:
        if not self._resets:
            raise RuntimeError("call reset() first")

    def _checked_rows(self, rows: Any) -> Any:
        if rows is None:
            return self._all_rows
        rows = np.asarray(rows)
        whole = rows.ndim == 1 and len(rows) and rows.dtype.kind in "iu"
        if not (
            whole and rows[0] >= 0 and rows[-1] < self.num_envs and (rows[1:] > rows[:-1]).all()
        ):
            raise ValueError(f"rows must be one or more ascending integers below {self.num_envs}")
        return np.ascontiguousarray(rows, np.int64)

    def _checked_buffers(self, out: Step | None, count: int) -> Step:
        if out is None:
            return self.new_buffers(count)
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

    def _explain(self, row: int, action: int) -> IllegalMove:
        if not 0 <= action <= PASS:
            return IllegalMove("bad_action", detail=str(action))
        return explain_action(RawDeal(self._states[row].tobytes()), action)

    def _advance(self, rows: Any, actions: Any, out: Step) -> Step:
        arguments = (
            *(self._states, self._lanes, self._logs, rows, actions),
            *(out.observation.view(OBSERVATION)[:, 0], out.action_mask, out.seat, out.rewards),
            *(out.done, out.points, out.dealer_side, out.history if self.history else _NO_HISTORY),
        )
        threads = max(1, min(self.threads, len(rows) // _DEALS_PER_THREAD))
        shares = np.empty((threads, batch.SHARE_WORDS), np.int64)
        batch.share_out(len(rows), shares)
        jobs = []
        if threads > 1:
            pool = self._pool = self._pool or ThreadPoolExecutor(self.threads - 1)
            jobs = [
                pool.submit(batch.advance, each, shares, *arguments) for each in range(1, threads)
            ]
        if not batch.advance(0, shares, *arguments):
            for job in jobs:
                if not job.cancel():  # a thread that has not woken yet has nothing left to do
                    job.result()
        return out


class BatchIllegalMove(IllegalMove):
    """The first illegal action of a batch, at `index`. No deal has moved."""

    def __init__(self, index: int, refusal: IllegalMove) -> None:
        super().__init__(*refusal.args)
        self.index, self.args = index, (index, refusal)

    def __str__(self) -> str:
        return f"actions[{self.index}]: {super().__str__()}"
