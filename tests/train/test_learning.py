"""The parts of an update: which picks are kept, returns, advantages, the loss, and looking ahead."""

import gc
import tracemalloc

import numpy as np
import pytest
import torch
from runs import TINY, explored, launch, learner_for

from agents.arena import compare
from agents.evaluator.files import PRETRAINED
from agents.neural.critic import Critic
from agents.neural.model import Model
from agents.neural.network import FeaturePolicy
from agents.neural.player import NeuralAgent
from agents.neural.user_networks import UserPolicy
from agents.search.lookahead import at_rest, values_at_rest
from shengji_env import BatchEnv, Game, Rules
from shengji_env.arrays import select
from train.learning.kernels.drawing import PICK, draw_each
from train.learning.minibatches import planned
from train.learning.ppo import Objective
from train.learning.returns import advantages_of, lambda_returns
from train.learning.rollouts import Positions, Rollout
from train.learning.samples import scorer_for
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
    positions = Positions(*[None] * 3, np.array([0, 0]), np.array(seats), np.array(in_play), None)
    return Rollout(positions, None, None, None)


@pytest.mark.parametrize(
    ("in_play", "first"), [(1, [10.5, 6, 1.5, 2, 2.5, 0]), (0, [1, 2, 3, 4, 5, 0])]
)
def test_returns_follow_each_seat_along_the_deal(in_play, first):
    values = np.array([[0.0] * 6, [10, 0, 0, 0, 0, 20]], "f4")
    finals = np.arange(6, dtype="f4")[None]
    returns = lambda_returns(one_deal([1, 2], [0, in_play]), values, finals, 0.5)
    assert returns.tolist() == [first, [2, 3, 4, 5, 0, 1]]


def test_an_advantage_is_the_seats_own_return_less_its_value_before():
    """Seat 1 leads and seat 3 follows; then seat 2 leads the last trick that the critic sees."""
    values = np.array([[1, 0, -2, 0, 0, 0], [3, 8, 0, 0, 0, -4]], "f4")  # from the seat to move
    rewards, picks = np.array([[0, 2, 1, -4, 0, 0]], "f4"), np.zeros(3, PICK)
    picks["seat"], picks["position"], picks["is_follow"] = [1, 3, 2], [0, 0, 1], [0, 1, 0]
    lead, follow, last = advantages_of(picks, one_deal([1, 2], [1, 1]), values, rewards, 0.75, 0.25)
    assert lead == (0.75 * 2 + 0.25 * -4) - 1
    assert follow == (0.25 * -4 + 0.75 * 8) - -2
    assert last == 1 - 3


def terms_of(policy, picks, samples, rows, advantage=1, clip=0.2):
    (minibatch,) = planned([rows], picks["options"], "cpu")
    logits, _ = scorer_for(policy, samples, "cpu")(policy, minibatch)
    return Objective(picks, np.full(len(picks), advantage), clip, "cpu").terms(logits, minibatch)


def test_picks_are_drawn_by_their_chances_and_the_kept_ones_weights_make_up_for_the_rest():
    count, chances = 40_000, np.array([0.895, 0.005, 0.1])
    logits, starts = np.tile(np.log(chances, dtype="f4"), count), 3 * np.arange(count + 1)
    is_option, picks, chosen = (
        np.empty(3 * count, bool),
        np.empty(count, PICK),
        np.empty(count, int),
    )
    assert draw_each(logits, starts, 0, False, is_option, picks, chosen)
    assert np.bincount(chosen % 3) / count == pytest.approx(chances, rel=0.15)
    assert np.bincount(chosen % 3, picks["weight"]) / count == pytest.approx(chances, rel=0.15)
    assert (picks["weight"][chosen % 3 == 0] > 0).mean() == pytest.approx(0.3, abs=0.02)
    assert np.array_equal(is_option[1::3], chosen % 3 == 1)
    logits[7] = np.nan
    assert not draw_each(logits, starts, 0, False, is_option, picks, chosen)


@pytest.mark.parametrize("advantage", [1, -1])
def test_the_loss_moves_a_pick_the_way_of_its_advantage_until_it_is_clipped(played, advantage):
    policy, deals = played
    action = np.flatnonzero(deals.seen.options[0])[deals.picks["taken"][0]]

    def push(moved):
        before = deals.picks.copy()
        before["log_prob"] -= moved
        loss = terms_of(policy, before, deals.seen, np.array([0]), advantage)["policy"]
        return -torch.autograd.grad(loss, policy.network.logits)[0][action].item()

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
    assert not deals.bot_seats[deals.seen.deal, deals.seen.seat].any()
    assert np.array_equal(deals.rollout.positions.deal[deals.picks["position"]], deals.seen.deal)


def test_leaving_out_negligible_actions_keeps_every_ratio_at_one(played):
    policy, (_, _, picks, samples, _) = played
    assert samples.options.sum() < 0.8 * samples.mask.sum()
    terms = terms_of(policy, picks, samples, np.arange(len(picks)), clip=1e-3)
    assert terms["clip_fraction"] == 0
    assert -terms["policy"].item() == pytest.approx(picks["weight"].sum(), rel=1e-4)
    assert np.array_equal(policy.network.masks, samples.mask)  # a user's network may read its mask


@pytest.mark.parametrize(
    ("threads", "room"), [(1, (64, 128, 512)), (1, (1, 1, 1)), (3, (9, 9, 99))]
)
def test_compiled_self_play_keeps_what_pytorch_scores_alike(threads, room, monkeypatch):
    monkeypatch.setattr("train.learning.self_play._ROOM_PER_DEAL", room)
    learner = learner_for({"deals": 40, "mixed_share": 0.5})
    learner.ranks.threads = threads
    rollout, bots, picks, described, _ = explored(learner)
    assert bots.any() and not bots[picks["deal"], picks["seat"]].any()
    assert np.array_equal(rollout.positions.deal[picks["position"]], picks["deal"])
    assert rollout.ends.done.all() and rollout.rewards.any(1).all()
    order = np.random.default_rng(0).permutation(len(picks))
    terms = terms_of(learner.model.policy, picks, described, order, clip=1e-3)
    assert terms["clip_fraction"] == 0 and terms["entropy"] > 0


def test_compiled_self_play_meets_the_positions_that_stepping_does(monkeypatch):
    """With a policy so sharp that both make the same picks."""
    policy = Model.load(PRETRAINED).policy
    with torch.no_grad():
        for weight in (*policy.mix.parameters(), policy.score.weight):
            weight += 1e-3 * torch.randn(weight.shape, generator=torch.manual_seed(0))
        for weight in policy.mix.parameters():
            weight *= 1e6
    monkeypatch.setattr(
        "train.learning.rollouts.BatchEnv", lambda n, _, *a, **k: BatchEnv(n, 5, *a, **k)
    )
    learner = learner_for({"deals": 1, "mixed_share": 0.0}, policy)
    compiled = explored(learner).rollout
    monkeypatch.setattr(type(learner.config), "has_plain_seating", False)
    stepped = explored(learner).rollout
    assert np.array_equal(compiled.ends.points, stepped.ends.points)
    ours, theirs = (select(each.positions, each.positions.in_play) for each in (compiled, stepped))
    assert len(ours.seat) > 5
    for mine, other in zip(ours, theirs, strict=True):
        assert np.array_equal(mine, other)
    assert len(compiled.positions.seat) < len(stepped.positions.seat)
    before_play = {each.tobytes() for each in stepped.positions.seat_features}
    assert {each.tobytes() for each in compiled.positions.seat_features} <= before_play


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
