"""The examples that plug into the trainer or the arena, at the smallest and the largest table."""

import importlib

import pytest
from helpers import ROOT
from runs import launch, tiny

from agents.arena import compare
from shengji_env import Rules

pytestmark = pytest.mark.parametrize(
    "rules", [Rules.classic(), Rules(seats=4, decks=4)], ids=["fewest cards", "largest hands"]
)
CURRICULUM = {"starts": "examples.curriculum:longer_endgames"}


@pytest.fixture(autouse=True)
def finds_the_examples(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)


@pytest.mark.parametrize(
    "settings",
    [
        {"network": "examples.history_transformer:Network", **CURRICULUM},
        {
            "network": "examples.gru:Network",
            "objective": "examples.deep_monte_carlo:Objective",
            **CURRICULUM,
        },
        {
            "reward": "examples.own_reward_and_critic:own_points",
            "critic": "examples.own_reward_and_critic:FlatCritic",
            "objective": "examples.magnetic_mirror_descent:Objective",
            "opponents": "examples.flawed_bot:Gullible",
            "learner_seats": 1,
        },
        {"network": "examples.all_seeing:Network", "warm_start": 0},
    ],
    ids=["transformer", "gru", "others", "all-seeing"],
)
def test_the_trainers_examples_combine(settings, rules, tmp_path):
    brief = tiny(settings | {"rules": rules.to_dict(), "deals": 2, "updates": 2, "final_deals": 2})
    brief.pop("critic_width")
    assert launch(brief | {"eval_against": "random"}, tmp_path)["final"]["random"]["deals"] == 2


@pytest.mark.parametrize("bot", ["my_bot:MyBot", "language_model_bot:Bot"])
def test_a_bot_finishes_its_deals(bot, rules):
    own = compare(f"examples.{bot}", "random", 3, rules=rules)["players"][0]
    assert own["roles"]["dealer"]["games"] > 0  # so it has buried


@pytest.mark.parametrize("bot", ["ismcts", "peeking_bot"])
def test_a_bot_that_looks_ahead_plays_an_endgame(bot, rules):
    assert compare(f"examples.{bot}:Bot+endgame@3", "random", 1, rules=rules)["games"] == 4


def test_ppo_in_one_file_moves_its_policy(rules):
    ppo = importlib.import_module("examples.self_play_ppo")
    words = " ".join(f"{name}={getattr(rules, name)}" for name in ("seats", "decks", "teams"))
    before, after = (
        ppo.train(ppo.Args(rules=words, num_iterations=count, num_envs=2)) for count in (0, 1)
    )
    assert 0 < (after.action.weight - before.action.weight).abs().max() < 0.1
