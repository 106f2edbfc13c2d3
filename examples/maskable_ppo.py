"""MaskablePPO (sb3-contrib) in one seat, against five random players.

python examples/maskable_ppo.py
python -m agents.arena examples.maskable_ppo:Bot --against random
"""

import argparse
from pathlib import Path
from typing import SupportsFloat

import gymnasium
import numpy as np
import safetensors.torch
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv

from shengji_env import SINGLE_SEAT_ID, slot_actions
from shengji_env.arrays import Actions, Flags, Floats, JsonObject, Masks, Observations, Seen
from shengji_env.features import SITUATION_FEATURES, action_features

WEIGHTS = Path("runs/maskable_ppo.safetensors")


def encode(observations: Observations, masks: Masks) -> tuple[Floats, Flags, Actions]:
    """An MLP learns far sooner from the situation's features, with actions in trump-relative order."""
    actions = slot_actions(observations)
    features = action_features(observations, masks).situation
    return features, np.take_along_axis(masks, actions, 1) != 0, actions


class Relative(gymnasium.Wrapper[Floats, int, Seen, int]):
    def __init__(self) -> None:
        self.table = gymnasium.make(SINGLE_SEAT_ID)
        super().__init__(self.table)
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (len(SITUATION_FEATURES),))

    def see(self, seen: Seen) -> Floats:
        (features,), (self.mask,), (self.actions,) = encode(
            seen["observation"][None], seen["action_mask"][None]
        )
        return features

    def reset(
        self, *, seed: int | None = None, options: JsonObject | None = None
    ) -> tuple[Floats, JsonObject]:
        seen, info = self.table.reset(seed=seed, options=options)
        return self.see(seen), info

    def step(self, action: int) -> tuple[Floats, SupportsFloat, bool, bool, JsonObject]:
        seen, reward, ended, cut_short, info = self.table.step(self.actions[action])
        return self.see(seen), reward, ended, cut_short, info

    def action_masks(self) -> Flags:
        return self.mask


def new_model() -> MaskablePPO:
    envs = DummyVecEnv([Relative] * 32)
    return MaskablePPO(
        "MlpPolicy",
        envs,
        1e-3,
        n_steps=128,
        batch_size=512,
        n_epochs=3,
        gamma=1,
        seed=0,
        device="cpu",
    )


class Bot:
    def __init__(self) -> None:
        self.policy = new_model().policy
        safetensors.torch.load_model(self.policy, WEIGHTS)

    def act(self, observation: Seen) -> int:
        return int(
            self.act_batch(observation["observation"][None], observation["action_mask"][None])[0]
        )

    def act_batch(self, observations: Observations, masks: Masks) -> Actions:
        features, legal, actions = encode(observations, masks)
        picks, _ = self.policy.predict(features, deterministic=True, action_masks=legal)
        return actions[np.arange(len(picks)), picks]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=300_000, help="default: 300,000")
    torch.set_num_threads(1)
    model = new_model().learn(parser.parse_args().steps)
    WEIGHTS.parent.mkdir(exist_ok=True)
    safetensors.torch.save_model(model.policy, str(WEIGHTS))
    print(f"Trained for {model.num_timesteps:,} steps: {WEIGHTS}")
