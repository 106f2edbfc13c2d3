"""Model files and checkpoints."""

import json

import numpy as np
import pytest
import safetensors.torch
import torch
from helpers import STORED

import agents
from agents.evaluator.files import PRETRAINED
from agents.evaluator.player import RulesWarning
from agents.neural import tensor_file
from agents.neural.critic import Critic
from agents.neural.model import Model
from agents.neural.network import FeaturePolicy
from agents.neural.user_networks import UserPolicy
from shengji_env import BatchEnv, Game, Rules
from shengji_env.features import ACTION_FEATURES, SITUATION_FEATURES
from train.running.checkpoint import Checkpoint

STORED_MODEL = STORED / "model-v1.safetensors"


def test_the_stored_model_plays_as_it_did():
    """Its weights are large and random, so that any feature's new meaning would show."""
    played, bot = Game.load(STORED / "record-v1.json"), agents.load(STORED_MODEL)
    games = [played.rewound(number) for number in range(0, len(played.moves), 5)]
    seen = [game.observe(game.seat) for game in games]
    scores = bot.score_actions(*(np.stack([each[key] for each in seen]) for key in seen[0]))
    values = bot.value_states(np.stack([game.state() for game in games]))
    assert scores[np.isfinite(scores)].sum() == pytest.approx(-2586.66, rel=1e-4)
    assert abs(values).sum() == pytest.approx(368.748, rel=1e-4)


def test_the_shipped_model_is_small():
    assert PRETRAINED.stat().st_size < 5_000_000


def test_a_model_reads_its_inputs_by_name(tmp_path):
    """So that it still loads when later releases add features."""
    fewer = FeaturePolicy(4, 4, SITUATION_FEATURES[:5:-1], ACTION_FEATURES[::2])
    Model(fewer, Critic(4), Rules()).save(tmp_path / "model")
    out = BatchEnv(4).reset()
    loaded = Model.load(tmp_path / "model").policy
    assert torch.equal(
        loaded(out.observation, out.action_mask)[0], fewer(out.observation, out.action_mask)[0]
    )


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda h: h.update(version=2), "version 2.*upgrade"),
        (lambda h: h.update(format="shengji-checkpoint"), "it is a shengji-checkpoint"),
        (lambda h: h["policy"].update(width=10**6), "damaged"),
        (lambda h: h["policy"]["action_inputs"].append("novel"), "novel.*upgrade"),
        (lambda h: h["policy"].update(depth=3), "damaged"),
        (lambda h: h["critic"].update(width="8"), "damaged"),
        (lambda h: h.pop("critic"), "damaged"),
        (lambda h: h.update(policy={"factory": "os:abort"}), "if you trust that code"),
    ],
)
def test_a_model_with_a_wrong_header_is_refused(tmp_path, edit, message):
    header, tensors = tensor_file.read(STORED_MODEL, "model", 1)
    edit(header)
    safetensors.torch.save_file(tensors, tmp_path / "model", {"shengji": json.dumps(header)})
    for load in (agents.load, Model.load):
        with pytest.raises(ValueError, match=message):
            load(tmp_path / "model")


def test_truncated_foreign_and_pickled_files_are_refused(tmp_path):
    (tmp_path / "cut").write_bytes(STORED_MODEL.read_bytes()[:-9])
    (tmp_path / "empty").touch()
    torch.save({"weight": torch.zeros(1)}, tmp_path / "pickle")
    safetensors.torch.save_file({"weight": torch.zeros(1)}, tmp_path / "foreign")
    for name in ("cut", "empty", "pickle", "foreign"):
        for load in (agents.load, Checkpoint):
            with pytest.raises(ValueError, match=r"truncated|is not a shengji-env"):
                load(tmp_path / name)


def test_a_users_network_loads_once_it_is_named(tmp_path):
    network = agents.plugins.build("networks:Network")
    Model(UserPolicy("networks:Network", network), Critic(4), Rules()).save(tmp_path / "model")
    loaded = agents.load(f"{tmp_path / 'model'}@networks:Network").model.policy.network
    assert torch.equal(loaded.layer.weight, network.layer.weight)


def test_a_model_says_when_the_rules_are_not_its_own():
    game = Game(1, rules=Rules(throws=False))
    with pytest.warns(RulesWarning, match="throws"):
        agents.load(STORED_MODEL).act(game.observe(game.seat))
