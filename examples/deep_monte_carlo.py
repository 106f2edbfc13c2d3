"""Deep Monte Carlo, as in DouZero: regress each action's value on its deal's final reward.

python -m train.selfplay --objective examples.deep_monte_carlo:Objective
"""

from torch import Tensor

from train import Minibatch

# The reward that one unit of a logit stands for. The trainer samples the softmax of the logits,
# so this is also the temperature with which it explores.
TEMPERATURE = 0.03


class Objective:
    """An action's value is the critic's value of the deal, plus what its logit says it gains."""

    thins = True

    def __call__(self, batch: Minibatch) -> Tensor:
        gain = TEMPERATURE * (batch.log_prob + batch.entropy)  # its logit, less their mean
        error = (batch.values + gain - batch.returns).square()
        batch.log("squared_error", error)
        return error / (2 * TEMPERATURE)
