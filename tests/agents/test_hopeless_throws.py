"""Today's models never try a throw that is all but sure to fail, and released ones play as they did."""

import hashlib
import json

import numpy as np
import pytest
import torch
from feature_columns import decisions
from helpers import STORED
from models import model_of

import agents
from agents.arena import compare
from agents.models.playable import SHIPPED
from agents.neural.trainable import Model


def doomed_throws(name, deals=40):
    """In a game, for one seat."""
    return compare(name, "heuristic", deals, stats=True)["players"][0]["stats"]["doomed_throws"][
        "mean"
    ]


def test_only_the_first_shipped_model_tries_throws_that_it_can_prove_will_fail():
    assert doomed_throws("pretrained") == 0
    assert doomed_throws("pretrained-v1") > 0.1


@pytest.mark.parametrize("suffix", ["", "+sample"])
def test_not_even_an_untrained_policy_tries_them(tmp_path, suffix):
    torch.manual_seed(0)
    model_of(avoids_hopeless_throws=True).save(tmp_path / "model")
    assert doomed_throws(f"{tmp_path / 'model'}{suffix}") == 0 < doomed_throws("random")


def test_the_flag_in_the_header_decides(tmp_path):
    model = Model.load(SHIPPED["pretrained-v1"])
    model.header.avoids_hopeless_throws = True
    model.save(tmp_path / "model")
    assert doomed_throws(tmp_path / "model") == 0


@pytest.mark.filterwarnings("ignore:this model was trained")
@pytest.mark.parametrize("version", ["v1", "v2", "v3", "classic-v1"])
def test_a_released_model_is_frozen(version):
    """The stored picks are its own release's, with -1 for a near tie."""
    stored = json.loads((STORED / f"picks-{version}.json").read_bytes())
    digest = hashlib.sha256(SHIPPED[f"pretrained-{version}"].read_bytes()).hexdigest()
    assert digest == stored.pop("sha256")
    observations, masks, _ = map(np.stack, zip(*decisions(), strict=True))
    for key, picks in stored.items():
        player = agents.load(key if key in SHIPPED else STORED / f"{key}.safetensors")
        expected, found = np.array(picks), player.act_batch(observations, masks)
        assert (expected >= 0).mean() > 0.9
        assert np.array_equal(found[expected >= 0], expected[expected >= 0])


@pytest.mark.parametrize(("name", "last"), [("pretrained", "v3"), ("pretrained-classic", "v1")])
def test_a_shipped_model_keeps_its_layers_since_stored_networks_of_users_hold_them(name, last):
    now, released = (Model.load(SHIPPED[each]).policy for each in (name, f"{name}-{last}"))
    assert now.shape == released.shape
