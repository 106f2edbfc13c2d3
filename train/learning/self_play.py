"""An update's deals played in one compiled call, where the networks and the opponents allow it."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

import numpy as np

from agents.evaluator.kernels.layers import TILE
from agents.evaluator.kernels.policy import ACTION_COLUMNS, SITUATION_COLUMNS
from agents.evaluator.networks import CompiledPolicy
from agents.search.lookahead import places_from
from shengji_env import CALLER, SEATS, Lineup
from shengji_env.arrays import Floats, Records
from shengji_env.features.layout import DEAL, SEAT

from .forks import Forks, Valuer
from .kernels import self_play
from .kernels.drawing import PICK
from .kernels.forks import FORK, MOST_OPTIONS
from .optimizer import Diverged
from .rollouts import Company, Positions, joined
from .samples import Described

_ROOM_PER_DEAL = 64, 128, 512  # positions, picks and options: enough for most runs
_FORKS_PER_DEAL = 96  # at a share of 1

Part = TypeVar("Part")


class Threads:
    """They take jobs in the order given, whichever batch each is from."""

    def __init__(self, count: int) -> None:
        self._count, self._pool = count, ThreadPoolExecutor(count)

    def share_out(self, job: Callable[..., Part], *arrays: Records) -> list[Part]:
        """Each thread has a run of the arrays' rows."""
        if (count := min(self._count, len(arrays[0]))) == 1:
            return [job(*arrays)]
        return [*self._pool.map(job, *(np.array_split(each, count) for each in arrays))]


class _Kept(NamedTuple):
    positions: Records
    deals: Records
    seats: Records
    picks: Records
    situations: Floats
    options: Floats
    forks: Records
    origins: Records

    @classmethod
    def with_room_for(cls, states: Records, fork_share: float) -> "_Kept":
        deals = len(states)
        positions, picks, options = (deals * each for each in _ROOM_PER_DEAL)
        forks = TILE + int(deals * fork_share * _FORKS_PER_DEAL)
        return cls(
            np.empty(positions, self_play.POSITION),
            np.empty(positions, DEAL),
            np.empty((positions, SEATS), SEAT),
            np.empty(picks, PICK),
            np.empty((picks, SITUATION_COLUMNS), np.float32),
            np.empty((options, ACTION_COLUMNS), np.float32),
            np.empty(forks, FORK),
            np.empty_like(states, shape=forks),
        )


def _played(policy: CompiledPolicy, fork_share: float, states: Records, lanes: Records) -> _Kept:
    kept, filled = _Kept.with_room_for(states, fork_share), np.zeros(4, np.int64)
    given = *policy.arguments(), states, lanes, filled
    while outcome := self_play.play_out(*given, *kept, fork_share):
        if outcome == self_play.NOT_FINITE:
            raise Diverged("the policy's logits are not finite")
        kept = _Kept._make(np.concatenate([each, each]) for each in kept)
    positions, picks, options, forks = filled
    lengths = positions, positions, positions, picks, picks, options, forks, forks
    return _Kept._make(each[:length] for each, length in zip(kept, lengths, strict=True))


def _joined(parts: Sequence[_Kept]) -> _Kept:
    earlier = 0
    for part in parts:
        part.picks["position"] += earlier
        earlier += len(part.positions)
    return joined(parts)


def _floats(records: Records) -> Floats:
    return records[..., None].view(np.float32)


class SelfPlay:
    """As `Exploring`, with the noisy heuristic in every seat that the line-up fills."""

    def __init__(
        self,
        policy: CompiledPolicy,
        lineup: Lineup,
        random: np.random.Generator,
        threads: Threads,
        valuer: Valuer | None = None,
    ) -> None:
        self._policy, self._lineup, self._threads, self._valuer = policy, lineup, threads, valuer
        self._lanes = lanes = np.zeros(len(lineup.seating), self_play.LANE)
        lanes["stream"] = random.integers(2**63, size=(len(lanes), 1))
        lanes["deal"], lanes["position"] = np.arange(len(lanes)), -1
        lanes["bot_seats"] = self._bot_seats = lineup.seating != CALLER

    @property
    def company(self) -> Company:
        return Company(self._lineup, self._bot_seats, play_out=self._play_out)

    def lessons(self) -> tuple[Records, Described]:
        kept = self._kept
        return kept.picks, Described(kept.situations, kept.options)

    def forks(self) -> Forks:
        return self._forks_of(self._kept, self._values)

    def _forks_of(self, kept: _Kept, values: Floats) -> Forks:
        return Forks(kept.forks, kept.origins, self._bot_seats[kept.forks["deal"]], values)

    def _play(self, states: Records, lanes: Records) -> tuple[_Kept, Floats]:
        kept = _played(self._policy, self._valuer.share if self._valuer else 0.0, states, lanes)
        values = np.full((len(kept.forks), MOST_OPTIONS), np.nan, np.float32)
        if self._valuer:
            self._valuer.fill_in(self._forks_of(kept, values))
        return kept, values

    def _play_out(self, states: Records) -> Positions:
        parts, values = zip(*self._threads.share_out(self._play, states, self._lanes), strict=True)
        self._kept = kept = _joined(parts)
        self._values = np.concatenate(values)
        deal, seat, in_play, fitted = (
            kept.positions[name].copy() for name in ("deal", "seat", "in_play", "fitted")
        )
        bots = self._bot_seats[deal[:, None], places_from(seat)]
        return Positions(
            _floats(kept.deals), _floats(kept.seats), bots, deal, seat, in_play, fitted
        )
