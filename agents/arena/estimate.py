"""Means with 95% intervals over deals, in constant memory."""

import dataclasses
import math

import numpy as np
from scipy.special import stdtrit

from shengji_env.arrays import ArrayLike, JsonObject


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

    def summary(self) -> JsonObject:
        """`mean` is None without games, and the interval with fewer than two clusters."""
        if not self.count:
            return {"mean": None, "low": None, "high": None}
        mean = self.total / (self.count * self.unit)
        if self.clusters < 2:
            return {"mean": mean, "low": None, "high": None}
        spread = (
            self.total_squares * self.count**2
            - 2 * self.products * self.total * self.count
            + self.count_squares * self.total**2
        )
        error = math.sqrt(spread * self.clusters / (self.clusters - 1)) / (
            self.count**2 * self.unit
        )
        margin = float(stdtrit(self.clusters - 1, 0.975)) * error
        return {"mean": mean, "low": mean - margin, "high": mean + margin}
