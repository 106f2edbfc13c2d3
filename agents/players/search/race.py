"""One decision's candidates, racing on the same sampled deals."""

import math
from typing import NamedTuple

import numpy as np

from shengji_env.arrays import Actions, Floats

_MARGIN = 0.5  # standard errors by which a pick must gain


class Trial(NamedTuple):
    gain: float  # over the base policy's pick, on the same deals
    error: float  # its standard error
    samples: int

    @property
    def assured(self) -> float:
        return self.gain - _MARGIN * self.error


class Race:
    """The first action is the base policy's. It stays in, and wins unless another clearly gains.

    `handicaps` are in reward. A pick stays in while `patience` standard errors would put it ahead,
    by `least_gain`.
    """

    def __init__(
        self, actions: Actions, handicaps: Floats, budget: int, patience: float, least_gain: float
    ) -> None:
        self.actions, self.best = actions, int(actions[0])
        self._handicaps, self._budget, self._patience = handicaps, budget, patience
        self._least_gain = least_gain
        self._values = np.empty((len(actions), 0))
        self.trials: dict[int, Trial] = {}  # of each action, as far as it stayed in
        self.first_value = math.nan

    def samples_wanted(self, rounds_left: int) -> int:
        """What is left of the budget goes to the picks that are left."""
        return self._budget // rounds_left // len(self.actions) if len(self.actions) > 1 else 0

    def record(self, values: Floats) -> None:
        """Take one round's rewards[action, sample], and drop the picks that trail."""
        self._budget -= values.size
        values = np.hstack([self._values, values])
        gains = values - values[0]
        means = gains.mean(1) - self._handicaps
        errors = gains.std(1, ddof=1) / math.sqrt(gains.shape[1])
        self.first_value = float(values[0].mean())
        for action, gain, error in zip(self.actions.tolist(), gains.mean(1), errors, strict=True):
            self.trials[action] = Trial(float(gain), float(error), gains.shape[1])
        assured = means - _MARGIN * errors
        leader = assured.argmax()
        keep = means + self._patience * errors > assured[leader] + self._least_gain
        keep[[0, leader]] = True
        self.best = int(self.actions[leader])
        self.actions, self._handicaps = self.actions[keep], self._handicaps[keep]
        self._values = values[keep]
