"""TorchRL's PettingZoo wrapper: one deal, with actions drawn from the masks."""

import torch
from torchrl.envs import PettingZooWrapper

import shengji_env

torch.manual_seed(1)  # of the actions; the wrapper's seed is of the cards
env = PettingZooWrapper(shengji_env.env(), use_mask=True, categorical_actions=True, seed=1)
rollout = env.rollout(max_steps=2000)  # with no policy, TorchRL samples the legal actions
rewards = [round(rollout["next", agent, "reward"].sum().item(), 2) for agent in env.possible_agents]
print(f"{len(rollout)} steps, done: {rollout['next', 'done'][-1].item()}, rewards: {rewards}")
