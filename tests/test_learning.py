"""The parts of an update: who plays, which picks are kept, returns, and looking ahead."""

import numpy as np
import pytest
import torch

from agents.neural.critic import Critic
from agents.neural.model import Model
from agents.neural.network import FeaturePolicy, UserPolicy
from agents.neural.player import NeuralAgent
from agents.search.lookahead import at_rest, values_at_rest
from shengji_env import BatchEnv, Game, Rules
from train.config import make_config
from train.players import Players
from train.ppo import choose_picks, ppo_terms
from train.returns import lambda_returns
from train.rollouts import Rests, Rollout, joined, play_deals
from train.stopwatch import Stopwatch


class ByAction(torch.nn.Module):
    """Strongly prefers some actions, so that others are negligible."""

    def __init__(self):
        super().__init__()
        self.logits = torch.nn.Parameter(torch.linspace(0, 20, 217))

    def forward(self, observations, masks):
        self.masks = masks
        return self.logits.expand(len(masks), -1)


@pytest.fixture(scope="module")
def played():
    random, policy = np.random.default_rng(0), UserPolicy("", ByAction())
    players, parts = Players(policy, 12, 0.5, random), []

    def move(turn):
        actions, choices = players.move(turn.deals, turn.step)
        parts.append(choose_picks(turn, choices, random))
        return actions

    rollout = play_deals(make_config({}), players.outsiders, move, random, Stopwatch(), 1)
    return policy, players, rollout, joined(parts)


@pytest.mark.parametrize(
    ("in_play", "first"), [(1, [10.5, 6, 1.5, 2, 2.5, 0]), (0, [1, 2, 3, 4, 5, 0])]
)
def test_returns_follow_each_seat_along_the_deal(in_play, first):
    rests = Rests(*[None] * 3, np.array([0, 0]), np.array([1, 2]), np.array([0, in_play]))
    values = np.array([[0.0] * 6, [10, 0, 0, 0, 0, 20]])
    returns = lambda_returns(Rollout(rests, [1, 2], np.arange(6.0)[None]), values, 0.5)
    assert returns.tolist() == [first, [2, 3, 4, 5, 0, 1]]


def test_only_the_policys_own_picks_are_learned_from(played):
    _, players, rollout, picks = played
    assert players.outsiders.any()
    assert not players.outsiders[rollout.rests.deal[picks.rest], picks.seat].any()


def test_leaving_out_negligible_actions_keeps_every_ratio_at_one(played):
    policy, _, _, picks = played
    assert picks.plausible.sum() < 0.8 * picks.mask.sum()
    terms = ppo_terms(policy, picks, np.ones(len(picks.seat), np.float32), 1e-3)
    assert terms["clip_fraction"] == 0
    assert -terms["policy"].item() == pytest.approx(picks.weight.sum(), rel=1e-4)
    assert np.array_equal(policy.network.masks, picks.mask)  # a user's network may read its mask


def test_looking_ahead_stops_between_tricks_or_plays_a_short_deal_out():
    hands = [
        "HA H3 H4 H5",
        "H6 H7 C3 C4",
        "H6 H7 C3 C4",
        "H8 H9 C5 C6",
        "H8 H9 C5 C6",
        "HK HQ D3 D4",
    ]
    long = Game.from_position(hands, trump="S", calls="HK#1")
    short = Game.from_position([hand[:5] for hand in hands], trump="S", calls="HK#1")
    assert at_rest(
        np.stack([each.observe(0)["observation"] for each in (long, short)])
    ).tolist() == [1, 0]
    for game in (long, short):
        game.play("HA")
    batch = BatchEnv(2, autoreset=False)
    agent = NeuralAgent(Model(FeaturePolicy(4, 4), Critic(4), Rules()))
    values = values_at_rest(batch, batch.reset(games=[long, short]), agent)
    assert at_rest(batch.observe(0, 0)["observation"][None])
    assert abs(values.sum(1)).max() < 1e-5
    assert values[1] == pytest.approx([4, -2, -2, -2, -2, 4])  # the opponents took no points
