"""The built-in losses, users' own objectives, and a loop of one's own."""

import importlib
from types import SimpleNamespace

import networks
import objectives
import pytest
import torch
from helpers import ROOT
from runs import (
    TINY,
    assert_resumes_to_the_same_model,
    explored,
    launch,
    model_bytes,
    resume,
    scalars,
    trainer_for,
    whole_batch,
)

import agents
import train
from agents.arena import compare
from agents.neural import FeatureTensors, save_model
from shengji_env import OBSERVATION_SIZE, PASS, Game, block
from train import tuning
from train.losses.forks import fork_regret
from train.losses.kl_penalty import kl_penalty
from train.losses.ppo import PPO


@pytest.mark.parametrize("advantage", [1, -1])
def test_ppo_moves_a_pick_the_way_of_its_advantage_until_it_is_clipped(advantage):
    trainer = trainer_for({"entropy": 0.0})
    batch = whole_batch(trainer, explored(trainer))
    batch.advantages = torch.full_like(batch.weight, advantage)

    def push(moved):
        batch.old_log_prob = batch.log_prob.detach() - moved
        return -torch.autograd.grad(PPO(trainer.config)(batch).sum(), batch.log_prob)[0] * advantage

    assert (push(0) > 0).all() and (push(-0.5 * advantage) > 0).all()
    assert not push(0.5 * advantage).any()


def test_a_fork_favours_the_better_option_and_leaves_the_others_alone():
    targets = torch.tensor([[torch.nan, 0.1, 0.3, torch.nan], [torch.nan] * 4])

    def push(lead):
        logits = torch.tensor([[1.0, 0, lead, 2], [1, 2, 3, 4]], requires_grad=True)
        batch = SimpleNamespace(targets=targets, logits=logits, is_follow=torch.ones(2) > 0)
        return -torch.autograd.grad(fork_regret(batch).sum(), logits)[0]

    assert not push(0)[targets.isnan()].any()
    assert push(0)[0, 2] > push(-6)[0, 2] > 0  # even a confident blunder is mended
    assert push(16)[0, 2] < 0  # but doubt remains


def test_the_kl_penalty_pulls_only_the_picks_before_the_play_towards_the_average():
    trainer = trainer_for({"deals": 2})
    with torch.no_grad():
        trainer.model.policy.score.weight.mul_(30)
    batch = whole_batch(trainer, explored(trainer, thins=False))
    average = batch.reference_log_probs
    divergence = (average.exp() * (average - batch.log_probs)).sum(1)
    assert divergence[batch.in_play].max() > 0.01 < divergence[~batch.in_play].max()
    assert torch.allclose(
        kl_penalty(batch), tuning.KL_PENALTY * divergence * ~batch.in_play, atol=1e-6
    )


def test_a_users_objective_decides_what_is_learned(tmp_path):
    settings = TINY | {"minibatch": 32, "updates": 6}
    launch(settings | {"objective": "objectives:likes_passing"}, tmp_path / "own")
    launch(settings, tmp_path / "ppo")
    seen = [game.observe(game.seat) for game in map(Game, range(60))]
    seen = [[each[key] for each in seen if each["action_mask"].sum() > 1] for key in seen[0]]
    own, ppo = (agents.load(tmp_path / name).score_actions(*seen) for name in ("own", "ppo"))
    assert len(own) > 5 and (own[:, PASS] > ppo[:, PASS]).all()


@pytest.fixture
def noted(monkeypatch):
    monkeypatch.setattr(objectives.Noting, "batches", [])
    return objectives.Noting.batches


@pytest.mark.parametrize("epochs", [1, 3])
def test_an_objective_gets_every_pick_once_in_each_epoch(tmp_path, noted, epochs):
    settings = {"updates": 2, "minibatch": 200, "mixed_share": 0.0, "epochs": epochs}
    launch(TINY | settings | {"objective": "objectives:Noting"}, tmp_path)
    deals, orders, weights = (
        torch.cat([getattr(batch, name) for batch in noted]) for name in ("deal", "order", "weight")
    )
    for deal in range(TINY["deals"]):
        assert orders[deals == deal].bincount().unique().tolist() == [epochs]
    assert (weights == 1).all() and "losses/return" in scalars(tmp_path)
    first = noted[0]
    assert torch.allclose(first.log_prob, first.old_log_prob, atol=1e-4)
    assert torch.allclose(first.logits.log_softmax(1).exp(), first.log_probs.exp(), atol=1e-5)
    assert first.logged["drift"].max() == 0 < noted[-1].logged["drift"].max()


