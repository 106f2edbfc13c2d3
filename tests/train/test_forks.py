"""Forks: what is tried, what it is found to be worth, and what the policy learns from that."""

import numpy as np
import pytest
import torch
from runs import BRIEF, TINY, assert_resumes_to_the_same_model, explored, launch, learner_for

import agents
from agents.evaluator.files import PRETRAINED
from agents.neural.model import Model
from agents.neural.player import NeuralAgent
from agents.registry import model_file
from agents.rewards import smoothed_rewards
from agents.search.lookahead import at_rest, places_from
from shengji_env import Positions, block
from shengji_env.features import action_features, critic_features
from train.learning.forks import Comparisons, Forks
from train.learning.kernels.drawing import PICK
from train.learning.kernels.forks import FORK
from train.learning.learner import Learner
from train.learning.minibatches import planned
from train.learning.rollouts import joined
from train.learning.stopwatch import Stopwatch
from train.learning.tether import Tether


@pytest.fixture(scope="module")
def trained():
    learner = learner_for({"deals": 12, "mixed_share": 0.5, "forks": 1.0})
    learner = Learner(learner.config, Model.load(PRETRAINED), learner.ranks)
    return learner.model, explored(learner)


def test_a_fork_has_the_best_pick_and_rivals_described_from_the_seats_own_view(trained):
    model, (*_, picks, _, forks) = trained
    positions = Positions(forks.states)
    assert picks["weight"].any() and not picks["is_follow"].any()
    assert (
        forks.bot_seats.any() and not forks.bot_seats[range(len(positions)), positions.seats].any()
    )
    for row in range(0, len(positions), 5):
        game, plan = positions.game(row), forks.plans[row]
        seen, actions = game.observe(game.seat), plan["actions"][: plan["options"]]
        situation, described, legal = action_features([seen["observation"]], [seen["action_mask"]])
        scores = NeuralAgent(model).score_actions([seen["observation"]], [seen["action_mask"]])[0]
        assert game.phase == "play" and 1 < len({*actions}) == len(actions)
        assert scores[actions[0]] == pytest.approx(scores[legal.actions].max(), abs=1e-4)
        assert np.array_equal(plan["situation"][: situation.size], situation[0])
        tried = described[legal.actions.searchsorted(actions)]
        assert np.array_equal(plan["described"][: len(actions)], tried)


def played_on(model, game, action, bot_seats, tricks):
    players, mover, values = [NeuralAgent(model), agents.load("heuristic")], game.seat, []
    size = block(game.state(), "hand_size")
    game.step(action)
    while len(values) < tricks:
        if game.result:
            values.append(smoothed_rewards(*Positions.of([game]).outcome(), 0.5)[0, mover])
        elif at_rest((now := game.state())[None])[0] and block(now, "hand_size") < size:
            size, seats = block(now, "hand_size"), places_from(np.array([game.seat]))
            found = model.critic(critic_features(now[None]), bot_seats[seats])
            values.append(found[0, (mover - game.seat) % 6].item())
        else:
            game.step(players[int(bot_seats[game.seat])].act(game.observe(game.seat)))
    return np.dot([[1], [0.4, 0.6], [0.4, 0.24, 0.36]][tricks - 1], values)


def test_each_option_is_worth_what_stepping_through_its_tricks_finds(trained):
    model, (*_, forks) = trained
    values = forks.values
    rows, agree = range(0, len(values), 9), []
    assert {*forks.plans["tricks"][rows]} == {1, 2, 3} and forks.bot_seats[rows].any()
    assert np.array_equal(np.isfinite(values), forks.is_option)
    for row in rows:
        plan, bots = forks.plans[row], forks.bot_seats[row]
        for action, value in zip(plan["actions"][: plan["options"]], values[row], strict=False):
            game = Positions(forks.states).game(row)
            agree.append(abs(played_on(model, game, action, bots, plan["tricks"]) - value) < 1e-4)
    assert np.mean(agree) > 0.9  # the heuristic's ties may fall either way


def test_the_loss_favours_the_better_option_and_leaves_other_samples_alone():
    plans = np.zeros(1, FORK)
    plans["options"], plans["weight"] = 2, 1
    loss = Comparisons(Forks(plans, None, None, np.array([[0.1, 0.3, np.nan]])), 5, "cpu").loss
    (minibatch,) = planned([np.arange(2)], np.array([3, 2]), "cpu")

    def push(lead):
        logits = torch.tensor([1.0, 2, 3, 0, lead], requires_grad=True)
        return -torch.autograd.grad(loss(logits, minibatch), logits)[0]

    assert not push(0)[:3].any()
    assert push(0)[4] > push(-6)[4] > 0  # even a confident blunder is mended
    assert push(16)[4] < 0  # but doubt remains


def test_the_tether_pulls_only_the_held_picks_towards_the_average():
    picks = np.zeros(2, PICK)
    picks["options"], picks["weight"] = 2, 1
    average, logits = torch.tensor([1.0, 0, 1, 0]), torch.zeros(4, requires_grad=True)
    held = np.array([True, False])
    tether = Tether(None, lambda _, part: (average[part.entries], None), picks, held, "cpu")
    (minibatch,) = planned([np.arange(2)], picks["options"], "cpu")
    assert tether.loss(average + 3, minibatch) == 0
    assert torch.autograd.grad(tether.loss(logits, minibatch), logits)[0].sign().tolist() == [
        -1,
        1,
        0,
        0,
    ]


def test_forks_teach_a_new_policy_to_follow():
    widths = {"width": 16, "action_width": 16}
    settings = {"deals": 24, "minibatch": 128, "forks": 1.0, "learning_rate": 6e-3, "endgame": 10}
    untrained = learner_for(settings | widths)
    untrained.model.critic = Model.load(model_file("pretrained-v1")[0]).critic.extended(False, True)
    learner = Learner(untrained.config, untrained.model, untrained.ranks)

    def gain_of_first_choices():
        """In a deal's follows, over a random one of the options."""
        forks = joined([explored(learner, update).forks for update in range(100, 108)])
        values, weights = forks.values, forks.plans["weight"] * ~forks.plans["is_lead"]
        return weights @ (values[:, 0] - np.nanmean(values, 1)) / (8 * settings["deals"])

    before = gain_of_first_choices()
    for update in range(12):
        learner.improve(np.random.default_rng(update), Stopwatch(), update, 0.0)
    assert gain_of_first_choices() > before + 0.2


@pytest.mark.parametrize(
    "settings", [{"forks": 1e-9}, {"forks": 1.0, "threads": 2, "reward": "win", "endgame": 2}]
)
def test_a_run_with_forks_resumes_to_the_same_model(settings, tmp_path, monkeypatch):
    assert_resumes_to_the_same_model(TINY | settings, 2, tmp_path, monkeypatch)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"opponents": "random"}, "the default opponents"),
        ({"learner_seats": 1}, "no learner_seats"),
        ({"episode": "match"}, "single deals"),
        ({"network": "networks:Network"}, "the built-in networks"),
        ({"width": 1024}, "not very wide"),
        ({"follow_lambda": 0.5}, "follow_lambda has no effect with forks"),
    ],
)
def test_forks_are_refused_before_a_run_that_cannot_make_them(settings, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        launch(BRIEF | settings | {"forks": 0.5}, tmp_path / "run")
    assert not (tmp_path / "run" / "config.toml").exists()
