"""A policy that attends to the deal's history, with a head that predicts the dealer's friends.

python -m train.selfplay --network examples.history_transformer:Network
"""

import torch
from torch import Tensor, nn

from agents.neural import FeatureTensors, Labels
from shengji_env import EVENT_KINDS, SEATS, Rules
from shengji_env.features import ACTION_FEATURES, SITUATION_FEATURES

WIDTH, RECENT_EVENTS = 32, 64
# An event's five columns share one table: kinds, seats, cards, copies and tricks.
MOST_TRICKS = Rules(seats=4, decks=4).hand_size
SIZES = torch.tensor([len(EVENT_KINDS), SEATS, 54, 5, MOST_TRICKS + 1])
SIDE_CHANCES = [SITUATION_FEATURES.index(f"seat_side.{place}") for place in range(SEATS - 1)]


class Network(nn.Module):
    """Each seat is a query, which reads the recent events and the other five queries."""

    def __init__(self) -> None:
        super().__init__()
        self.events = nn.EmbeddingBag(int(SIZES.sum()), WIDTH)
        self.situation = nn.Sequential(nn.Linear(len(SITUATION_FEATURES), 96), nn.ReLU())
        self.queries = nn.Linear(96, SEATS * WIDTH)
        self.transformer = nn.TransformerDecoderLayer(
            WIDTH, 2, 2 * WIDTH, dropout=0.0, batch_first=True, norm_first=True
        )
        self.friends = nn.Linear(WIDTH, 1)
        self.context = nn.Linear(96 + SEATS * WIDTH, 2 * WIDTH)
        self.action = nn.Linear(len(ACTION_FEATURES), WIDTH)
        self.score = nn.Sequential(
            nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 1)
        )

    def forward(
        self, observations: Tensor, masks: Tensor, history: Tensor, features: FeatureTensors
    ) -> tuple[Tensor, Tensor]:
        """The names `history` and `features` ask the trainer for those inputs."""
        lengths = (history[..., 0] > 0).sum(1, keepdim=True)
        recent = (lengths + torch.arange(-RECENT_EVENTS, 0).to(lengths))[..., None]
        events = history.gather(1, recent.clamp(min=0).expand(-1, -1, len(SIZES))) * (recent >= 0)
        tokens = self.events((events + (SIZES.cumsum(0) - SIZES).to(events)).flatten(0, 1))
        situation = self.situation(features.situation)
        seats = self.transformer(
            self.queries(situation).unflatten(1, (SEATS, WIDTH)),
            tokens.unflatten(0, (-1, RECENT_EVENTS)),
        )
        # The head learns a correction to the built-in estimate, for the five other seats.
        prior = features.situation[:, SIDE_CHANCES].logit(0.01)
        friends = prior + self.friends(seats[:, 1:])[..., 0]
        context = self.context(torch.cat([situation, seats.flatten(1)], 1))
        shift, scale = context[features.rows].chunk(2, 1)
        scores = self.score(shift + (1 + scale) * self.action(features.action))
        return features.logits(scores), friends

    def losses(self, friends: Tensor, labels: Labels) -> dict[str, Tensor]:
        """Only training calls this, with what `forward` returned beside its logits."""
        truth = labels.dealer_side[:, 1:]
        return {"friends": nn.functional.binary_cross_entropy_with_logits(friends, truth)}
