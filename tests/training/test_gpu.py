"""What can be checked about CUDA without a GPU: it is mocked."""

import pytest
import torch
import torch.distributed as dist
from networks import Unusual

from train.learning.learner import switch_off_dropout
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
