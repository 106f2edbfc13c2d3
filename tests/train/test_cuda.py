"""Training on a GPU. Each test also runs on the CPU, so that only the device is ever untried."""

import numpy as np
import pytest
import torch
from runs import BRIEF, TINY, explored, launch, resume, stop_after, trainer_for, whole_batch

from agents.models.playable import PRETRAINED
from agents.neural.running import TorchNetwork
from agents.neural.trainable import Model
from train.loop import Trainer
from train.optimizing.ranks import Ranks

pytestmark = pytest.mark.filterwarnings(
    "error:RNN module weights"
)  # cuDNN would copy them in each call
needs_a_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=needs_a_gpu)])
def device(request):
    return request.param


@pytest.mark.parametrize(
    "settings",
    [
        TINY,
        TINY | {"forks": 1.0, "threads": 2},
        TINY | {"opponents": ["snapshots", "baseline"]},
        TINY | {"evaluations": 2, "eval_deals": 4, "final_deals": 4},
        TINY | {"episode": "match", "reward": "win"},
        TINY | {"objective": "objectives:likes_passing", "optimizer": "adam", "epochs": 2},
        BRIEF | {"network": "networks:Spy"},
        BRIEF | {"network": "networks:Unusual"},
        BRIEF | {"network": "networks:FollowsHistory"},
        BRIEF | {"network": "examples.gru:Network", "forks": 0.5, "final_deals": 2},
        BRIEF | {"critic": "networks:Critic"},
    ],
    ids=lambda settings: " ".join(name for name in settings if name not in TINY) or "default",
)
def test_a_run_resumes_and_its_model_loads_on_a_cpu(settings, device, tmp_path, monkeypatch):
    stop_after(monkeypatch, 2)
    assert not launch(settings | {"device": device}, tmp_path)["finished"]
    result = resume(tmp_path)
    assert result["finished"] and result["updates"] == TINY["updates"]
    assert all(weight.is_cpu for weight in Model.load(result["model"]).parameters())


def test_two_processes_share_the_device(device, tmp_path):
    result = launch(TINY | {"device": device, "workers": 2}, tmp_path)
    assert result["finished"] and result["processes"] == 2


def test_pytorch_on_the_device_finds_what_our_kernel_does(device, monkeypatch):
    """A near tie can send a deal another way, so the two learn from the same deals."""
    config = trainer_for({"deals": 16, "forks": 1.0}).config
    on_cpu = Trainer(config, Model.load(PRETRAINED), Ranks())
    expected = whole_batch(on_cpu, rollout := explored(on_cpu))
    for module in ("runs", "train.collecting.collector"):
        monkeypatch.setattr(f"{module}.network_of", TorchNetwork)
    monkeypatch.setattr(TorchNetwork, "pinned", staticmethod(np.empty))  # a CPU acts as a GPU
    for name in ("_WORTH_A_SHARE", "_WORTH_A_CALL"):  # so that threads share even a few deals
        monkeypatch.setattr(f"agents.actor.lock_step.{name}", 2)
    with Ranks().computing_on(device, 4) as ranks:
        trainer = Trainer(config, Model.load(PRETRAINED), ranks)
        found, own = whole_batch(trainer, rollout), whole_batch(trainer, explored(trainer))
        for name in ("log_prob", "entropy", "advantages"):
            assert torch.allclose(getattr(found, name).cpu(), getattr(expected, name), atol=0.05)
        assert torch.allclose(own.log_prob, own.old_log_prob, atol=0.05)
        assert own.fork_weight.any()
