import pytest
import torch
from runs import trainer_for

from agents.networks.network import NotFinite
from train import SOAP
from train.optimizing.descent import Descent
from train.optimizing.ranks import Ranks


def fitted(kind, shape, pause=None):
    """The loss that is left of a linear problem whose inputs are strongly correlated."""
    torch.manual_seed(0)
    inputs = torch.randn(256, 12) @ (torch.ones(12, 12) + 0.05 * torch.randn(12, 12))
    targets, weight = inputs @ torch.randn(12, 4), torch.nn.Parameter(torch.zeros(shape))
    weights = [weight, torch.nn.Parameter(torch.zeros(3))]  # one goes unused
    optimizer = kind(weights, 0.03, (0.9, 0.99))
    for step in range(400):
        if step == pause:
            state, optimizer = optimizer.state_dict(), kind(weights)
            optimizer.load_state_dict(state)
        loss = (inputs @ weight.reshape(12, 4) - targets).square().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    return loss.item()


@pytest.mark.parametrize("shape", [(12, 4), (12, 2, 2)])
def test_soap_gets_further_than_adam_on_correlated_inputs(shape):
    assert fitted(SOAP, shape) < fitted(torch.optim.Adam, shape) / 3


def test_soap_goes_on_from_its_state_dict():
    assert fitted(SOAP, (12, 4), pause=33) == fitted(SOAP, (12, 4))


@pytest.mark.parametrize("bad", [lambda w: w.sum() + torch.inf, lambda w: (0 * w).sum().sqrt()])
def test_one_step_that_is_not_finite_is_found_later(bad):
    network = torch.nn.Linear(2, 2)
    optimizer = Descent(network, "soap", Ranks())
    optimizer.step(network.weight.sum(), 0.1)
    optimizer.check()
    optimizer.step(bad(network.weight), 0.1)
    optimizer.step(None, 0.1)
    with pytest.raises(NotFinite):
        optimizer.check()


def test_a_huge_gradient_counts_for_no_more_than_the_largest():
    def moment_after(scale):
        network = torch.nn.Linear(2, 2, bias=False)
        descent = Descent(network, "adam", Ranks())
        descent.step(scale * network.weight.sum(), 0.1)  # a gradient of length 2 × scale
        return descent.tensors()["weight.exp_avg"].norm().item()

    assert moment_after(1e6) == pytest.approx(moment_after(0.5))
    assert moment_after(0.5) == pytest.approx(2 * moment_after(0.25))


@pytest.mark.parametrize(("update", "kept"), [(0, 0.0), (9, 0.5), (81, 0.9), (5000, 0.99)])
def test_the_saved_weights_average_about_the_last_tenth_of_the_updates(update, kept):
    trainer = trainer_for({"warm_start": 0, "forks": 0.0})
    before = trainer.ema_model.policy.trunk.weight.detach().sub_(1).clone()
    trainer.update(update, 0.0)
    expected = kept * before + (1 - kept) * trainer.model.policy.trunk.weight
    assert torch.allclose(trainer.ema_model.policy.trunk.weight, expected, atol=1e-6)
