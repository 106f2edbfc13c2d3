"""Deep Monte Carlo, as in DouZero: regress each action's value on its deal's final reward.

python examples/deep_monte_carlo.py
python -m agents.arena examples.deep_monte_carlo:Bot --against random
"""

import argparse
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch import nn

from shengji_env import BatchAgent, BatchEnv
from shengji_env.arrays import Actions, Floats, Masks, Observations, Seeds
from shengji_env.features import ACTION_FEATURES, SITUATION_FEATURES, action_features

WEIGHTS = Path("runs/deep_monte_carlo.safetensors")
DEALS, EXPLORATION = 256, 0.15


class Bot(BatchAgent):
    """Q is the situation's value plus the action's advantage, and only the latter picks."""

    def __init__(self, trained: bool = True) -> None:
        super().__init__()
        self.value = nn.Sequential(
            nn.Linear(len(SITUATION_FEATURES), 64), nn.ReLU(), nn.Linear(64, 1)
        )
        self.advantage = nn.Sequential(
            nn.Linear(len(ACTION_FEATURES), 32), nn.ReLU(), nn.Linear(32, 1)
        )
        self.network = nn.ModuleList([self.value, self.advantage])
        if trained:
            safetensors.torch.load_model(self.network, WEIGHTS)

    @torch.no_grad()
    def choose(
        self, observations: Observations, masks: Masks, exploration: float = 0
    ) -> tuple[Actions, Floats, Floats]:
        situation, action, legal = action_features(observations, masks)
        scores = self.advantage(torch.from_numpy(action))[:, 0].numpy()
        explores = self._random.random(len(masks)) < exploration
        chosen = legal.argmax(
            np.where(explores[legal.rows], self._random.random(len(scores)), scores)
        )
        return legal.actions[chosen], situation, action[chosen]

    def act_seeded(self, observations: Observations, masks: Masks, seeds: Seeds) -> Actions:
        return self.choose(observations, masks)[0]


def self_play(bot: Bot, batch: BatchEnv) -> list[torch.Tensor]:
    out, steps, rewards = batch.reset(), [], np.zeros((DEALS, 6), np.float32)
    while (live := np.flatnonzero(~out.done)).size:
        actions = np.zeros(DEALS, int)  # a finished deal ignores its action
        actions[live], *features = bot.choose(
            out.observation[live], out.action_mask[live], EXPLORATION
        )
        steps.append((live, out.seat[live], *features))
        out = batch.step(actions)
        rewards += out.rewards
    deals, seats, situations, chosen = map(np.concatenate, zip(*steps, strict=True))
    return [torch.from_numpy(each) for each in (situations, chosen, rewards[deals, seats])]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=int, default=20_000, help="default: 20,000")
    wanted = parser.parse_args().deals
    torch.set_num_threads(1)
    torch.manual_seed(0)
    bot, batch, deals = Bot(trained=False), BatchEnv(DEALS, autoreset=False), 0
    optimizer = torch.optim.Adam(bot.network.parameters(), 5e-4)
    while deals < wanted:
        situations, chosen, returns = self_play(bot, batch)
        for rows in torch.randperm(len(returns)).split(2048):
            q = (bot.value(situations[rows]) + bot.advantage(chosen[rows]))[:, 0]
            optimizer.zero_grad()
            nn.functional.mse_loss(q, returns[rows]).backward()
            optimizer.step()
        deals += DEALS
    WEIGHTS.parent.mkdir(exist_ok=True)
    safetensors.torch.save_model(bot.network, str(WEIGHTS))
    print(f"Trained on {deals:,} deals: {WEIGHTS}")
