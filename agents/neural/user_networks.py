"""Users' own networks: what they may ask for, and wrappers that make them a policy or a critic.

A network asks for an input by naming it as a parameter of its `forward`.
"""

import inspect
from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn

from shengji_env import ACTIONS, SEATS
from shengji_env.arrays import ArrayLike, JsonObject
from shengji_env.features import (
    DEAL_FEATURES,
    MATCH_FEATURES,
    SEAT_FEATURES,
    action_features,
    match_features,
)

from ..networks.architecture import input_columns
from ..networks.inputs import POLICY_COLUMNS, CriticInputs, Needs, PolicyInputs

_CRITIC_COLUMNS = {"deal": DEAL_FEATURES, "seats": SEAT_FEATURES, "match": MATCH_FEATURES}


class FeatureTensors(NamedTuple):
    """A policy's `features`, for N decisions that have M legal actions in all."""

    situation: Tensor  # [N, len(SITUATION_FEATURES)]
    action: Tensor  # [M, len(ACTION_FEATURES)]
    match: Tensor  # [N, len(MATCH_FEATURES)]
    rows: Tensor  # int64[M]: the decision that each action belongs to
    actions: Tensor  # int64[M]: its number

    @classmethod
    def of(cls, observations: ArrayLike, masks: ArrayLike, threads: int = 1) -> "FeatureTensors":
        situation, action, legal = action_features(observations, masks, threads)
        arrays = situation, action, match_features(observations), legal.rows, legal.actions
        return cls(*map(torch.from_numpy, arrays))

    def logits(self, scores: Tensor) -> Tensor:
        """[N, 217], from a score for each legal action. The others get -inf."""
        table = scores.new_full((self.situation.shape[0], ACTIONS), -torch.inf)
        return table.index_put((self.rows, self.actions), scores.reshape(self.rows.shape))


class CriticTensors(NamedTuple):
    """A critic's `features`."""

    deal: Tensor  # [N, len(DEAL_FEATURES)]
    seats: Tensor  # [N, 6, len(SEAT_FEATURES)]
    match: Tensor  # [N, len(MATCH_FEATURES)]


class Labels(NamedTuple):
    """What only training knows, as floats. Seats count from the one that moved."""

    hands: Tensor  # [N, 6, 54]: copies in each slot
    bottom: Tensor  # [N, 54]
    dealer_side: Tensor  # [N, 6]: 1 for the seats on it when the deal ended
    rewards: Tensor  # [N, 6]: the deal's, by the run's reward


class UserNetwork(nn.Module):
    """`shape` names the factory, and the feature columns that the network was built for."""

    columns: Mapping[str, tuple[str, ...]]

    def __init__(self, shape: JsonObject, network: object) -> None:
        super().__init__()
        if not isinstance(network, nn.Module) or not list(network.parameters()):
            raise ValueError(f"{shape['factory']} must return a torch.nn.Module that has weights")
        self.shape, self.network = dict(shape), network
        names = [*inspect.signature(network.forward).parameters]
        self._reads_bytes = names[:1] != ["features"] or self.columns is _CRITIC_COLUMNS
        self._asked = {*names[self._reads_bytes :]}
        self.needs = Needs.OBSERVATIONS if self._reads_bytes else Needs(0)
        self.has_older_inputs = False
        if "features" in self._asked:
            self.needs |= Needs.FEATURES | Needs.MATCH
            today = {part: list(names) for part, names in self.columns.items()}
            known = self.shape.setdefault("inputs", today)
            self._columns = {part: input_columns(known[part], today[part]) for part in today}
            self.has_older_inputs = known != today

    def _as_input(self, given: Tensor, dtype: torch.dtype | None = None) -> Tensor:
        """Return a copy, since the network may write on it."""
        return given.to(dtype or next(self.parameters()).dtype, copy=True)

    def _features(self, inputs: PolicyInputs[Tensor] | CriticInputs[Tensor]) -> dict[str, Tensor]:
        return {
            part: self._as_input(getattr(inputs, part)[..., columns])
            for part, columns in self._columns.items()
        }

    def _checked(self, returned: object, what: str, rows: int, width: int) -> Tensor:
        if not isinstance(returned, Tensor) or returned.shape != (rows, width):
            found = (
                tuple(returned.shape) if isinstance(returned, Tensor) else type(returned).__name__
            )
            raise ValueError(
                f"the network from {self.shape['factory']} must return {what} of shape "
                f"(N, {width}), but for N = {rows} it returned {found}"
            )
        return returned.float()


