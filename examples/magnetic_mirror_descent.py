"""Magnetic mirror descent (arXiv 2206.05825): a policy gradient, held by two KL divergences.

python -m train.selfplay --objective examples.magnetic_mirror_descent:Objective

One keeps each step near the policy that played. The other pulls towards a *magnet*, which damps the
cycles that self-play can fall into. Here the magnet is half the running average of the policy, and
half the uniform policy.
"""

from torch import Tensor

from train import Minibatch

STEP_SIZE, MAGNET = 10.0, 0.03


class Objective:
    thins = True  # a near-certain pick has almost no gradient here, so most can be skipped

    def __call__(self, batch: Minibatch) -> Tensor:
        log_ratio = batch.log_prob - batch.old_log_prob
        ratio, probs = log_ratio.exp(), batch.log_probs.exp()
        to_old = ratio * log_ratio - (ratio - 1)  # estimated from the action that was sampled
        to_average = (probs * (batch.log_probs - batch.reference_log_probs)).sum(1)
        to_uniform = batch.mask.sum(1).log() - batch.entropy
        batch.log("kl_to_old", to_old)
        batch.log("kl_to_average", to_average)
        pull = MAGNET * (1 - 0.9 * batch.progress) * (to_average + to_uniform) / 2
        return -ratio * batch.advantages + pull + to_old / STEP_SIZE
