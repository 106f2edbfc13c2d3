"""Users' own objectives, as the tests name them with `objectives:Noting`."""

import torch


class Noting:
    batches = []

    def __init__(self, config):
        self.deals = config.deals

    def __call__(self, batch):
        self.batches.extend([batch] * (self.deals > 2))  # not those of the rehearsal
        batch.log("drift", (batch.log_probs - batch.reference_log_probs).abs().amax(1))
        batch.log("return", batch.returns)
        return -batch.log_prob * batch.advantages


class Thinned(Noting):
    thins = True


def likes_passing():
    return lambda batch: -batch.log_probs[:, 216] * batch.mask[:, 216]


def one_number():
    return lambda batch: batch.log_prob.mean()


def broadcasts():
    return lambda batch: batch.log_prob[:, None] * batch.advantages


def not_finite():
    return lambda batch: batch.log_prob.log()


def gradient_not_finite():
    return lambda batch: (0 * batch.log_prob).sqrt()


def no_gradient():
    return lambda batch: batch.advantages


def raises():
    return lambda batch: batch.rewards


def has_weights():
    return torch.nn.Linear(1, 1)


def returns_nothing():
    pass
