"""Models as ONNX files."""

import re
import sys

import networks
import numpy as np
import onnxruntime
import pytest
from helpers import ROOT, assert_one_line_error, run_python
from scipy.special import log_softmax

import agents
from agents.export import export
from agents.neural import save_model
from shengji_env import BatchEnv
from shengji_env.features import action_features, match_features


def assert_plays_alike(name, path):
    """The file is fed as the manual says. It names no file of the machine that wrote it."""
    assert not re.search(rb"\.py\b|site-packages|" + re.escape(bytes(ROOT)), path.read_bytes())
    batch, bot = BatchEnv(23, seed=99, history=True), agents.load("heuristic")
    step, session, model = batch.reset(), onnxruntime.InferenceSession(path), agents.load(name)
    for _ in range(150):
        step = batch.step(bot.act_batch(step.observation, step.action_mask))
    situation, action, legal = action_features(step.observation, step.action_mask)
    offered = {"situation": situation, "action": action, "rows": legal.rows}
    offered |= {"actions": legal.actions, "match": match_features(step.observation)}
    offered |= {
        "observations": step.observation,
        "masks": step.action_mask,
        "history": step.history,
    }
    (logits,) = session.run(None, {each.name: offered[each.name] for each in session.get_inputs()})
    expected = model.score_actions(step.observation, step.action_mask, step.history)
    np.testing.assert_allclose(log_softmax(logits, 1), expected, atol=1e-3)


def test_the_command_exports_the_shipped_model_and_never_overwrites(tmp_path):
    command = ["-m", "agents.export", "pretrained", path := tmp_path / "new" / "model.onnx"]
    assert run_python(*command).stdout == f"Wrote {path}\n"
    assert_plays_alike("pretrained", path)
    assert_one_line_error(run_python(*command), "exists")


@pytest.mark.parametrize("name", ["BySlot", "OnlyFeatures", "FollowsHistory", "Spy"])
def test_a_users_network_is_exported(name, tmp_path):
    save_model(getattr(networks, name)(), tmp_path / "model")
    export(tmp_path / "model", tmp_path / "model.onnx")
    assert_plays_alike(tmp_path / "model", tmp_path / "model.onnx")


@pytest.mark.parametrize(
    ("name", "message"), [("TracesWrongly", "would play differently"), ("Branches", "cannot trace")]
)
def test_a_network_that_a_trace_would_change_is_refused(name, message, tmp_path):
    save_model(getattr(networks, name)(), tmp_path / "model")
    with pytest.raises(ValueError, match=message):
        export(tmp_path / "model", tmp_path / "model.onnx")
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


@pytest.mark.parametrize("name", ["heuristic", "pretrained+search"])
def test_only_a_model_is_exported(name, tmp_path):
    with pytest.raises(ValueError, match="a model is needed"):
        export(name, tmp_path / "model.onnx")


@pytest.mark.parametrize("package", ["onnx", "onnxscript", "onnxruntime"])
def test_a_missing_package_is_named_with_its_extra(package, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(ValueError, match=rf"needs {package}: .*\[export\]"):
        export("pretrained", tmp_path / "model.onnx")
