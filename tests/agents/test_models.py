"""Model files and checkpoints."""

import json
import warnings

import numpy as np
import pytest
import safetensors.torch
import torch
from helpers import STORED
from models import logits_of, model_of, values_of

import agents
import train
from agents.arena import compare
from agents.models import files
from agents.models.playable import PRETRAINED, SHIPPED
from agents.networks import FeaturePolicy
from agents.neural.trainable import Model
from agents.players.model import RulesWarning
from shengji_env import BatchEnv, Game, Rules
from shengji_env.features import ACTION_FEATURES, SITUATION_FEATURES
from train.collecting.tables import tables_in_turn
from train.running.checkpoint import Checkpoint

STORED_MODEL = STORED / "model-v1.safetensors"


def stored_games():
    played = Game.load(STORED / "record-v1.json")
    return [played.rewound(number) for number in range(0, len(played.moves), 5)]


def scores_in(bot, games):
    seen = [game.observe(game.seat) for game in games]
    scores = bot.score_actions(*(np.stack([each[key] for each in seen]) for key in seen[0]))
    return scores[np.isfinite(scores)]


@pytest.mark.parametrize("version", [1, 2])
def test_the_stored_model_plays_as_it_did(version):
    """Its weights are large and random, so that any feature's new meaning would show."""
    path = STORED / f"model-v{version}.safetensors"
    games = stored_games()
    values = values_of(Model.load(path), np.stack([game.state() for game in games])).detach()
    assert scores_in(agents.load(path), games).sum() == pytest.approx(-2586.66, rel=1e-4)
    assert abs(values).sum() == pytest.approx(368.748, rel=1e-4)


def test_own_networks_sized_by_an_earlier_releases_features_play_as_they_did_and_train_on(tmp_path):
    """Release 0.2.0 wrote the file, and gave these figures."""
    code = ["networks:SizedByFeatures", "networks:CriticSizedByFeatures"]
    name = "@".join([str(STORED / "model-v1-own-networks.safetensors"), *code])
    bot = agents.load(name)
    assert scores_in(bot, stored_games()).sum() == pytest.approx(-434.9041, rel=1e-5)
    values = [-0.261892, -0.315850, 0.178837, -0.631158, -0.187602, 0.282702]
    assert bot.value_states(Game(0).state()[None])[0] == pytest.approx(values, abs=1e-5)
    train.run(
        init=name, updates=1, deals=2, workers=1, evaluations=0, final_deals=0, run_dir=tmp_path
    )
    assert np.isfinite(scores_in(agents.load(tmp_path), stored_games()).sum())


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_model_is_small(name):
    assert SHIPPED[name].stat().st_size < 5_000_000


def test_a_model_reads_its_inputs_by_name(tmp_path):
    """So that it still loads when later releases add features."""
    fewer = FeaturePolicy(4, 4, SITUATION_FEATURES[:5:-1], ACTION_FEATURES[::2])
    (model := model_of(fewer)).save(tmp_path / "model")
    seen = BatchEnv(4).reset()[:2]
    assert torch.equal(logits_of(Model.load(tmp_path / "model"), *seen), logits_of(model, *seen))


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda h: h.update(version=3), "version 3.*upgrade"),
        (lambda h: h.update(version="1"), "whole number, without quotes"),
        (lambda h: h["policy"].update(architecture="novel"), "architecture 'novel'.*upgrade"),
        (
            lambda h: h.update(format="shengji-checkpoint"),
            "checkpoint.*the model.safetensors beside",
        ),
        (lambda h: h["policy"].update(width=10**6), "damaged"),
        (lambda h: h["policy"]["action_inputs"].append("novel"), "novel.*upgrade"),
        (lambda h: h["policy"].update(depth=3), "damaged"),
        (lambda h: h["critic"].update(width="8"), "damaged"),
        (lambda h: h.pop("critic"), "damaged"),
        (lambda h: h.update(policy={"factory": "os:abort"}), "if you trust that code"),
    ],
)
def test_a_model_with_a_wrong_header_is_refused(tmp_path, edit, message):
    data = (STORED / "model-v2.safetensors").read_bytes()
    header, tensors = files.header_in(data, "", "model"), safetensors.torch.load(data)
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


def test_a_file_that_is_half_zeros_is_refused(tmp_path):
    Model.load(PRETRAINED).save(path := tmp_path / "model")
    data = path.read_bytes()
    path.write_bytes(data[: len(data) // 2].ljust(len(data), b"\0"))
    for load in (agents.load, Model.load):
        with pytest.raises(ValueError, match="checksum"):
            load(path)


@pytest.mark.parametrize("policy", [None, agents.plugins.build("networks:Network")])
def test_a_model_whose_weights_overflow_gets_no_figure(tmp_path, policy):
    model = model_of(policy)
    for weight in model.parameters():
        torch.nn.init.constant_(weight, 3e38)
    model.save(tmp_path / "model")
    with pytest.raises(ValueError, match="not finite"):
        compare(
            f"{tmp_path / 'model'}@networks:Network" if policy else tmp_path / "model", "random", 2
        )


def test_a_users_network_loads_once_it_is_named(tmp_path):
    network = agents.plugins.build("networks:Network")
    model_of(network).save(tmp_path / "model")
    loaded = agents.load(f"{tmp_path / 'model'}@networks:Network").model.policy.network
    assert torch.equal(loaded.layer.weight, network.layer.weight)


@pytest.mark.parametrize("name", ["pretrained", "pretrained+search@16"])
def test_the_shipped_model_plays_every_table_without_a_warning(name):
    bot = agents.load(name)
    for rules in [Rules.classic(), *tables_in_turn(Rules(), ["any"], 0)[1:18:2]]:
        game = Game.draw(1, rules=rules)
        with warnings.catch_warnings(action="error"):
            while len(game.tricks) < 2:
                game.step(bot.act(game.observe(game.seat)))


def test_the_specialist_beats_the_shipped_model_at_the_classic_game():
    found = compare("pretrained-classic", "pretrained", 600, rules=Rules.classic(), team=True)
    assert found["low"] > 0


def test_a_model_says_when_the_rules_are_not_its_own():
    game = Game(1, rules=Rules(throws=False))
    with pytest.warns(RulesWarning, match="throws"):
        agents.load(STORED_MODEL).act(game.observe(game.seat))
