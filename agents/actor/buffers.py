"""The arrays that the actor fills for one player, again and again."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from shengji_env import ACTIONS, OBSERVATION_SIZE, STATE_SIZE, Positions
from shengji_env.arrays import Array, Flags, Floats, Records, Rows, Seeds, records_in
from shengji_env.features import ACTION_FEATURES, MATCH_FEATURES, SITUATION_FEATURES
from shengji_env.features.layout import ACTION, MATCH, SITUATION
from shengji_env.observation import as_records, as_state_records, history_shape

from ..networks.inputs import Needs, PolicyInputs
from ..networks.network import Allocate
from .kernels.describing import ONE_DECISION, describe_waiting
from .kernels.records import DECISION

_ACTIONS_PER_DECISION = 14  # a little more than is usual


class Batch(NamedTuple):
    """Some decisions of one player. The next batch overwrites these arrays."""

    decisions: Records
    inputs: PolicyInputs[np.ndarray]
    first_row: int = 0  # of the decisions in the inputs, which may hold other threads' too
    positions: Positions | None = None  # all the deals in play, which `decisions["lane"]` index
    memories: Floats | None = None  # [lanes, 6, its `memory_size`], for it to change
    seats_of: Callable[[Rows], tuple[Flags, Seeds]] | None = (
        None  # its seats in deals, and their seeds
    )


class Buffers:
    """Room for `size` decisions, which so many stretches share."""

    batch: Batch  # the last that was taken
    logits: Floats  # the player's answer to it

    def __init__(
        self, needs: Needs, size: int, events: int, sharers: int = 1, pinned: Allocate | None = None
    ) -> None:
        size, empty = max(size, sharers), pinned or np.empty
        actions = sharers * ACTIONS + _ACTIONS_PER_DECISION * size

        def array(need: Needs, dtype: type, length: int, *shape: int) -> Array:
            return empty((length, *shape), dtype) if need in needs else np.empty((0, *shape), dtype)

        self._decisions, self._filled = np.empty(size, DECISION), np.zeros(1, np.int64)
        inputs = PolicyInputs(
            rows=empty((actions,), np.int64),
            actions=empty((actions,), np.int64),
            action=array(Needs.FEATURES, np.float32, actions, len(ACTION_FEATURES)),
            situation=array(Needs.FEATURES, np.float32, size, len(SITUATION_FEATURES)),
            match=array(Needs.MATCH, np.float32, size, len(MATCH_FEATURES)),
            observations=array(Needs.OBSERVATIONS, np.int8, size, OBSERVATION_SIZE),
            masks=array(Needs.OBSERVATIONS, np.int8, size, ACTIONS),
            history=array(Needs.HISTORY, np.int8, size, events, history_shape()[1]),
            states=array(Needs.STATES, np.int8, size, STATE_SIZE),
        )
        self._wanted = [each if len(each) else None for each in inputs[:-1]]
        as_kernels_see_them = inputs._replace(
            action=records_in(inputs.action, ACTION),
            situation=records_in(inputs.situation, SITUATION),
            match=records_in(inputs.match, MATCH),
            observations=as_records(inputs.observations),  # type: ignore[arg-type]
            states=as_state_records(inputs.states),  # type: ignore[arg-type]
        )[:-1]  # a memory is its player's to fill in
        self._for_kernel = sharers, self._filled, self._decisions, *as_kernels_see_them

    def fill(self, player: int, *stretch: Records) -> tuple[int, int]:
        """Add a stretch's decisions, and return where they start and stop."""
        return describe_waiting(player, *stretch, *self._for_kernel)  # type: ignore[arg-type, call-arg]

    def taken(self) -> Batch:
        """Return what has been filled in, and start again."""
        rows, actions = divmod(int(self._filled[0]), ONE_DECISION)
        self._filled[0], lengths = 0, (actions,) * 3 + (rows,) * 6
        filled = (x if x is None else x[:n] for x, n in zip(self._wanted, lengths, strict=True))
        self.batch = Batch(self._decisions[:rows], PolicyInputs._make((*filled, None)))
        return self.batch
