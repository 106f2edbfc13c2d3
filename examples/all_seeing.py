"""`pretrained` with a head that sees every hand. Train it, then teach a fair policy from it.

python -m train.selfplay --network examples.all_seeing:Network --run-dir runs/all-seeing
python -m train.selfplay --init pretrained --teacher runs/all-seeing --run-dir runs/student
"""

from typing import Any

import torch
from torch import Tensor, nn

from agents.neural import FeatureTensors, load_model
from shengji_env import block, slot_actions
from shengji_env.features import ACTION_FEATURES

WIDTH, OTHER_SEATS = 64, 5
SLOTS = torch.arange(54)
SUITS = (SLOTS // 12).clamp(max=3)  # three plain suits, and then the trumps
SAME_SUIT = SUITS[:, None] == SUITS
# Each of these tells, for a slot, which slots to count.
COUNTED = torch.stack(
    [SAME_SUIT, SAME_SUIT & (SLOTS[:, None] < SLOTS), (SUITS == 3).expand(54, 54)]
)


class Network(nn.Module):
    wants_state = True  # so `forward` gets `states`, and the model is marked

    def __init__(self) -> None:
        super().__init__()
        self.fair: Any = load_model("pretrained")  # a built-in policy, so it has `embed`
        self.hidden = nn.Linear(OTHER_SEATS * 2 * len(COUNTED), WIDTH)
        self.action = nn.Linear(len(ACTION_FEATURES), WIDTH)
        self.situation = nn.Linear(self.fair.width, WIDTH)
        self.score = nn.Sequential(nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU())
        self.gain = nn.Parameter(torch.zeros(WIDTH))  # so that it begins by playing as `pretrained`

    def forward(self, features: FeatureTensors, states: Tensor) -> Tensor:
        # For each other seat: its cards and pairs in the action's suit, above it there, and in trumps.
        slot_of = torch.as_tensor(slot_actions(states.cpu()).argsort(1) // 4).to(features.rows)
        slots = slot_of[features.rows, features.actions]
        others = block(states, "hands")[:, 1:]
        held = torch.cat([others, others // 2], 1)[features.rows]
        counts = held @ COUNTED.to(held).permute(1, 2, 0)[slots.clamp(max=53)]
        seen = self.hidden((counts / (counts + 1)).flatten(1))
        context = self.situation(self.fair.embed(features))[features.rows]
        extra = self.score(seen + self.action(features.action) + context) @ self.gain
        return self.fair(features).index_put((features.rows, features.actions), extra, True)
