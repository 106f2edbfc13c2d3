"""The arrays that the actor fills for one player, again and again."""

from typing import NamedTuple

import numpy as np

from shengji_env import ACTIONS, OBSERVATION_SIZE, Positions
from shengji_env.arrays import Array, Floats, Records, records_in
from shengji_env.features import ACTION_FEATURES, MATCH_FEATURES, SITUATION_FEATURES
from shengji_env.features.layout import ACTION, MATCH, SITUATION
from shengji_env.observation import as_records, history_shape

from ..networks.inputs import Needs, PolicyInputs
from .kernels.describing import describe_waiting
from .kernels.records import DECISION

_ACTIONS_PER_DECISION = 16  # a little more than is usual


class Batch(NamedTuple):
    """Some decisions of one player. The next batch overwrites these arrays."""

    decisions: Records
    inputs: PolicyInputs[np.ndarray]
    positions: Positions | None = None  # all the deals in play, which `decisions["deal"]` index
    memories: Floats | None = None  # [deals, 6, its `memory_size`], for it to change


class Buffers:
    def __init__(self, needs: Needs, size: int, events: int = 0) -> None:
        def array(need: Needs, dtype: type, length: int, *shape: int) -> Array:
            return np.empty((length if need in needs else 0, *shape), dtype)

        actions = ACTIONS + _ACTIONS_PER_DECISION * size
        self._decisions = np.empty(size, DECISION)
        self._inputs = inputs = PolicyInputs(
            rows=np.empty(actions, np.int64),
            actions=np.empty(actions, np.int64),
            action=array(Needs.FEATURES, np.float32, actions, len(ACTION_FEATURES)),
            situation=array(Needs.FEATURES, np.float32, size, len(SITUATION_FEATURES)),
            match=array(Needs.MATCH, np.float32, size, len(MATCH_FEATURES)),
            observations=array(Needs.OBSERVATIONS, np.int8, size, OBSERVATION_SIZE),
            masks=array(Needs.OBSERVATIONS, np.int8, size, ACTIONS),
            history=array(Needs.HISTORY, np.int8, size, events, history_shape()[1]),
        )
        self._for_kernel = inputs._replace(
            action=records_in(inputs.action, ACTION),
            situation=records_in(inputs.situation, SITUATION),
            match=records_in(inputs.match, MATCH),
            observations=as_records(inputs.observations),  # type: ignore[arg-type]
        )[:-1]  # a memory is its player's to fill in

    def fill(
        self, states: Records, logs: Records, lanes: Records, players: Records, player: int
    ) -> Batch:
        rows, actions = describe_waiting(
            states, logs, lanes, players, player, self._decisions, *self._for_kernel
        )
        return self._batch(rows, actions)

    def empty(self) -> Batch:
        return self._batch(0, 0)

    def _batch(self, rows: int, actions: int) -> Batch:
        lengths = (actions,) * 3 + (rows,) * 5
        filled = (
            each[:length] if len(each) else None
            for each, length in zip(self._inputs[:-1], lengths, strict=True)
        )
        return Batch(self._decisions[:rows], PolicyInputs._make((*filled, None)))
