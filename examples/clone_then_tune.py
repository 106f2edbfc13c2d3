"""Clone a data set's player with a network of your own, then improve the clone by self-play.

python -m agents.dataset heuristic --deals 500 --out data/heuristic
python examples/clone_then_tune.py data/heuristic
"""

import argparse
from pathlib import Path

import torch
from torch import Tensor, nn

import train
from agents.neural import DecisionDataset, FeatureTensors, save_model
from shengji_env.features import ACTION_FEATURES, SITUATION_FEATURES


class Network(nn.Module):
    def __init__(self, width: int = 48) -> None:
        super().__init__()
        self.situation = nn.Linear(len(SITUATION_FEATURES), width)
        self.action = nn.Linear(len(ACTION_FEATURES), width)
        self.score = nn.Sequential(
            nn.ReLU(), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 1)
        )

    def forward(self, observations: Tensor, masks: Tensor, features: FeatureTensors) -> Tensor:
        hidden = self.situation(features.situation)[features.rows] + self.action(features.action)
        return features.logits(self.score(hidden))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--updates", type=int, default=80, help="of self-play (default: 80)")
    parser.add_argument("--deals", type=int, default=512, help="in each update (default: 512)")
    options = parser.parse_args()
    torch.manual_seed(0)
    network = Network()
    optimizer = torch.optim.Adam(network.parameters(), 3e-3)
    data = DecisionDataset(options.data, ["observation", "action_mask", "action"])
    for batch in torch.utils.data.DataLoader(data, batch_size=128, shuffle=True):
        seen, masks = batch["observation"], batch["action_mask"]
        logits = network(seen.float(), masks.bool(), FeatureTensors.of(seen, masks))
        optimizer.zero_grad()
        nn.functional.cross_entropy(logits, batch["action"]).backward()
        optimizer.step()
    clone = options.data / "clone.safetensors"
    save_model(network, clone, rules=data.rules)
    train.run(init=clone, rules=data.rules, updates=options.updates, deals=options.deals)
