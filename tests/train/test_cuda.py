"""Training on a real GPU."""

import numpy as np
import pytest
import torch
from runs import TINY, explored, launch, learner_for, resume, stop_after

from agents.evaluator.files import PRETRAINED
from agents.neural.model import Model
from train.learning.learner import Learner
from train.learning.stopwatch import Stopwatch
from train.ranks import Ranks

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"forks": 1.0, "threads": 2},
        {"opponents": ["snapshots", "baseline"], "snapshot_updates": 1},
        {"episode": "match", "reward": "win"},
        {"network": "networks:Network"},
        {"network": "networks:Unusual"},
        {"critic": "networks:Critic"},
    ],
    ids=str,
)
def test_a_run_resumes_and_its_model_loads_on_a_cpu(settings, tmp_path, monkeypatch):
    stop_after(monkeypatch, 2)
    assert not launch(TINY | settings | {"device": "cuda"}, tmp_path)["finished"]
    result = resume(tmp_path)
    assert result["finished"] and result["updates"] == TINY["updates"]
    model = Model.load(result["model"], [*map(str, settings.values())])
    assert all(weight.is_cpu for weight in model.parameters())


def test_an_update_finds_what_it_does_on_a_cpu():
    config, found = learner_for({"deals": 16, "forks": 1.0, "minibatch": 10**6}).config, []
    for device in ("cpu", "cuda"):
        with Ranks().computing_on(device, 1) as ranks:
            learner = Learner(config, Model.load(PRETRAINED), ranks)
            learner.gatherer.works_ahead = False
            values = explored(learner).forks.values
            found.append((values, learner.improve(np.random.default_rng(0), Stopwatch(), 0, 0.0)))
    (values, figures), (gpu_values, gpu_figures) = found
    assert gpu_values == pytest.approx(values, abs=0.01, nan_ok=True)
    assert gpu_figures == pytest.approx(figures, abs=0.002)
