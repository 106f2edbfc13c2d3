"""Means with 95% intervals over deals, in constant memory."""

import dataclasses
import math

import numpy as np
from scipy.special import stdtrit

from shengji_env.arrays import Array, ArrayLike, Floats, Integers, JsonObject

_NOTHING: JsonObject = {"mean": None, "low": None, "high": None}


def by_cluster(numbers: Integers, values: Array) -> Integers:
    """Sum [games, seats] over each deal or match. `numbers` ascend, and leave none out."""
    return np.bincount(numbers - numbers[0], values.sum(1)).astype(np.int64)


def interval(mean: float, squares: float, clusters: int, scale: float = 1) -> JsonObject:
    """`squares` sums the square of each cluster's pull on the mean, times `scale`.

    There is no interval with fewer than two clusters.
    """
    if clusters < 2:
        return _NOTHING | {"mean": float(mean)}
    error = math.sqrt(squares * clusters / (clusters - 1)) / scale
    margin = float(stdtrit(clusters - 1, 0.975)) * error
    return {"mean": float(mean), "low": float(mean - margin), "high": float(mean + margin)}


@dataclasses.dataclass
class Estimate:
    """A mean over games that come in dependent clusters, such as the six games of a deal.

    It is the ratio of two sums, with the linearised (cluster-robust) variance and Student's t.
    With clusters of one size, that is the plain t interval of the clusters' means. Totals are
    integers, in `unit`s, so the order of adding cannot change a digit.
    """

    unit: int = 1
    clusters: int = 0
    total: int = 0
    count: int = 0
    total_squares: int = 0
    count_squares: int = 0
    products: int = 0

    def add(self, totals: ArrayLike, counts: ArrayLike) -> None:
        """For each cluster: the sum of its values in units, and how many there were."""
        totals, counts = np.asarray(totals, np.int64), np.asarray(counts, np.int64)
        self.clusters += len(totals)
        self.total += int(totals.sum())
        self.count += int(counts.sum())
        self.total_squares += int(totals @ totals)
        self.count_squares += int(counts @ counts)
        self.products += int(totals @ counts)

    def summary(self, lowest: float = -math.inf, highest: float = math.inf) -> JsonObject:
        """`mean` is None without games. The interval is cut to the values that can occur."""
        if not self.count:
            return dict(_NOTHING)
        squares = (
            self.total_squares * self.count**2
            - 2 * self.products * self.total * self.count
            + self.count_squares * self.total**2
        )
        mean, scale = self.total / (self.count * self.unit), self.count**2 * self.unit
        figure = interval(mean, squares, self.clusters, scale)
        return {key: value and min(highest, max(lowest, value)) for key, value in figure.items()}


class Contrasts:
    """Several such means from the same clusters, whose sums and differences have intervals too."""

    def __init__(self, means: int, unit: int) -> None:
        self._unit, self._clusters = unit, 0
        self.totals, self.counts = np.zeros(means, np.int64), np.zeros(means, np.int64)
        self._products = np.zeros((2 * means, 2 * means), np.int64)

    def add(self, totals: Integers, counts: Integers) -> None:
        """Each has a row for each cluster, and a column for each mean."""
        both = np.hstack([totals, counts])
        self._clusters += len(both)
        self.totals += totals.sum(0)
        self.counts += counts.sum(0)
        self._products += both.T @ both

    def summary(self, weights: Floats) -> JsonObject:
        if not self.counts[weights != 0].all():
            return dict(_NOTHING)
        counts = np.maximum(self.counts, 1)
        means = self.totals / counts
        slopes = np.concatenate([weights / counts, -weights * means / counts])
        squares = max(0.0, slopes @ self._products @ slopes)
        return interval(float(weights @ means) / self._unit, squares, self._clusters, self._unit)
