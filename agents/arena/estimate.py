"""95% intervals over games that come in dependent clusters, such as the playings of one deal."""

import collections
import math
from collections.abc import Sequence

import numpy as np
from scipy.special import betaincinv, stdtrit

from shengji_env.arrays import Array, ArrayLike, Floats, Integers, JsonObject

_FEWEST_CLUSTERS, _FEWEST_FOR_COUNTS = 20, 50  # with fewer, a mean's interval misses too often
_FEWEST_EVENTS = 30  # clusters with each outcome, before a share's own variance is trusted
_MANY_CLUSTERS, _MOST_WIDENING = 200, 0.1
_NO_SPREAD = 1e-20  # more than rounding leaves


def _figure(mean: float | None, low: float | None = None, high: float | None = None) -> JsonObject:
    values = {"mean": mean, "low": low, "high": high}
    return {key: None if value is None else float(value) for key, value in values.items()}


def _t(degrees: float) -> float:
    return float(stdtrit(degrees, 0.975))


def _degrees(pulls: Floats, times: Integers) -> float:
    """Return Satterthwaite's degrees of freedom: few, if few clusters make most of the variance."""
    return max(1.0, float((times @ pulls**2) ** 2 / (times @ pulls**4)) - 1)


def by_cluster(numbers: Integers, values: Array) -> Integers:
    """Sum [games, seats] over each deal or match. `numbers` ascend, and leave none out."""
    return np.bincount(numbers - numbers[0], values.sum(1)).astype(np.int64)


def across_runs(results: Sequence[float]) -> JsonObject:
    """Return Student's t interval. A run's result is a mean of many deals, and so about normal.

    Runs that all gave the same, as by winning every match, tell nothing of the spread.
    """
    if len(set(results)) < 2:
        return _figure(results[0] if results else None)
    mean, error = float(np.mean(results)), np.std(results, ddof=1) / math.sqrt(len(results))
    return _figure(mean, mean - _t(len(results) - 1) * error, mean + _t(len(results) - 1) * error)


def mean_interval(
    mean: float, pulls: Floats, times: Integers, clusters: int, always: bool = False
) -> JsonObject:
    """Return a t interval, from the clusters' pulls on the mean, each of which occurred `times`.

    Satterthwaite's degrees of freedom widen it for heavy tails, and Johnson's (1978) correction
    stretches it towards the skew. With `always`, many clusters give an interval even if they are
    all alike, and it is at most a tenth wider than Student's.
    """
    always = always and clusters >= _MANY_CLUSTERS
    squares, cubes = times @ pulls**2, times @ pulls**3
    if squares < _NO_SPREAD or clusters < _FEWEST_CLUSTERS:
        return _figure(mean, mean, mean) if always else _figure(mean)
    plain, error = _t(clusters - 1), math.sqrt(squares * clusters / (clusters - 1))
    shift = cubes / squares**1.5 * (2 * plain**2 + 1) / 6
    more = max(0.0, _t(_degrees(pulls, times)) - plain) + np.maximum([-shift, shift], 0)
    if always and more.sum() > (room := 2 * plain * _MOST_WIDENING):
        more *= room / more.sum()
    below, above = (plain + more) * error
    return _figure(mean, mean - below, mean + above)


def interval(values: ArrayLike) -> JsonObject:
    """Return the `mean`, `low` and `high` of independent values, such as one for each deal."""
    sample = np.asarray(values, float)
    if not (count := len(sample)):
        return _figure(None)
    pulls = (sample - sample.mean()) / count
    return mean_interval(float(sample.mean()), pulls, np.ones(count, np.int64), count)


class Estimate:
    """Means, each the ratio of two sums, with the linearised (cluster-robust) variance.

    Totals are integers, in `unit`s, so the order of adding cannot change a digit.
    """

    def __init__(self, unit: int = 1, means: int = 1) -> None:
        self._unit, self.counts = unit, np.zeros(means, np.int64)
        self._clusters: collections.Counter[tuple[int, ...]] = collections.Counter()

    def add(self, totals: Integers, counts: Integers) -> None:
        """For each cluster, and any of several means: the sum of its values, and their number."""
        both = np.column_stack([totals, counts]).astype(np.int64)
        self.counts += both[:, len(self.counts) :].sum(0)
        self._clusters.update(map(tuple, both.tolist()))

    def _kinds(self) -> tuple[Integers, Integers, Integers]:
        """Return the totals and counts of the distinct clusters, and how often each occurred."""
        rows, times = map(np.array, zip(*sorted(self._clusters.items()), strict=True))
        return rows[:, : len(self.counts)], rows[:, len(self.counts) :], times

    def summary(
        self,
        lowest: float = -math.inf,
        highest: float = math.inf,
        weights: ArrayLike = (1,),
        always: bool = False,
    ) -> JsonObject:
        """Return the weighted sum of the means. The interval is cut to the values that can occur."""
        shares, sizes = np.asarray(weights), np.maximum(self.counts, 1)
        if not self.counts[shares != 0].all():
            return _figure(None)
        totals, counts, times = self._kinds()
        means = times @ totals / sizes
        pulls = (totals - means * counts) / sizes @ shares / self._unit
        clusters = (times @ (counts > 0))[shares != 0].min()
        figure = mean_interval(shares @ means / self._unit, pulls, times, clusters, always)
        if lowest == 0 and figure["high"]:  # a count, whose largest values may be yet to come
            if clusters < _FEWEST_FOR_COUNTS:
                return _figure(figure["mean"])
            figure["high"] += float(pulls.max())  # as in Fay and Feuer (1997)
        return {key: value and min(highest, max(lowest, value)) for key, value in figure.items()}

    def share(self) -> JsonObject:
        """Return Korn and Graubard's (1998) interval: Clopper-Pearson's, at an effective size."""
        if not (size := float(self.counts[0])):
            return _figure(None)
        totals, counts, times = map(np.ravel, self._kinds())
        share, clusters = float(times @ totals / size), int(times @ (counts > 0))
        pulls = (totals - share * counts) / size
        if (squares := float(times @ pulls**2)) > _NO_SPREAD:
            widening = (_t(_degrees(pulls, times)) / _t(math.inf)) ** 2 * clusters / (clusters - 1)
            size = min(size, share * (1 - share) / (squares * widening))
        if min(times @ (totals > 0), times @ (totals < counts)) < _FEWEST_EVENTS:
            size = min(size, clusters)
        hits, misses = size * share, size * (1 - share)
        low = betaincinv(hits, misses + 1, 0.025) if hits else 0
        return _figure(share, low, betaincinv(hits + 1, misses, 0.975) if misses else 1)
