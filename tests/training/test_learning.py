"""The parts of an update: which picks are kept, returns, advantages, the loss, and looking ahead."""

import gc
import tracemalloc

import numpy as np
import pytest
import torch
from runs import TINY, explored, launch, learner_for

from agents.arena import compare
from agents.neural.critic import Critic
from agents.neural.model import Model
from agents.neural.network import FeaturePolicy
from agents.neural.player import NeuralAgent
from agents.neural.user_networks import UserPolicy
from agents.search.lookahead import at_rest, values_at_rest
from shengji_env import OBSERVATION_SIZE, BatchEnv, Game, Rules, block
from shengji_env.arrays import select
from train.learning.ppo import ppo_terms
from train.learning.returns import advantages_of, lambda_returns
from train.learning.rollouts import Positions, Rollout
from train.learning.samples import Samples
from train.learning.stopwatch import Stopwatch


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
    policy = UserPolicy("", ByAction())
    return policy, explored(learner_for({"deals": 12, "mixed_share": 0.5}, policy))


def one_deal(seats, in_play):
    positions = Positions(*[None] * 3, np.array([0, 0]), np.array(seats), np.array(in_play))
    return Rollout(positions, [1, 2], None, None, None)


@pytest.mark.parametrize(
    ("in_play", "first"), [(1, [10.5, 6, 1.5, 2, 2.5, 0]), (0, [1, 2, 3, 4, 5, 0])]
)
def test_returns_follow_each_seat_along_the_deal(in_play, first):
    values = np.array([[0.0] * 6, [10, 0, 0, 0, 0, 20]])
    returns = lambda_returns(one_deal([1, 2], [0, in_play]), values, np.arange(6.0)[None], 0.5)
    assert returns.tolist() == [first, [2, 3, 4, 5, 0, 1]]


def test_an_advantage_is_the_seats_own_return_less_its_value_before():
    """Seat 1 leads and seat 3 follows; then seat 2 leads the last trick that the critic sees."""
    values = np.array([[1.0, 0, -2, 0, 0, 0], [3, 8, 0, 0, 0, -4]])  # from the seat to move
    rewards, seen = np.array([[0.0, 2, 1, -4, 0, 0]]), np.zeros((3, OBSERVATION_SIZE), np.int8)
    block(seen, "winner")[1, 4] = 1
    samples = Samples(seen, None, None, None, np.array([1, 3, 2]), None, None)
    rollout, before = one_deal([1, 2], [1, 1]), np.array([0, 0, 1])
    lead, follow, last = advantages_of(samples, before, rollout, values, rewards, 0.75, 0.25)
    assert lead == (0.75 * 2 + 0.25 * -4) - 1
    assert follow == (0.25 * -4 + 0.75 * 8) - -2
    assert last == 1 - 3


@pytest.mark.parametrize("advantage", [1, -1])
def test_the_loss_moves_a_pick_the_way_of_its_advantage_until_it_is_clipped(played, advantage):
    policy, deals = played
    sample, pick = (select(each, slice(0, 1)) for each in (deals.samples, deals.picks))

    def push(moved):
        before = pick._replace(log_prob=pick.log_prob - np.float32(moved))
        scored = sample.scored_by(policy, pick.plausible)
        loss = ppo_terms(scored, before, np.full(1, advantage, np.float32), 0.2)["policy"]
        return -torch.autograd.grad(loss, policy.network.logits)[0][pick.action[0]].item()

    assert push(0) * advantage > 0
    assert push(0.5 * advantage) == 0
    assert push(-0.5 * advantage) * advantage > 0


def test_ppo_alone_learns_from_random_weights(tmp_path):
    alone = {"warm_start": 0, "mixed_share": 0.0, "deals": 48, "minibatch": 256, "updates": 16}
    widths = {"width": 16, "action_width": 16, "critic_width": 16}
    launch(TINY | alone | widths | {"learning_rate": 6e-3, "averaging": 0.0}, tmp_path)
    assert compare(str(tmp_path), "random", 100)["low"] > 0.5


def test_only_the_policys_own_picks_are_learned_from(played):
    _, deals = played
    assert deals.bot_seats.any()
    assert not deals.bot_seats[deals.samples.deal, deals.samples.seat].any()
    assert np.array_equal(deals.rollout.positions.deal[deals.picks.position], deals.samples.deal)


def test_leaving_out_negligible_actions_keeps_every_ratio_at_one(played):
    policy, (_, samples, picks, _) = played
    assert picks.plausible.sum() < 0.8 * samples.mask.sum()
    scored = samples.scored_by(policy, picks.plausible)
    terms = ppo_terms(scored, picks, np.ones(len(samples.seat), np.float32), 1e-3)
    assert terms["clip_fraction"] == 0
    assert -terms["policy"].item() == pytest.approx(picks.weight.sum(), rel=1e-4)
    assert np.array_equal(policy.network.masks, samples.mask)  # a user's network may read its mask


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


@pytest.mark.parametrize(
    "settings", [{}, {"opponents": ["snapshots", "bots:First"], "episode": "match", "endgame": 9}]
)
def test_an_update_frees_its_samples_without_waiting_for_the_collector(settings):
    """Python collects cycles by the count of objects, and arrays are few and large."""
    learner, random = learner_for(settings | {"deals": 16}), np.random.default_rng(0)
    explored(learner)  # which fills the caches that stay
    gc.disable()
    tracemalloc.start()
    try:
        learner.imitate(random, Stopwatch())
        learner.improve(random, Stopwatch(), 2, 0.0)
        traces = tracemalloc.take_snapshot().traces
    finally:
        tracemalloc.stop()
        gc.enable()
    assert sum(each.size for each in traces if each.domain == np.lib.tracemalloc_domain) < 100_000
