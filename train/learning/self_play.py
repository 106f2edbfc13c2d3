"""An update's deals played in one compiled call, where the networks and the opponents allow it."""

import functools
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from agents.evaluator.kernels.layers import TILE
from agents.evaluator.kernels.policy import ACTION_COLUMNS, SITUATION_COLUMNS
from agents.evaluator.networks import CompiledPolicy
from agents.search.lookahead import places_from
from shengji_env import CALLER, SEATS, Lineup
from shengji_env.arrays import Floats, Records
from shengji_env.features.layout import DEAL, SEAT

from .forks import Forks
from .kernels import self_play
from .kernels.drawing import PICK
from .kernels.forks import FORK
from .optimizer import Diverged
from .rollouts import Company, Positions, joined
from .samples import Described

_ROOM_PER_DEAL = 64, 128, 512  # positions, picks and options: enough for most runs
_FORKS_PER_DEAL = 96  # at a share of 1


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


def _joined(parts: list[_Kept]) -> _Kept:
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
        threads: int,
        fork_share: float = 0.0,
    ) -> None:
        self.policy, self._lineup, self._threads = policy, lineup, threads
        self._play = functools.partial(_played, policy, fork_share)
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
        kept = self._kept
        return Forks(kept.forks, kept.origins, self._bot_seats[kept.forks["deal"]])

    def _play_out(self, states: Records) -> Positions:
        if (threads := min(self._threads, len(states))) == 1:
            kept = self._play(states, self._lanes)
        else:
            shares = (np.array_split(each, threads) for each in (states, self._lanes))
            with ThreadPoolExecutor(threads) as pool:
                kept = _joined(list(pool.map(self._play, *shares)))
        self._kept = kept
        deal, seat, in_play, fitted = (
            kept.positions[name].copy() for name in ("deal", "seat", "in_play", "fitted")
        )
        bots = self._bot_seats[deal[:, None], places_from(seat)]
        return Positions(
            _floats(kept.deals), _floats(kept.seats), bots, deal, seat, in_play, fitted
        )
