"""`pretrained` with a head that sees every hand. Train it, then teach a fair policy from it.

python -m train.selfplay --network examples.all_seeing:Network --teacher pretrained --run-dir runs/all-seeing
python -m train.selfplay --init pretrained --teacher runs/all-seeing --run-dir runs/student
"""

import torch
from torch import Tensor, nn

from agents.neural import FeatureTensors, load_model
from shengji_env import block, slot_actions
from shengji_env.features import ACTION_FEATURES, SITUATION_FEATURES

WIDTH, OTHER_SEATS = 64, 5
SLOTS = torch.arange(54)
SUITS = (SLOTS // 12).clamp(max=3)  # three plain suits, and then the trumps
SAME_SUIT = SUITS[:, None] == SUITS
ABOVE, TRUMPS = SAME_SUIT & (SLOTS[:, None] > SLOTS), (SUITS == 3)[:, None].expand(54, 54)
COUNTED = torch.stack([SAME_SUIT, ABOVE, TRUMPS], 2).flatten(1)  # [held slot, played slot × 3]
SLOT_OF_PICK = (torch.arange(217) // 4).clamp(max=53)


class Network(nn.Module):
    wants_state = True  # so `forward` gets `states`, and the model is marked

    def __init__(self) -> None:
        super().__init__()
        self.fair = load_model("pretrained").requires_grad_(False)  # so any gain is the head's
        self.hidden = nn.Linear(OTHER_SEATS * 2 * 3, WIDTH)
        self.action = nn.Linear(len(ACTION_FEATURES), WIDTH)
        self.situation = nn.Linear(len(SITUATION_FEATURES), WIDTH)
        self.score = nn.Sequential(nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU())
        self.gain = nn.Parameter(torch.zeros(WIDTH))  # so that it begins by playing as `pretrained`

    def forward(self, features: FeatureTensors, states: Tensor) -> Tensor:
        picks = torch.as_tensor(slot_actions(states.cpu())).to(features.rows)
        slots = picks.scatter(1, picks, SLOT_OF_PICK.to(picks).expand_as(picks))
        # For each other seat: its cards and pairs in the action's suit, above it there, and in trumps.
        others = block(states, "hands")[:, 1:]
        counts = (torch.cat([others, others >= 2], 1) @ COUNTED.to(others)).unflatten(2, (54, -1))
        counts = counts[features.rows, :, slots[features.rows, features.actions]]
        seen = self.hidden((counts / (counts + 1)).flatten(1))
        context = self.situation(features.situation)[features.rows]
        extra = self.score(seen + self.action(features.action) + context) @ self.gain
        return self.fair(features).index_put((features.rows, features.actions), extra, True)
