"""Forks: what is tried, what it is found to be worth, and what the policy learns from that."""

import numpy as np
import pytest
from models import is_at_rest, values_of
from runs import (
    BRIEF,
    TINY,
    assert_resumes_to_the_same_model,
    explored,
    launch,
    resume,
    trainer_for,
    whole_batch,
)

import agents
from agents.actor.rests import places_from
from agents.actor.rewards import smoothed_rewards
from agents.models.playable import PRETRAINED, SHIPPED
from agents.neural.trainable import Model
from shengji_env import Positions, block
from train.collecting import collector
from train.running.records import read_metrics


def forks_of_an_update(is_exact):
    """For each fork: its game, its pick, the actions that it tried, their values, and the bots' seats."""
    networks, kept = dict(Model.load(PRETRAINED).named_children()), []
    trainer = trainer_for({"deals": 12, "mixed_share": 0.5, "forks": 1.0}, **networks)
    with pytest.MonkeyPatch.context() as patch:
        values = collector.value_forks
        patch.setattr(collector, "value_forks", lambda x, *rest: kept.append(x) or values(x, *rest))
        if is_exact:
            patch.setattr(collector, "RECALLS_A_DEAL", 0)
        rollout = explored(trainer)
    origins, (picks, inputs, targets, *_) = kept[-1].origins.positions(), rollout.samples
    owners, forks = np.arange(len(picks)).repeat(picks["options"]), []
    assert picks["weight"].any() and not picks["weight"][picks["is_follow"]].any()
    for row, pick in enumerate(np.flatnonzero(picks["fork_weight"])):
        tried, bots = (owners == pick) & ~np.isnan(targets), rollout.bot_seats[picks["deal"][pick]]
        forks.append((origins.game(row), picks[pick], inputs.actions[tried], targets[tried], bots))
    return forks


@pytest.fixture(scope="module")
def forked():
    return forks_of_an_update(is_exact=True)


def test_recalled_picks_hardly_change_what_the_forks_find(forked):
    exact, recalled = (
        np.concatenate([values - values.mean() for *_, values, _ in forks])
        for forks in (forked, forks_of_an_update(is_exact=False))
    )
    assert 0.95 < np.corrcoef(exact, recalled)[0, 1] < 0.9999


def test_a_fork_has_the_policys_best_pick_and_some_rivals(forked):
    model = agents.load("pretrained")
    for game, pick, actions, _, bots in forked[::5]:
        assert game.phase == "play" and game.seat == pick["seat"] and not bots[game.seat]
        assert model.act(game.observe(game.seat)) in actions and 1 < len(actions) <= 3


def played_on(model, players, game, action, bot_seats, tricks):
    mover, values, size = game.seat, [], block(game.state(), "hand_size")
    game.step(action)
    while len(values) < tricks:
        if game.result:
            paid = np.array([game.result.rewards])
            values.append(smoothed_rewards(paid, Positions.of([game]), 0.5)[0, mover])
        elif is_at_rest(game) and block(now := game.state(), "hand_size") < size:
            size, seats = block(now, "hand_size"), places_from(np.array([game.seat]), np.array([6]))
            found = values_of(model, now[None], bot_seats[seats])
            values.append(found[0, (mover - game.seat) % 6].item())
        else:
            game.step(players[int(bot_seats[game.seat])].act(game.observe(game.seat)))
    return np.dot([[1], [0.4, 0.6], [0.4, 0.24, 0.36]][tricks - 1], values)


def test_each_option_is_worth_what_stepping_through_its_tricks_finds(forked):
    model, players = Model.load(PRETRAINED), [*map(agents.load, ("pretrained", "heuristic"))]
    assert {pick["tricks"] for _, pick, *_ in forked[::9]} == ({1, 2, 3})
    assert {pick["is_follow"] for _, pick, *_ in forked[::9]} == {False, True}
    assert any(bots.any() for *_, bots in forked[::9])
    for game, pick, actions, values, bots in forked[::9]:
        found = [played_on(model, players, game.copy(), x, bots, pick["tricks"]) for x in actions]
        assert values == pytest.approx(found, abs=1e-4)


def test_forks_teach_a_new_policy_to_follow():
    widths = {"width": 16, "action_width": 16}
    settings = {"deals": 24, "minibatch": 128, "forks": 1.0, "learning_rate": 6e-3, "endgame": 10}
    critic = Model.load(SHIPPED["pretrained-v1"]).critic
    trainer = trainer_for(settings | widths | {"warm_start": 0}, critic=critic)

    def gain_of_first_choices():
        """In a deal's follows, over a random one of the options."""
        total = 0
        for update in range(100, 148):
            batch = whole_batch(trainer, explored(trainer, update))
            best = batch.logits.masked_fill(batch.targets.isnan(), -np.inf).argmax(1, keepdim=True)
            gains = batch.targets.gather(1, best)[:, 0] - batch.targets.nanmean(1)
            total += gains.nan_to_num() @ (batch.fork_weight * batch.is_follow)
        return total / (48 * settings["deals"])

    before = gain_of_first_choices()
    for update in range(32):
        trainer.update(update, 0.0)
    assert gain_of_first_choices() > before + 0.15


@pytest.mark.parametrize(
    "settings", [{"forks": 1e-9}, {}, {"threads": 2, "reward": "win", "endgame": 2}]
)
def test_a_run_with_forks_resumes_to_the_same_model(settings, tmp_path, monkeypatch):
    assert_resumes_to_the_same_model(TINY | settings, 2, tmp_path, monkeypatch)


@pytest.mark.parametrize(
    ("config", "settings"),
    [
        (None, {"network": "networks:Network", "critic": "networks:Critic"}),
        (None, {"network": "networks:Spy"}),
        (None, {"learner_seats": 1, "opponents": ["pretrained", "bots:Remembers"]}),
        (None, {"opponents": ["snapshots", "random"]}),
        (None, {"episode": "match", "reward": "win", "rules": {"last_level": "2"}}),
        ("cuda", {"device": "cpu"}),
    ],
    ids=str,
)
def test_forks_are_made_with_any_network_opponent_or_episode(config, settings, tmp_path):
    forks = {"forks": 0.5, "updates": 1}
    launch(BRIEF | settings | forks, tmp_path, config)
    (row,) = read_metrics(tmp_path)
    assert row["losses/forks"] != 0


def test_a_resumed_run_can_stop_forking_and_begin_again(tmp_path):
    launch(TINY | {"updates": 2}, tmp_path)
    resume(tmp_path, updates=3, forks=0.0)
    resume(tmp_path, updates=4, forks=0.5)
    rows = read_metrics(tmp_path)[1:]
    assert ["losses/forks" in row for row in rows] == [True, False, True]
    assert ["losses/kl_penalty" in row for row in rows] == [True, False, True]
