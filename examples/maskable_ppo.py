"""MaskablePPO (sb3-contrib) in one seat, against five random players.

python examples/maskable_ppo.py
python -m agents.arena examples.maskable_ppo:Bot --against random
"""

import argparse
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import safetensors.torch
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv

from shengji_env import SINGLE_SEAT_ID, slot_actions
from shengji_env.features import SITUATION_FEATURES, action_features

WEIGHTS = Path("runs/maskable_ppo.safetensors")


def encode(observations: Any, masks: Any) -> tuple[Any, Any, Any]:
    """An MLP learns far sooner from the situation's features, with actions in trump-relative order."""
    actions = slot_actions(observations)
    features = action_features(observations, masks).situation
    return features, np.take_along_axis(masks, actions, 1) != 0, actions


class Relative(gymnasium.Wrapper[Any, Any, Any, Any]):
    def __init__(self) -> None:
        super().__init__(gymnasium.make(SINGLE_SEAT_ID))
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (len(SITUATION_FEATURES),))

    def see(self, seen: dict[str, Any]) -> Any:
        (features,), (self.mask,), (self.actions,) = encode(
            seen["observation"][None], seen["action_mask"][None]
        )
        return features

    def reset(self, **options: Any) -> Any:
        seen, info = self.env.reset(**options)
        return self.see(seen), info

    def step(self, action: Any) -> Any:
        seen, *outcome = self.env.step(self.actions[action])
        return self.see(seen), *outcome

    def action_masks(self) -> Any:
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

    def act(self, observation: dict[str, Any]) -> int:
        return int(
            self.act_batch(observation["observation"][None], observation["action_mask"][None])[0]
        )

    def act_batch(self, observations: Any, masks: Any) -> Any:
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