class UserPolicy(UserNetwork):
    """`forward(observations, masks, [history], [features], [memory], [states])` gives logits.

    So does `forward(features, ...)`, for which no observation is written. Either may return
    (logits, predictions).
    """

    columns = POLICY_COLUMNS

    def __init__(self, shape: JsonObject, network: object) -> None:
        super().__init__(shape, network)
        if "history" in self._asked:
            self.needs |= Needs.HISTORY
        if getattr(network, "wants_state", False):
            if "states" not in self._asked:
                raise ValueError(
                    f"{shape['factory']} wants the state, so its forward must take states"
                )
            self.needs |= Needs.STATES
        self.wants_labels = callable(getattr(network, "losses", None))
        self._output_size = self.memory_size = 0
        if "memory" in self._asked:
            self.needs |= Needs.MEMORY
            sizes = getattr(network, "memory_size", 0), getattr(network, "state_size", 0)
            if not hasattr(network, "remember") or {*map(type, sizes)} != {int} or sizes[0] < 1:
                raise ValueError(
                    f"{shape['factory']} asks for a memory, so it needs a method remember and a "
                    "whole number memory_size"
                )
            self._output_size, self.memory_size = sizes[0], sum(sizes)

    def read(self, events: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        """Return the network's outputs for these events, and each row's memory after its last.

        A memory is the latest output, and then the network's state if that is something else.
        """
        size, lengths = self._output_size, events[..., 0].count_nonzero(1)
        state = memory[:, size:] if self.memory_size > size else memory
        returned = self.network.remember(events.long(), self._as_input(state))  # type: ignore[operator]
        outputs, *states = returned if isinstance(returned, tuple) else [returned]
        found = [getattr(each, "shape", None) for each in (outputs, *states)]
        wanted = [(*events.shape[:2], size), *[state.shape] * (self.memory_size > size)]
        if found != wanted:
            raise ValueError(
                f"remember in {self.shape['factory']} must return the shapes "
                f"{[(*each,) for each in wanted]}, not {[each and (*each,) for each in found]}"
            )
        last = outputs[torch.arange(len(events)), lengths - 1]
        return outputs, torch.where(lengths[:, None] > 0, torch.cat([last, *states], 1), memory)

    def forward(self, inputs: PolicyInputs[Tensor]) -> tuple[Tensor, object]:
        """Return a logit for each of the inputs' actions, and the network's predictions."""
        extras: dict[str, object] = {}
        if "history" in self._asked:
            history = inputs.history
            if not torch.compiler.is_exporting():  # a graph's shapes cannot follow its data
                history = history[:, : max(1, int(history[:, :, 0].count_nonzero(1).max()))]
            extras["history"] = self._as_input(history, torch.int64)
        if "features" in self._asked:
            places = {"rows": inputs.rows.clone(), "actions": inputs.actions.clone()}
            extras["features"] = FeatureTensors(**self._features(inputs), **places)
        if Needs.STATES in self.needs:
            extras["states"] = self._as_input(inputs.states)
        given = (inputs.observations, None), (inputs.masks, torch.bool)
        seen = [self._as_input(*each) for each in given if self._reads_bytes]
        count = (seen or [inputs.situation])[0].shape[0]
        if "memory" in self._asked:
            blank = inputs.rows.new_zeros(count, self._output_size)
            memory = blank if inputs.memory is None else inputs.memory[:, : self._output_size]
            extras["memory"] = self._as_input(memory)
        returned = self.network(*seen, **extras)
        is_pair = isinstance(returned, tuple) and len(returned) == 2
        logits, predictions = returned if is_pair else (returned, None)
        logits = self._checked(logits, "logits", count, ACTIONS)
        return logits.flatten().index_select(0, inputs.rows * ACTIONS + inputs.actions), predictions

    def own_losses(self, predictions: object, labels: Labels) -> dict[str, Tensor]:
        """The labels reach the network only here, after its `forward` has returned."""
        losses = self.network.losses(predictions, Labels(*map(self._as_input, labels)))  # type: ignore[operator]
        if not isinstance(losses, Mapping) or not all(
            isinstance(name, str) and isinstance(loss, Tensor) and loss.ndim == 0
            for name, loss in losses.items()
        ):
            raise ValueError(
                f"losses in {self.shape['factory']} must return a dict from names to scalar tensors"
            )
        return dict(losses)


class UserCritic(UserNetwork):
    """`forward(states, [features], [bot_seats])` gives six values, from the seat to move."""

    columns = _CRITIC_COLUMNS

    def forward(self, inputs: CriticInputs[Tensor]) -> tuple[Tensor, None]:
        extras: dict[str, object] = {}
        if "features" in self._asked:
            extras["features"] = CriticTensors(**self._features(inputs))
        if "bot_seats" in self._asked:
            extras["bot_seats"] = self._as_input(inputs.bot_seats, torch.bool)
        values = self.network(self._as_input(inputs.states), **extras)
        return self._checked(values, "values", len(inputs.states), SEATS), None
