"""Python's way in to the compiled policy and critic. Each copies the weights that it is given."""

from collections.abc import Sequence

import numpy as np

from shengji_env import SEATS, STATE_SIZE
from shengji_env.arrays import (
    Actions,
    Array,
    ArrayLike,
    Floats,
    Integers,
    Masks,
    Observations,
    Records,
    Rewards,
    Rows,
    Scores,
    Seats,
    byte_rows,
)
from shengji_env.features import (
    ACTION_FEATURES,
    DEAL_FEATURES,
    MATCH_FEATURES,
    SEAT_FEATURES,
    SITUATION_FEATURES,
)
from shengji_env.observation import as_records, as_state_records, refuse

from .kernels import critic, policy
from .packing import Inputs, Packed, Weights, layer, padded, side_by_side

# Parts of the policy's design, which its PyTorch twin shares.
LOGIT_SCALE, GATE_SCALE = 1.5, 0.2
SEAT_IN_MATCH = tuple(name.partition(".")[0] for name in MATCH_FEATURES[::SEATS])

_NO_SCORES = np.empty((0, 0), np.float32)


def aversion_of(action_inputs: Sequence[str]) -> float:
    """What a hopeless throw's logit loses. Older models lack that input, and play as they did.

    Training cannot teach this: the rules do not punish a failed throw, which only shows the cards.
    """
    return 100.0 * ("hopeless" in action_inputs)


class CompiledPolicy:
    wants_history = False

    def __init__(
        self,
        weights: Weights,
        width: int,
        action_width: int,
        situation_inputs: Sequence[str],
        action_inputs: Sequence[str],
    ) -> None:
        of_situation = Inputs(situation_inputs, SITUATION_FEATURES + MATCH_FEATURES)
        of_action, head = Inputs(action_inputs, ACTION_FEATURES), action_width
        situation = layer(weights, "situation", of_situation.count, width)
        action = layer(weights, "action", of_action.count, head, bias=False)
        shift, scale, gate = np.split(
            layer(weights, "context", width, 2 * head + head // 2), [head, 2 * head], 1
        )
        # The constants of the forward pass are folded into the weights.
        scale[-1] += 1
        gate *= LOGIT_SCALE * GATE_SCALE
        gate[-1] += LOGIT_SCALE * layer(weights, "score", head // 2, 1, bias=False)[:-1, 0]
        layers = [
            of_situation.in_todays_order(situation),
            layer(weights, "trunk", width, width),
            side_by_side(shift, scale, gate),
            of_action.in_todays_order(action),
            layer(weights, "mix", head, head // 2),
        ]
        self._packed = Packed.of(layers, policy.WORK_TILES)
        self._aversion = aversion_of(action_inputs)

    def arguments(self) -> tuple[Floats, Records, Array, Floats, Floats, float]:
        """What a kernel needs to call `score_waiting`."""
        return *self._packed.arguments(), np.empty(policy.PICK_FEATURES, np.float32), self._aversion

    def best_actions(
        self, observations: Observations, masks: Masks, scores: Scores = _NO_SCORES
    ) -> Actions:
        """The arrays are those of `decision_arrays`. `scores` gets the allowed actions' logits."""
        actions, seen = np.empty(len(masks), np.int64), as_records(observations)
        found = policy.score_decisions(*self.arguments(), seen, masks, actions, scores)
        refuse(found, observations, masks)
        return actions

    def logits(self, observations: Observations, masks: Masks, histories: object = None) -> Scores:
        scores = np.full(masks.shape, -np.inf, np.float32)
        self.best_actions(observations, masks, scores)
        return scores

    def play_until(self, states: Records, seats: Seats) -> None:
        """A `Mover`."""
        policy.play_until(*self.arguments(), states, seats, np.zeros_like(seats))

    def play_to_rest(self, states: Records, below: Integers) -> None:
        """Until each deal is over, or at rest with fewer cards in a hand than its entry in `below`."""
        policy.play_until(*self.arguments(), states, np.full_like(below, -1), below)


class CompiledCritic:
    def __init__(
        self,
        weights: Weights,
        width: int,
        points_weight: float,
        deal_inputs: Sequence[str],
        seat_inputs: Sequence[str],
        zero_sum: bool = True,
    ) -> None:
        self.points_weight, half = float(points_weight), width // 2
        of_deal = Inputs(deal_inputs, DEAL_FEATURES)
        of_seat = Inputs(seat_inputs, SEAT_FEATURES + SEAT_IN_MATCH)
        shift, scale = np.split(layer(weights, "stage", of_deal.count, 2 * half, bias=False), 2, 1)
        scale[-1] += 1
        # After the deal's own inputs come each side's hands, halved, and padded as the hands are.
        own, ours, theirs, bias = np.split(
            layer(weights, "deal", of_deal.count + 2 * half, width),
            of_deal.count + half * np.arange(3),
        )
        gap = np.zeros((padded(half) - half, width), np.float32)
        deal = np.vstack([own, ours / 2, gap, theirs / 2, gap, bias])
        common = (
            np.zeros((width + 1, 1), np.float32) if zero_sum else layer(weights, "common", width, 1)
        )
        margin, outlook = np.split(layer(weights, "outlook", width, 1 + half), [1], 1)
        layers = [
            of_deal.in_todays_order(side_by_side(shift, scale)),
            of_seat.in_todays_order(layer(weights, "seat", of_seat.count, half)),
            of_deal.in_todays_order(deal),
            common,
            layer(weights, "trunk", width, width),
            side_by_side(outlook, margin),
            layer(weights, "mix", half, half, bias=False),
            layer(weights, "values", half, 2),
        ]
        self._packed = Packed.of(layers, critic.WORK_TILES)

    def value_states(self, states: ArrayLike) -> Rewards:
        """Six expected rewards, from the seat to move, with the model in every seat."""
        rows = byte_rows(states, STATE_SIZE, "state")
        values = np.empty((len(rows), SEATS), np.float32)
        refuse(critic.value_states(*self._packed.arguments(), as_state_records(rows), values), rows)
        return values

    def value_positions(self, states: Records, rows: Rows) -> Rewards:
        """The same, for some of a `Positions`' states."""
        values = np.empty((len(rows), SEATS), np.float32)
        critic.value_positions(*self._packed.arguments(), states, rows, values)
        return values
