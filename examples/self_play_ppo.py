"""Self-play PPO in one file, in CleanRL's manner: one network has every seat of a `BatchEnv`.

python examples/self_play_ppo.py
python -m agents.arena examples.self_play_ppo:Bot --against random
"""

import argparse
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn
from torch.distributions import Categorical

from shengji_env import BatchEnv
from shengji_env.features import ACTION_FEATURES, SITUATION_FEATURES, action_features

WEIGHTS = Path("runs/self_play_ppo.safetensors")


@dataclass
class Args:
    seed: int = 0
    rules: str = ""  # such as "classic"
    num_iterations: int = 40
    num_envs: int = 64  # each plays one whole deal in an iteration
    num_minibatches: int = 16
    update_epochs: int = 1
    learning_rate: float = 1e-3
    gae_lambda: float = 0.95  # there is no discount, since a deal pays once
    clip_coef: float = 0.2
    ent_coef: float = 0.01
    vf_coef: float = 0.5
    max_grad_norm: float = 0.5


class Agent(nn.Module):
    """It scores each legal action from that action's features and the situation's."""

    def __init__(self, width: int = 64) -> None:
        super().__init__()
        situations = len(SITUATION_FEATURES)
        self.situation = nn.Linear(situations, width)
        self.action = nn.Linear(len(ACTION_FEATURES), width)
        self.actor = nn.Sequential(nn.ReLU(), nn.Linear(width, 1))
        self.critic = nn.Sequential(nn.Linear(situations, width), nn.ReLU(), nn.Linear(width, 1))

    def forward(self, observations: np.ndarray, masks: np.ndarray) -> tuple[Categorical, Tensor]:
        *features, legal = action_features(observations, masks)
        situation, action, rows, actions = map(torch.tensor, (*features, legal.rows, legal.actions))
        scores = self.actor(self.situation(situation)[rows] + self.action(action))[:, 0]
        logits = torch.full(masks.shape, -1e9).index_put((rows, actions), scores)
        return Categorical(logits=logits, validate_args=False), self.critic(situation)[:, 0]


@torch.no_grad()
def collect(agent: Agent, envs: BatchEnv, gae_lambda: float) -> list[np.ndarray]:
    """Play a deal in each environment. Return a row for each pick."""
    steps, rewards = [], np.zeros((envs.num_envs, envs.rules.seats), np.float32)
    out = envs.reset()
    while len(live := np.flatnonzero(~out.done)):
        observations, masks = out.observation[live], out.action_mask[live]
        policy, values = agent(observations, masks)
        actions, picks = policy.sample(), np.zeros(envs.num_envs, int)
        picks[live] = actions.numpy()
        kept = observations, masks, actions.numpy(), policy.log_prob(actions).numpy()
        steps.append(((live, out.seat[live]), values.numpy(), kept))
        out = envs.step(picks)  # a finished deal ignores its action
        rewards += out.rewards

    # A seat's next step is its own next pick, and after its last pick comes its reward.
    rows, next_values, last_gae = [], rewards, np.zeros_like(rewards)
    for movers, values, kept in reversed(steps):
        advantages = next_values[movers] - values + gae_lambda * last_gae[movers]
        next_values[movers], last_gae[movers] = values, advantages
        rows.append((*kept, advantages, advantages + values))
    return [np.concatenate(column) for column in zip(*rows, strict=True)]


def train(args: Args) -> Agent:
    torch.manual_seed(args.seed)
    agent, envs = Agent(), BatchEnv(args.num_envs, args.seed, rules=args.rules, autoreset=False)
    optimizer = torch.optim.Adam(agent.parameters(), args.learning_rate, eps=1e-5)
    for iteration in range(args.num_iterations):
        optimizer.param_groups[0]["lr"] = args.learning_rate * (1 - iteration / args.num_iterations)
        observations, masks, *columns = collect(agent, envs, args.gae_lambda)
        for _ in range(args.update_epochs):
            for rows in np.array_split(torch.randperm(len(masks)).numpy(), args.num_minibatches):
                actions, logprobs, advantages, returns = (torch.tensor(x[rows]) for x in columns)
                policy, values = agent(observations[rows], masks[rows])
                ratio = (policy.log_prob(actions) - logprobs).exp()
                advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
                clipped = ratio.clamp(1 - args.clip_coef, 1 + args.clip_coef)
                pg_loss = -torch.min(advantages * ratio, advantages * clipped).mean()
                v_loss, entropy = 0.5 * (values - returns).square().mean(), policy.entropy().mean()
                optimizer.zero_grad()
                (pg_loss - args.ent_coef * entropy + args.vf_coef * v_loss).backward()
                nn.utils.clip_grad_norm_(agent.parameters(), args.max_grad_norm)
                optimizer.step()
        approx_kl = (ratio - 1 - ratio.log()).mean()
        print(
            f"iteration {iteration + 1}: {len(masks)} picks, value loss {v_loss:.3f}, "
            f"entropy {entropy:.3f}, approx KL {approx_kl:.4f}"
        )
    return agent


class Bot:
    def __init__(self) -> None:
        self.agent = Agent().requires_grad_(False)
        safetensors.torch.load_model(self.agent, WEIGHTS)

    def act(self, seen: dict[str, np.ndarray]) -> int:
        return int(self.act_batch(seen["observation"][None], seen["action_mask"][None])[0])

    def act_batch(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        return self.agent(observations, masks)[0].logits.argmax(1).numpy()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in asdict(Args()).items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=type(default), default=default)
    torch.set_num_threads(1)
    trained = train(Args(**vars(parser.parse_args())))
    WEIGHTS.parent.mkdir(exist_ok=True)
    safetensors.torch.save_model(trained, str(WEIGHTS))
    print(f"Wrote {WEIGHTS}")
