"""TorchRL's PPO through its PettingZoo wrapper, learning only from the seat that moves.

At each step the wrapper reports all six seats, and five of them are not moving. Their actions are
made up and ignored, so they must be masked out. This route is very slow: to train in earnest, with
any PyTorch code, use `train.Collector`.
"""

import argparse

import torch
from tensordict import TensorDictBase
from tensordict.nn import TensorDictModule
from torch import Tensor, nn
from torchrl.envs import PettingZooWrapper
from torchrl.modules import MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss

import shengji_env
from shengji_env import ACTIONS, OBSERVATION_SIZE

SEEN = ("observation", "observation")


class Network(nn.Sequential):
    def __init__(self) -> None:
        super().__init__(nn.Linear(OBSERVATION_SIZE, 64), nn.ReLU(), nn.Linear(64, ACTIONS))

    def forward(self, observations: Tensor) -> Tensor:
        return super().forward(observations.float() / 4)


def moves_in(rollout: TensorDictBase) -> TensorDictBase:
    """Keep each step's moving seat, and credit it with what the deal paid that seat in the end."""
    seats = rollout["seats"]
    seats["advantage"] = rollout["next", "seats", "reward"].sum(0).expand(len(rollout), -1, -1)
    return seats[seats["mask"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=int, default=20, help="default: 20")
    options, table = parser.parse_args(), shengji_env.env()
    torch.manual_seed(1)  # of the actions; the wrapper's seed is of the cards
    groups = {"seats": table.possible_agents}
    env = PettingZooWrapper(
        table, group_map=groups, use_mask=True, categorical_actions=True, seed=1
    )
    policy = ProbabilisticActor(
        TensorDictModule(Network(), [SEEN], ["logits"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    loss, optimizer = ClipPPOLoss(policy, None), torch.optim.Adam(policy.parameters(), 3e-4)

    def act(step: TensorDictBase) -> TensorDictBase:
        policy(step["seats"])
        return step

    for deal in range(options.deals):
        with torch.no_grad():
            rollout = env.rollout(max_steps=2000, policy=act)
        moves = moves_in(rollout)
        for _ in range(2):
            losses = loss(moves)
            optimizer.zero_grad()
            (losses["loss_objective"] + losses["loss_entropy"]).backward()
            optimizer.step()
        print(
            f"deal {deal}: learned from {len(moves)} picks, of {rollout['seats'].numel()} reported"
        )


if __name__ == "__main__":
    main()
