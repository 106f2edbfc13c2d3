"""Users' own networks: what they may ask for, and wrappers that make them a policy or a critic.

A network asks for an input by naming it as a parameter of its `forward`.
"""

import inspect
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from shengji_env import ACTIONS, SEATS
from shengji_env.arrays import (
    AllSeeingStates,
    ArrayLike,
    Flags,
    Histories,
    JsonObject,
    Masks,
    Observations,
)
from shengji_env.features import (
    ACTION_FEATURES,
    DEAL_FEATURES,
    MATCH_FEATURES,
    SEAT_FEATURES,
    SITUATION_FEATURES,
    CriticFeatures,
    action_features,
    legal_actions,
    match_features,
)

from ..evaluator.packing import input_columns
from .critic import BaseCritic
from .network import Policy, Scored

_POLICY_COLUMNS = {
    "situation": SITUATION_FEATURES,
    "action": ACTION_FEATURES,
    "match": MATCH_FEATURES,
}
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
        table = scores.new_full((len(self.situation), ACTIONS), -torch.inf)
        return table.index_put((self.rows, self.actions), scores.reshape(len(self.rows)))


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


class _Wrapped(nn.Module):
    """`shape` names the factory, and the feature columns that the network was built for."""

    def __init__(
        self, shape: JsonObject, network: object, columns: Mapping[str, tuple[str, ...]]
    ) -> None:
        super().__init__()
        if not isinstance(network, nn.Module) or not list(network.parameters()):
            raise ValueError(f"{shape['factory']} must return a torch.nn.Module that has weights")
        self.shape, self.network = dict(shape), network
        self._asked = {*list(inspect.signature(network.forward).parameters)[1:]}
        if "features" in self._asked:
            known = self.shape.setdefault("inputs", {k: list(v) for k, v in columns.items()})
            self._columns = {part: input_columns(known[part], columns[part]) for part in columns}

    def _as_input(self, given: ArrayLike, dtype: torch.dtype | None = None) -> Tensor:
        """A copy, since the network may write on it."""
        weight = next(self.parameters())
        return torch.as_tensor(given).to(weight.device, dtype or weight.dtype, copy=True)

    def _known_columns(self, **features: ArrayLike) -> dict[str, Tensor]:
        return {
            part: self._as_input(given)[..., self._columns[part]]
            for part, given in features.items()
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


class UserPolicy(_Wrapped, Policy):
    """`forward(observations, masks, [history], [features])` gives logits, or (logits, predictions)."""

    def __init__(self, factory: str, network: object, **shape: object) -> None:
        super().__init__({"factory": factory, **shape}, network, _POLICY_COLUMNS)
        self.wants_history = "history" in self._asked
        self.wants_labels = callable(getattr(network, "losses", None))

    def forward(
        self,
        observations: Observations,
        masks: Masks,
        wanted: Masks | None = None,
        histories: Histories | None = None,
    ) -> Scored:
        extras: dict[str, object] = {}
        if self.wants_history:
            if histories is None:
                raise ValueError("this model wants the history: pass it as a third argument")
            longest = max(1, np.count_nonzero(histories[:, :, 0].any(0)))
            extras["history"] = self._as_input(histories[:, :longest], torch.int64)
        if "features" in self._asked:
            situation, action, match, *places = FeatureTensors.of(observations, masks, self.threads)
            rows, actions = (self._as_input(each, torch.int64) for each in places)
            columns = self._known_columns(situation=situation, action=action, match=match)
            extras["features"] = FeatureTensors(**columns, rows=rows, actions=actions)
        inputs = self._as_input(observations), self._as_input(masks, torch.bool)
        returned = self.network(*inputs, **extras)
        is_pair = isinstance(returned, tuple) and len(returned) == 2
        logits, predictions = returned if is_pair else (returned, None)
        logits = self._checked(logits, "logits", len(masks), ACTIONS)
        legal = legal_actions(masks if wanted is None else wanted)
        return Scored(logits[legal.rows, legal.actions], legal, predictions)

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


class UserCritic(_Wrapped, BaseCritic):
    """`forward(states, [features], [bot_seats])` gives six values, from the seat to move."""

    reads_states = True

    def __init__(
        self, factory: str, network: object, points_weight: float = 0.0, **shape: object
    ) -> None:
        shape |= {"factory": factory, "points_weight": float(points_weight)}
        super().__init__(shape, network, _CRITIC_COLUMNS)

    def forward(
        self, features: CriticFeatures, bot_seats: Flags, states: AllSeeingStates
    ) -> Tensor:
        extras: dict[str, object] = {}
        if "features" in self._asked:
            match = match_features(states)
            extras["features"] = CriticTensors(
                **self._known_columns(**features._asdict(), match=match)
            )
        if "bot_seats" in self._asked:
            extras["bot_seats"] = self._as_input(bot_seats, torch.bool)
        values = self.network(self._as_input(states), **extras)
        return self._checked(values, "values", len(states), SEATS)
