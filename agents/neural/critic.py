"""The critic, which sees every hand."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from shengji_env import SEATS
from shengji_env.arrays import AllSeeingStates, Flags, JsonObject
from shengji_env.features import (
    DEAL_FEATURES,
    SEAT_FEATURES,
    CriticFeatures,
    match_features,
)

from ..evaluator.networks import SEAT_IN_MATCH, CompiledCritic
from ..evaluator.packing import input_columns
from .network import weights_of, with_zero_columns

DEFAULT_WIDTH = 96
_SIDE_CHANCE, _ON_DEALER_SIDE = map(SEAT_FEATURES.index, ("side_chance", "on_dealer_side"))
_OPEN_CALLS = DEAL_FEATURES.index("open_calls")


class BaseCritic(nn.Module):
    """A critic gives the six seats' expected rewards in a deal at rest, from the seat to move.

    It is called with `CriticFeatures`, the [N, 6] seats that the model does not play, and states.
    """

    shape: JsonObject  # what a model file needs to build it again
    reads_states = False  # if not, it may be given None for them

    @property
    def points_weight(self) -> float:
        """How the rewards that it learned were smoothed."""
        return float(self.shape["points_weight"])


class Critic(BaseCritic):
    """The seats share one encoder, so each deal teaches six times over what a hand is worth."""

    def __init__(
        self,
        width: int,
        points_weight: float = 0.0,
        deal_inputs: Sequence[str] = DEAL_FEATURES,
        seat_inputs: Sequence[str] = SEAT_FEATURES,
        zero_sum: bool = True,
    ) -> None:
        super().__init__()
        inputs = {"deal_inputs": list(deal_inputs), "seat_inputs": list(seat_inputs)}
        self.shape = {"width": width, "points_weight": float(points_weight), **inputs}
        self.reads_states = not {*seat_inputs}.isdisjoint(SEAT_IN_MATCH)
        available = SEAT_FEATURES + (SEAT_IN_MATCH if self.reads_states else ())
        self._deal_columns = input_columns(deal_inputs, DEAL_FEATURES)
        self._seat_columns = input_columns(seat_inputs, available)
        seat_width = width // 2
        self.seat = nn.Linear(len(seat_inputs), seat_width)
        self.stage = nn.Linear(len(deal_inputs), 2 * seat_width, bias=False)
        # Added to a seat that the model does not play. Model files know it by this name.
        self.outsider = nn.Parameter(torch.zeros(seat_width))
        self.deal = nn.Linear(len(deal_inputs) + 2 * seat_width, width)
        self.trunk = nn.Linear(width, width)
        self.outlook = nn.Linear(width, 1 + seat_width)
        self.mix = nn.Linear(seat_width, seat_width, bias=False)
        self.values = nn.Linear(seat_width, 2)
        self.common = None if zero_sum else nn.Linear(width, 1)  # what all six seats get alike
        if self.common is not None:
            self.shape["zero_sum"] = False
            for weight in self.common.parameters():
                nn.init.zeros_(weight)

    def compiled(self) -> CompiledCritic:
        return CompiledCritic(weights_of(self), **self.shape)

    def extended(self, reads_match: bool, zero_sum: bool) -> "Critic":
        """One that values deals as this does, and can learn from all of today's features.

        If asked, it can also learn of levels, or rewards of any sum.
        """
        known = self.shape["seat_inputs"]
        offered = SEAT_FEATURES + (SEAT_IN_MATCH if reads_match else ())
        added = [name for name in offered if name not in known]
        changes = {"seat_inputs": known + added, "zero_sum": zero_sum and self.common is None}
        grown, weights = Critic(**self.shape | changes), self.state_dict()
        weights["seat.weight"] = with_zero_columns(weights["seat.weight"], len(added))
        grown.load_state_dict(grown.state_dict() | weights)
        return grown

    def forward(
        self, features: CriticFeatures, bot_seats: Flags, states: AllSeeingStates | None = None
    ) -> Tensor:
        deal, seats, bots = (
            torch.as_tensor(each).to(self.outsider) for each in (*features, bot_seats)
        )
        if self.reads_states and states is not None:
            match = torch.from_numpy(match_features(states)).to(seats)
            seats = torch.cat([seats, match.unflatten(1, (-1, SEATS)).mT], 2)
        side = seats[..., _SIDE_CHANCE]
        undecided = (1 - seats[..., _ON_DEALER_SIDE]) * (deal[:, _OPEN_CALLS, None] > 0)
        deal = deal[:, self._deal_columns]
        shift, scale = self.stage(deal)[:, None].chunk(2, -1)
        hands = torch.addcmul(shift, self.seat(seats[..., self._seat_columns]), 1 + scale)
        hands = hands.addcmul_(bots[..., None], self.outsider).relu_()
        ours = (side[..., None] * hands).sum(1)  # a product of so small matrices would be slower
        hidden = self.deal(torch.cat([deal, ours / 2, (hands.sum(1) - ours) / 2], 1)).relu_()
        outlook = self.outlook(hidden + self.trunk(hidden).relu_())
        out = self.values((self.mix(hands) + outlook[:, None, 1:]).relu_())
        # Most of a reward is one number, the dealer's side's margin, signed by the seat's side.
        values = out[..., 0] + 2 * outlook[:, :1] * (side + undecided * out[..., 1])
        values = values - values.mean(1, keepdim=True)
        return values if self.common is None else values + self.common(hidden)
