"""Means with 95% intervals over deals, in constant memory."""

import math

import numpy as np
from scipy.special import stdtrit

from shengji_env.arrays import Array, ArrayLike, Integers, JsonObject

_NOTHING: JsonObject = {"mean": None, "low": None, "high": None}


def by_cluster(numbers: Integers, values: Array) -> Integers:
    """Sum [games, seats] over each deal or match. `numbers` ascend, and leave none out."""
    return np.bincount(numbers - numbers[0], values.sum(1)).astype(np.int64)


def interval(mean: float, squares: float, clusters: int) -> JsonObject:
    """`squares` sums the square of each cluster's pull on the mean. One cluster gives no interval."""
    if clusters < 2:
        return _NOTHING | {"mean": float(mean)}
    error = math.sqrt(squares * clusters / (clusters - 1))
    margin = float(stdtrit(clusters - 1, 0.975)) * error
    return {"mean": float(mean), "low": float(mean - margin), "high": float(mean + margin)}


class Estimate:
    """Means over games that come in dependent clusters, such as the playings of one deal.

    Each is the ratio of two sums, with the linearised (cluster-robust) variance and Student's t.
    With clusters of one size, that is the plain t interval of the clusters' means. Totals are
    integers, in `unit`s, so the order of adding cannot change a digit.
    """

    def __init__(self, unit: int = 1, means: int = 1) -> None:
        self._unit, self.clusters = unit, 0
        self._totals, self.counts = np.zeros((2, means), np.int64)
        self._products = np.zeros((2 * means, 2 * means), np.int64)

    def add(self, totals: Integers, counts: Integers) -> None:
        """For each cluster, and any of several means: the sum of its values, and their number."""
        both = np.column_stack([totals, counts]).astype(np.int64)
        self.clusters += len(both)
        self._totals += both[:, : len(self.counts)].sum(0)
        self.counts += both[:, len(self.counts) :].sum(0)
        self._products += both.T @ both

    def summary(
        self, lowest: float = -math.inf, highest: float = math.inf, weights: ArrayLike = (1,)
    ) -> JsonObject:
        """Of the weighted sum of the means. The interval is cut to the values that can occur."""
        shares, counts = np.asarray(weights), np.maximum(self.counts, 1)
        if not self.counts[shares != 0].all():
            return dict(_NOTHING)
        means = self._totals / counts
        slopes = np.concatenate([shares / counts, -shares * means / counts]) / self._unit
        squares = max(0.0, slopes @ self._products @ slopes)
        figure = interval(float(shares @ means) / self._unit, squares, self.clusters)
        return {key: value and min(highest, max(lowest, value)) for key, value in figure.items()}
