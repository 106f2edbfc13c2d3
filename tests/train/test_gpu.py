"""What can be checked about CUDA without a GPU. `test_cuda.py` needs a real one."""

import numpy as np
import pytest
import torch
import torch.distributed as dist
from networks import Unusual
from runs import explored, learner_for
from torch.overrides import TorchFunctionMode

from train.learning.learner import switch_off_dropout
from train.learning.stopwatch import Stopwatch
from train.ranks import Ranks, own_device


@pytest.fixture(autouse=True)
def two_gpus(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "set_device", lambda device: None)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)


def test_each_local_rank_gets_a_gpu_of_its_own(monkeypatch):
    assert [own_device("cuda", rank, 2).index for rank in (0, 1)] == [0, 1]
    monkeypatch.setenv("LOCAL_RANK", "0")
    assert own_device("cuda", 3, 2).index == 0


@pytest.mark.parametrize(("device", "ranks"), [("cuda", 3), ("cuda:1", 2)])
def test_more_local_ranks_than_gpus_are_refused(device, ranks):
    with pytest.raises(ValueError, match="a GPU each"):
        own_device(device, local_ranks=ranks)


def test_ranks_started_by_hand_find_out_that_they_share_a_gpu(monkeypatch):
    posted = {}

    def largest(self, numbers):
        posted[self.rank] = numbers
        return [max(each) for each in zip(*posted.values(), strict=True)]

    monkeypatch.setattr(Ranks, "largest", largest)
    monkeypatch.setattr(dist, "new_group", lambda **options: None)
    with Ranks(0, 2).computing_on("cuda", 1), Ranks(1, 2).computing_on("cuda", 1):
        pass
    with pytest.raises(ValueError, match="same GPU"), Ranks(1, 2).computing_on("cuda:0", 1):
        pass


def test_a_recurrent_layer_is_in_the_mode_that_cudnn_needs_and_drops_nothing():
    network, inputs = Unusual(), torch.ones(2, 1612)
    switch_off_dropout(network)
    assert network.memory.training and not network.training
    assert torch.equal(network(inputs, None), network(inputs, None))


@pytest.mark.parametrize("forks", [0.0, 1.0])
def test_working_ahead_gives_new_deals_played_by_the_weights_of_the_update_before(forks):
    learner = learner_for({"deals": 6, "forks": forks, "threads": 2})
    learner.gatherer.works_ahead = True
    batches = [explored(learner, 0)]
    for weight in learner.model.policy.parameters():
        weight.data.zero_()
    batches += [explored(learner, 1), explored(learner, 2)]

    def is_uniform(batch):
        picks = batch.picks[batch.picks["is_call"]]
        return np.allclose(picks["log_prob"], -np.log(picks["options"]))

    assert [*map(is_uniform, batches)] == [False, False, True]
    assert len({batch.rollout.positions.seat_features[0].tobytes() for batch in batches}) == 3


class Traffic(TorchFunctionMode):
    """Counts the calls that would cross between the host and a GPU."""

    def __init__(self):
        super().__init__()
        self.crossings = 0

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, sent = function.__name__, any(isinstance(each, np.ndarray) for each in args)
        reads = name in ("item", "tolist", "cpu", "numpy", "__bool__", "__float__", "__int__")
        self.crossings += sent or reads
        return function(*args, **kwargs or {})


@pytest.mark.parametrize("stage", ["imitate", "improve"])
def test_more_gradient_steps_need_no_more_transfers(stage, monkeypatch):
    monkeypatch.setattr("train.learning.optimizer._STEPS_PER_BASIS", 10**6)  # which does wait
    counts, steps = [], []
    for minibatch in (4096, 32):
        learner = learner_for({"minibatch": minibatch})
        with Traffic() as traffic:
            extra = (1, 0.0) if stage == "improve" else ()
            getattr(learner, stage)(np.random.default_rng(0), Stopwatch(), *extra)
        counts.append(traffic.crossings)
        steps.append(int(learner.optimizers["policy"].tensors()["steps"]))
    assert steps[1] > 8 * steps[0]
    assert counts[0] == counts[1] > 0
