"""The built-in critic, which sees every hand."""

import dataclasses
from collections.abc import Sequence
from typing import Self

from shengji_env import SEATS
from shengji_env.features import DEAL_FEATURES, MATCH_FEATURES, SEAT_FEATURES

from .architecture import Architecture, Linear, Numbers, Operations, Vector, extended, input_columns
from .inputs import CriticInputs, Needs

_SEAT_IN_MATCH = tuple(name.partition(".")[0] for name in MATCH_FEATURES[::SEATS])
_SIDE_CHANCE, _ON_DEALER_SIDE = map(SEAT_FEATURES.index, ("side_chance", "on_dealer_side"))
_TO_MOVE, _TURNS_AWAY = map(SEAT_FEATURES.index, ("to_move", "turns_away"))
_OPEN_CALLS, _MISSING = map(DEAL_FEATURES.index, ("open_calls", "missing_seats"))


@dataclasses.dataclass
class FeatureCritic(Architecture):
    """The seats share one encoder, so each deal teaches six times over what a hand is worth."""

    name = "feature-critic"

    width: int = 96
    deal_inputs: Sequence[str] = DEAL_FEATURES
    seat_inputs: Sequence[str] = SEAT_FEATURES
    zero_sum: bool = True

    def __post_init__(self) -> None:
        self._reads_match = not {*self.seat_inputs}.isdisjoint(_SEAT_IN_MATCH)
        self._deal_columns = input_columns(self.deal_inputs, DEAL_FEATURES)
        self._seat_columns = input_columns(self.seat_inputs, SEAT_FEATURES + _SEAT_IN_MATCH)

    @property
    def needs(self) -> Needs:
        return Needs.FEATURES | Needs.MATCH if self._reads_match else Needs.FEATURES

    def layers(self) -> dict[str, Linear | Vector]:
        width, half, deal = self.width, self.width // 2, len(self.deal_inputs)
        layers: dict[str, Linear | Vector] = {
            "seat": Linear([len(self.seat_inputs)], [half]),
            "stage": Linear([deal], [half, half], bias=False),
            "outsider": Vector(half),  # added to a seat that the model does not play
            "deal": Linear([deal, half, half], [width]),
            "trunk": Linear([width], [width]),
            "outlook": Linear([width], [1, half]),
            "mix": Linear([half], [half], bias=False),
            "values": Linear([half], [2]),
        }
        if not self.zero_sum:  # what all six seats get alike
            layers["common"] = Linear([width], [1], grows_from_zero=True)
        return layers

    def with_todays_inputs(self, reads_match: bool) -> Self:
        offered = SEAT_FEATURES + (_SEAT_IN_MATCH if reads_match else ())
        return dataclasses.replace(
            self,
            deal_inputs=extended(self.deal_inputs, DEAL_FEATURES),
            seat_inputs=extended(self.seat_inputs, offered),
        )

    def forward(self, ops: Operations[Numbers], inputs: CriticInputs[Numbers]) -> Numbers:
        """Return the seats' expected rewards, and 0 for a missing seat."""
        deal, seats, half = inputs.deal[:, self._deal_columns], inputs.seats, self.width // 2
        side = seats[..., _SIDE_CHANCE]
        undecided = (1 - seats[..., _ON_DEALER_SIDE]) * (inputs.deal[:, _OPEN_CALLS, None] > 0)
        if self._reads_match:
            seats = ops.concat([seats, inputs.match.reshape(-1, len(_SEAT_IN_MATCH), SEATS).mT])
        stage = ops.linear("stage", deal)[:, None]
        hands = ops.linear("seat", seats[..., self._seat_columns]) * (1 + stage[..., half:])
        hands += stage[..., :half]
        hands += inputs.bot_seats[..., None] * ops.weight("outsider")
        hands = ops.relu(hands)
        ours = (side[..., None] * hands).sum(1)  # a product of so small matrices would be slower
        hidden = ops.concat([deal, ours / 2, (hands.sum(1) - ours) / 2])
        hidden = ops.linear("deal", hidden, relu=True)
        outlook = ops.linear("outlook", hidden + ops.linear("trunk", hidden, relu=True))
        out = ops.linear("values", ops.relu(ops.linear("mix", hands) + outlook[:, None, 1:]))
        # Most of a reward is one number, the dealer's side's margin, signed by the seat's side.
        values = out[..., 0] + 2 * outlook[:, :1] * (side + undecided * out[..., 1])
        seated = (inputs.seats[..., _TO_MOVE] + inputs.seats[..., _TURNS_AWAY]) > 0
        values = values - (values * seated).sum(1)[:, None] / (
            SEATS - inputs.deal[:, _MISSING, None]
        )
        return (values if self.zero_sum else values + ops.linear("common", hidden)) * seated
