"""Tianshou's DQN in one seat, against five random players. It shows the wiring, not a strong player.

Tianshou looks for the keys `obs` and `mask`, so a wrapper renames ours.
"""

import argparse

import gymnasium
import numpy as np
from gymnasium.wrappers import TransformObservation
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, CollectStats, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

from shengji_env import ACTIONS, OBSERVATION_SIZE, SINGLE_SEAT_ID
from shengji_env.arrays import Array
from shengji_env.observation import observation_space

TABLES, FORFEIT = 8, -7


def make_env() -> gymnasium.Env[dict[str, Array], int]:
    ours = observation_space()
    renamed: gymnasium.Space[dict[str, Array]] = gymnasium.spaces.Dict(  # type: ignore[assignment]
        obs=ours["observation"], mask=ours["action_mask"]
    )
    return TransformObservation(
        gymnasium.make(SINGLE_SEAT_ID),
        lambda seen: {"obs": seen["observation"], "mask": seen["action_mask"]},
        renamed,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=20_000, help="default: 20,000")
    steps, envs = parser.parse_args().steps, DummyVectorEnv([make_env] * TABLES)
    network = Net(state_shape=OBSERVATION_SIZE, action_shape=ACTIONS, hidden_sizes=[128])
    actions = gymnasium.spaces.Discrete(ACTIONS)
    policy = DiscreteQLearningPolicy(model=network, action_space=actions, eps_training=0.1)
    dqn = DQN(policy=policy, optim=AdamOptimizerFactory(lr=1e-3), gamma=1, target_update_freq=100)
    buffer = VectorReplayBuffer(steps, TABLES)
    dqn.run_training(
        OffPolicyTrainerParams(
            training_collector=Collector[CollectStats](dqn, envs, buffer, exploration_noise=True),
            max_epochs=1,
            epoch_num_steps=steps,
            collection_step_num_env_steps=25 * TABLES,
            update_step_num_gradient_steps_per_sample=0.1,
        )
    )
    rewards = (
        Collector[CollectStats](dqn, envs).collect(n_episode=10, reset_before_collect=True).returns
    )
    forfeits = np.sum(buffer.rew == FORFEIT) + np.sum(rewards == FORFEIT)
    print(f"{len(rewards)} deals, {forfeits} forfeited, mean reward {rewards.mean():+.2f}")