def test_an_objective_that_thins_gets_fewer_picks_with_more_weight(tmp_path, noted):
    settings = {"objective": "objectives:Thinned", "init": "pretrained", "updates": 1}
    train.run(run_dir=tmp_path, deals=4, workers=1, evaluations=0, final_deals=0, **settings)
    assert torch.cat([batch.weight for batch in noted]).max() > 2


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("one_number", r"shape \(N,\), but for N = \d+ it returned \(\)"),
        ("broadcasts", r"it returned \(\d+, \d+\)"),
        ("not_finite", "not finite, from the start, with objectives:not_finite"),
        ("gradient_not_finite", "not finite, from the start"),
        ("no_gradient", "must depend on the logits"),
        ("raises", r"AttributeError at objectives.py:\d+"),
        ("has_weights", "neither trained nor saved"),
        ("returns_nothing", "something to call"),
        ("missing", "cannot load objectives:missing"),
    ],
)
def test_a_bad_objective_gets_one_line_before_training(tmp_path, name, message):
    with pytest.raises(ValueError, match=message) as caught:
        launch(TINY | {"objective": f"objectives:{name}"}, tmp_path / "run")
    assert "\n" not in str(caught.value) and not (tmp_path / "run").exists()


@pytest.mark.parametrize("name", ["magnetic_mirror_descent", "deep_monte_carlo"])
def test_an_example_objective_is_short_and_learns_from_random_weights(name, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    importlib.invalidate_caches()
    assert len((ROOT / f"examples/{name}.py").read_bytes().splitlines()) < 50
    own = {"objective": f"examples.{name}:Objective"}
    assert_resumes_to_the_same_model(TINY | own, 2, tmp_path, monkeypatch)
    alone = {"warm_start": 0, "mixed_share": 0.0, "deals": 64, "minibatch": 256, "updates": 32}
    widths = {"width": 16, "action_width": 16, "critic_width": 16}
    monkeypatch.undo()
    launch(TINY | own | alone | widths | {"learning_rate": 6e-3}, tmp_path / "run")
    assert compare(tmp_path / "run", "random", 100)["low"] > 0.3


def test_adam_is_another_optimizer_and_resumes(tmp_path, monkeypatch):
    launch(TINY, tmp_path / "soap")
    assert_resumes_to_the_same_model(TINY | {"optimizer": "adam"}, 2, tmp_path, monkeypatch)
    assert model_bytes(tmp_path / "soap") != model_bytes(tmp_path / "whole")
    with pytest.raises(ValueError, match="optimizer cannot change"):
        resume(tmp_path / "soap", updates=4, optimizer="adam")


def test_a_loop_of_ones_own_learns_from_the_collector(tmp_path):
    torch.manual_seed(0)
    network = networks.OnlyFeatures()
    collector = train.Collector.of(network, deals=64)
    optimizer = train.SOAP(network.parameters(), 0.01)
    for _ in range(12):
        for batch in collector.collect().minibatches(2048):
            optimizer.zero_grad()
            (-batch.log_prob * batch.returns).mean().backward()
            optimizer.step()
    save_model(network, tmp_path / "model")
    assert compare(tmp_path / "model", "random", 100)["low"] > 0.3
    with pytest.raises(ValueError, match="no setting clip"):
        train.Collector.of(network, clip=0.1)


def test_a_collector_is_plain_self_play_and_offers_the_inputs_and_every_hand():
    network = networks.OnlyFeatures()
    experience = train.Collector.of(network, deals=8).collect()
    (batch,), ends = experience.minibatches(10**6), experience.rollout.ends
    assert len({*zip(batch.deal.tolist(), batch.seat.tolist(), strict=True)}) == 8 * 6
    assert batch.returns.tolist() == ends.outcome().rewards[batch.deal, batch.seat].tolist()
    assert torch.equal(network(batch.features).argmax(1), batch.logits.argmax(1))
    again = FeatureTensors.of(batch.states[:, :OBSERVATION_SIZE], batch.mask)
    assert torch.equal(again.action, batch.features.action)
    assert block(batch.states, "hands")[batch.in_play, 1:].sum((1, 2)).any()
    among_bots = train.Collector.of(network, deals=32, opponents="random").collect()
    assert among_bots.rollout.bot_seats.any()
