"""The critic, which sees every hand."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from shengji_env.arrays import Flags, JsonObject
from shengji_env.features import DEAL_FEATURES, SEAT_FEATURES, CriticFeatures

from .network import input_columns

_SIDE_CHANCE, _ON_DEALER_SIDE = map(SEAT_FEATURES.index, ("side_chance", "on_dealer_side"))
_OPEN_CALLS = DEAL_FEATURES.index("open_calls")


class Critic(nn.Module):
    """The six seats' expected rewards in a deal at rest, starting at the seat to move.

    The seats share one encoder, so each deal teaches six times over what a hand is worth.
    `points_weight` says how the rewards that it learned were smoothed.
    """

    def __init__(
        self,
        width: int,
        points_weight: float = 0.0,
        deal_inputs: Sequence[str] = DEAL_FEATURES,
        seat_inputs: Sequence[str] = SEAT_FEATURES,
    ) -> None:
        super().__init__()
        self.points_weight = float(points_weight)
        self._deal_inputs, self._seat_inputs = list(deal_inputs), list(seat_inputs)
        self._deal_columns = input_columns(deal_inputs, DEAL_FEATURES)
        self._seat_columns = input_columns(seat_inputs, SEAT_FEATURES)
        seat_width = width // 2
        self.seat = nn.Linear(len(seat_inputs), seat_width)
        self.stage = nn.Linear(len(deal_inputs), 2 * seat_width, bias=False)
        # Added to a seat that the heuristic plays. Model files know it by this name.
        self.outsider = nn.Parameter(torch.zeros(seat_width))
        self.deal = nn.Linear(len(deal_inputs) + 2 * seat_width, width)
        self.trunk = nn.Linear(width, width)
        self.outlook = nn.Linear(width, 1 + seat_width)
        self.mix = nn.Linear(seat_width, seat_width, bias=False)
        self.values = nn.Linear(seat_width, 2)

    @property
    def shape(self) -> JsonObject:
        return {
            "width": self.trunk.in_features,
            "points_weight": self.points_weight,
            "deal_inputs": self._deal_inputs,
            "seat_inputs": self._seat_inputs,
        }

    def forward(self, features: CriticFeatures, by_heuristic: Flags) -> Tensor:
        """`by_heuristic`, [N, 6], marks the seats that the heuristic plays and not the model."""
        deal, seats, heuristic_seats = (
            torch.from_numpy(each).to(self.outsider) for each in (*features, by_heuristic)
        )
        side = seats[..., _SIDE_CHANCE]
        undecided = (1 - seats[..., _ON_DEALER_SIDE]) * (deal[:, _OPEN_CALLS, None] > 0)
        deal = deal[:, self._deal_columns]
        shift, scale = self.stage(deal)[:, None].chunk(2, -1)
        hands = torch.addcmul(shift, self.seat(seats[..., self._seat_columns]), 1 + scale)
        hands = hands.addcmul_(heuristic_seats[..., None], self.outsider).relu_()
        teams = torch.stack([side, 1 - side], 1) / 2 @ hands
        hidden = self.deal(torch.cat([deal, teams.flatten(1)], 1)).relu_()
        outlook = self.outlook(hidden + self.trunk(hidden).relu_())
        out = self.values((self.mix(hands) + outlook[:, None, 1:]).relu_())
        # Most of a reward is one number, the dealer's side's margin, signed by the seat's side.
        values = out[..., 0] + 2 * outlook[:, :1] * (side + undecided * out[..., 1])
        return values - values.mean(1, keepdim=True)
