import pytest
import torch

from train.learning.optimizer import Diverged, Optimizer
from train.ranks import Ranks


def fitted(make_stepper, shape):
    """The loss that is left of a linear problem whose inputs are strongly correlated."""
    torch.manual_seed(0)
    inputs = torch.randn(256, 12) @ (torch.ones(12, 12) + 0.05 * torch.randn(12, 12))
    targets, weight = inputs @ torch.randn(12, 4), torch.nn.Parameter(torch.zeros(shape))
    step = make_stepper(torch.nn.ParameterList([weight, torch.zeros(3)]))  # one goes unused
    for _ in range(400):
        loss = (inputs @ weight.reshape(12, 4) - targets).square().mean()
        step(loss)
    return loss.item()


def soap(network):
    optimizer = Optimizer(network, Ranks())
    return lambda loss: optimizer.step(loss, 0.03)


def adam(network):
    optimizer = torch.optim.Adam(network.parameters(), 0.03, (0.9, 0.99))
    return lambda loss: (optimizer.zero_grad(), loss.backward(), optimizer.step())


@pytest.mark.parametrize("shape", [(12, 4), (12, 2, 2)])
def test_it_gets_further_than_adam_on_correlated_inputs(shape):
    assert fitted(soap, shape) < fitted(adam, shape) / 3


@pytest.mark.parametrize("bad", [lambda w: w.sum() + torch.inf, lambda w: (0 * w).sum().sqrt()])
def test_one_step_that_is_not_finite_is_found_later(bad):
    network = torch.nn.Linear(2, 2)
    optimizer = Optimizer(network, Ranks())
    optimizer.step(network.weight.sum(), 0.1)
    optimizer.check()
    optimizer.step(bad(network.weight), 0.1)
    optimizer.step(None, 0.1)
    with pytest.raises(Diverged):
        optimizer.check()
