"""An update's experience: which picks are kept, and their returns and advantages."""

import gc
import tracemalloc

import numpy as np
import pytest
import torch
from runs import TINY, explored, launch, trainer_for, whole_batch

from agents.actor import Rests
from agents.actor.kernels.records import REST
from agents.arena import compare
from agents.models.playable import PRETRAINED
from agents.networks.inputs import CriticInputs
from agents.neural.trainable import Model
from agents.neural.user_networks import UserPolicy
from train.collecting.estimates import PLAY, estimate, lambda_returns
from train.collecting.kernels.keeping import PICK
from train.settings import make_config


class ByAction(torch.nn.Module):
    """Strongly prefers some actions, so that others are negligible."""

    def __init__(self):
        super().__init__()
        self.logits = torch.nn.Parameter(torch.linspace(0, 20, 217))

    def forward(self, observations, masks):
        return self.logits.expand(len(masks), -1)


class ComparesActions(ByAction):
    def forward(self, observations, masks):
        return self.logits * (1 + masks.sum(1, keepdim=True) / 50)


@pytest.mark.parametrize(("in_play", "first"), [(True, 6), (False, 2)])
def test_a_return_mixes_the_later_values_only_in_the_play(in_play, first):
    values = np.array([0, 10, 2], "f4").reshape(1, 3, 1)
    returns = lambda_returns(values, np.array([[False, in_play, False]]), 0.5)
    assert returns.ravel().tolist() == [first, 2, 2]


def test_an_advantage_is_the_seats_own_return_less_its_value_before():
    """Seat 1 leads and seat 3 follows; then seat 2 leads the last trick that the critic sees."""
    values = np.array([[1, 0, -2, 0, 0, 0], [3, 8, 0, 0, 0, -4]], "f4")  # from the seat to move

    def critic(inputs):
        return inputs.deal

    critic.batch_size, critic.thread_safe = 9, True
    records = np.array([(0, 0, 1, 6, PLAY), (0, 1, 2, 6, PLAY)], REST)
    rests = Rests(records, CriticInputs(values, *[None] * 4))
    rewards, picks = np.array([[0, 2, 1, -4, 0, 0]], "f4"), np.zeros(3, PICK)
    picks["seat"], picks["rests"], picks["is_follow"] = [1, 3, 2], [1, 1, 2], [0, 1, 0]
    config = make_config({"gae_lambda": 0.75})
    found = estimate(picks, rests, rewards, critic, config)
    lead, follow, last = found.advantages
    assert lead == (0.75 * 2 + 0.25 * -4) - 1
    assert follow == pytest.approx((0.3 * -4 + 0.7 * 8) - -2)
    assert last == 1 - 3
    assert (found.values.tolist(), found.returns.tolist()) == ([1, -2, 3], [2, -4, 1])
    assert found.critic_targets[1].tolist() == [1, -4, 0, 0, 0, 2]


def test_the_weights_of_the_kept_picks_make_up_for_the_rest():
    trainer = trainer_for({"deals": 200}, policy=Model.load(PRETRAINED).policy)
    rollouts = (explored(trainer, thins=thins) for thins in (True, False))
    kept, every = (each.samples.picks for each in rollouts)
    assert len(kept) < 0.7 * len(every)
    doubt = [each["weight"] @ -np.expm1(each["old_log_prob"]) for each in (kept, every)]
    assert doubt[0] == pytest.approx(doubt[1], rel=0.05)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("network", [None, ByAction, ComparesActions])
def test_only_the_policys_picks_are_kept_and_every_ratio_starts_at_one(network, threads):
    policy = UserPolicy({}, network()) if network else Model.load(PRETRAINED).policy
    trainer = trainer_for({"deals": 12, "mixed_share": 0.5}, policy=policy)
    trainer.collector._threads = threads
    batch = whole_batch(trainer, rollout := explored(trainer))
    assert rollout.bot_seats.any() and not rollout.bot_seats[batch.deal, batch.seat].any()
    assert torch.allclose(batch.log_prob, batch.old_log_prob, atol=1e-4)
    assert rollout.ends.over.all() and rollout.rewards.any(1).all()
    least_likely = batch.log_probs[batch.mask].exp()
    assert ((least_likely < 1e-4).float().mean() > 0.02) == (network is ComparesActions)


def test_ppo_alone_learns_from_random_weights(tmp_path):
    alone = {"warm_start": 0, "mixed_share": 0.0, "deals": 48, "minibatch": 256, "updates": 16}
    widths = {"width": 16, "action_width": 16, "critic_width": 16}
    launch(TINY | alone | widths | {"learning_rate": 6e-3, "forks": 0.0}, tmp_path)
    assert compare(str(tmp_path), "random", 100)["low"] > 0.5


@pytest.mark.parametrize(
    "settings", [{}, {"opponents": ["snapshots", "bots:First"], "episode": "match", "endgame": 9}]
)
def test_an_update_frees_its_samples_without_waiting_for_the_garbage_collector(settings):
    """Python collects cycles by the count of objects, and arrays are few and large."""
    trainer = trainer_for(settings | {"deals": 16})
    explored(trainer)  # which fills the caches that stay
    gc.disable()
    tracemalloc.start()
    try:
        for update in range(2):
            trainer.update(update, 0.0)
        traces = tracemalloc.take_snapshot().traces
    finally:
        tracemalloc.stop()
        gc.enable()
    assert sum(each.size for each in traces if each.domain == np.lib.tracemalloc_domain) < 100_000
