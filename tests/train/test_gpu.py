"""What can be checked about CUDA without a GPU. `test_cuda.py` uses a real one."""

import numpy as np
import pytest
import torch
import torch.distributed as dist
from networks import Unusual
from runs import explored, trainer_for
from torch.overrides import TorchFunctionMode

from agents.neural.gpu import own_device
from train.loop import switch_off_dropout
from train.optimizing.ranks import Ranks
from train.running.processes import local_ranks, threads_each
from train.settings import make_config


@pytest.fixture(autouse=True)
def two_gpus(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "set_device", lambda device: None)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)


def test_local_ranks_take_the_gpus_in_turn(monkeypatch):
    assert [own_device("cuda", rank).index for rank in range(3)] == [0, 1, 0]
    assert [own_device("cuda:1", rank).index for rank in range(3)] == [1, 1, 1]
    monkeypatch.setenv("LOCAL_RANK", "0")
    assert own_device("cuda", 3).index == 0


@pytest.mark.parametrize(
    ("settings", "cores", "expected"),
    [
        ({"device": "cuda"}, 16, (2, 8)),
        ({"device": "cuda:1"}, 16, (1, 16)),
        ({"device": "cuda", "workers": 1}, 16, (1, 16)),
        ({}, 2, (2, 1)),
        ({}, 6, (6, 1)),
        ({}, 10, (10, 1)),
        ({}, 12, (6, 2)),
        ({}, 16, (8, 2)),
        ({}, 64, (8, 8)),
        ({"deals": 2}, 16, (2, 8)),
        ({"threads": 4}, 16, (4, 4)),
    ],
)
def test_the_default_processes_and_threads_use_every_core(settings, cores, expected, monkeypatch):
    monkeypatch.setattr("train.running.processes.usable_cores", lambda: cores)
    config = make_config(settings)
    assert (local_ranks(config), threads_each(config)) == expected


@pytest.mark.parametrize(("device", "backends"), [("cuda", ["nccl"]), ("cuda:0", [])])
def test_only_ranks_with_a_gpu_each_use_nccl_which_gives_up_in_minutes(
    device, backends, monkeypatch
):
    posted, groups = {}, []

    def largest(self, numbers):
        posted[self.rank] = numbers
        return [max(each) for each in zip(*posted.values(), strict=True)]

    monkeypatch.setattr(Ranks, "largest", largest)
    monkeypatch.setattr(dist, "new_group", lambda **options: groups.append(options))
    for rank in (0, 1):  # only the last hears from both
        groups.clear()
        with Ranks(rank, 2).computing_on(device, 1):
            pass
    assert [each["backend"] for each in groups] == backends
    assert all(each["timeout"].total_seconds() <= 300 for each in groups)


def test_a_recurrent_layer_is_in_the_mode_that_cudnn_needs_and_drops_nothing():
    network, inputs = Unusual(), torch.ones(2, 1612)
    switch_off_dropout(network)
    assert network.memory.training and not network.training
    assert torch.equal(network(inputs, None), network(inputs, None))


def test_a_gpu_multiplies_in_tf32_and_pytorchs_own_query_says_so():
    with Ranks().computing_on("cuda", 1):
        assert torch.backends.cuda.matmul.fp32_precision == "tf32"
        assert torch.get_float32_matmul_precision() == "high"
    assert torch.get_float32_matmul_precision() == "highest"


def test_a_caller_who_chose_tf32_in_the_other_way_keeps_it():
    matmul = torch.backends.cuda.matmul
    before, matmul.fp32_precision = matmul.fp32_precision, "tf32"
    with Ranks().computing_on("cuda", 1):
        pass
    after, matmul.fp32_precision = matmul.fp32_precision, before
    assert after == "tf32"


@pytest.mark.parametrize(("is_built", "cause"), [(False, "for the CPU only"), (True, "too old")])
def test_a_missing_gpu_gets_its_cause(is_built, cause, monkeypatch):
    def init():
        raise RuntimeError("The NVIDIA driver on your system is too old")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: is_built)
    monkeypatch.setattr(torch.cuda, "init", init)
    with pytest.raises(ValueError, match=cause):
        own_device("cuda")


class Traffic(TorchFunctionMode):
    """Counts the calls that would cross between the host and a GPU."""

    def __init__(self):
        super().__init__()
        self.crossings = 0

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, sent = function.__name__, any(isinstance(each, np.ndarray) for each in args)
        reads = name in ("item", "tolist", "cpu", "numpy", "__bool__", "__float__", "__int__")
        is_counter = reads and args[0].ndim == 0 and args[0].dtype == torch.int64  # on the host
        self.crossings += (sent or reads) and not is_counter
        return function(*args, **kwargs or {})


@pytest.mark.parametrize("update", [0, 1], ids=["imitation", "ppo"])
def test_more_gradient_steps_need_no_more_transfers(update, monkeypatch):
    monkeypatch.setattr("train.optimizing.soap._STEPS_PER_BASIS", 10**6)  # which does wait
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    counts, steps = [], []
    for minibatch in (4096, 32):
        trainer = trainer_for({"minibatch": minibatch, "forks": 1.0})
        explored(trainer)  # which fills the caches
        with Traffic() as traffic:
            trainer.update(update, 0.0)
        counts.append(traffic.crossings)
        steps.append(int(trainer.descents["policy"].steps))
    assert steps[1] > 8 * steps[0]
    assert counts[0] == counts[1] > 0
