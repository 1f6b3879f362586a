"""Tests of a mean over periods whose values depend on each other.

A series has one value for each period, in time order, along its last axis. `overlap` is the most
periods that are open at once, and 1 if none overlap.

scipy loads a submodule when it is first used, which keeps it out of the server's start-up. No
kernel multiplies dense matrices: a BLAS would round differently from one machine to the next.
"""

import math
import sys
from dataclasses import dataclass

import numpy as np
import scipy

from forecast_ledger.scoring.arrays import Floats, Ints

FEWEST_TERMS = 3
NOISE = 1e-12
"""A standard deviation this small, beside the largest loss, is only rounding."""
SMALLEST_P = sys.float_info.min
"""No test can show that something is impossible, so a p-value never underflows to 0."""
_SINGULAR = 1e-10


@dataclass(frozen=True)
class MeanTest:
    """A mean and its standard error, whose ratio follows Student's t."""

    estimate: float
    error: float
    degrees_of_freedom: int

    @property
    def statistic(self) -> float:
        return self.estimate / self.error

    @property
    def p_value(self) -> float:
        return float(2 * tail(np.array(abs(self.statistic)), self.degrees_of_freedom))

    def interval(self, alpha: float) -> tuple[float, float]:
        radius = quantile(alpha, self.degrees_of_freedom) * self.error
        return self.estimate - radius, self.estimate + radius


def tail(statistics: Floats, degrees_of_freedom: Floats | int) -> Floats:
    """The chance that Student's t exceeds each statistic."""
    chances: Floats = scipy.special.stdtr(degrees_of_freedom, -statistics)
    return np.maximum(chances, SMALLEST_P)


def quantile(alpha: float, degrees_of_freedom: int | None) -> float:
    """The two-sided critical value of Student's t, or with None of the normal distribution."""
    if degrees_of_freedom is None:
        return -float(scipy.special.ndtri(alpha / 2))
    return -float(scipy.special.stdtrit(degrees_of_freedom, alpha / 2))


def overlap_of(opens: Ints, ends: Ints) -> tuple[int, int]:
    """The overlap of periods that open in ascending order, and the first period to reach it."""
    later = opens.searchsorted(ends) - np.arange(len(opens))
    return max(int(later.max()), 1), int(later.argmax())


def linearise(sums: Floats, weights: Floats) -> Floats:
    """A series whose plain mean, and its variance, are those of sum(sums) / sum(weights)."""
    mean = sums.sum(axis=-1, keepdims=True) / weights.sum()
    series: Floats = mean + (sums - mean * weights) / weights.mean()
    return series


def term_count(periods: int, overlap: int) -> int:
    """How many cosines estimate the variance. Fewer than `FEWEST_TERMS` are too few for a test.

    It is `most_terms`, with our cap of n / (3 overlap).
    """
    return min(most_terms(periods), periods // (3 * overlap))


def most_terms(periods: int) -> int:
    """0.4 n^(2/3), rounded down (Lazarus, Lewis, Stock and Watson, 2018)."""
    count: int = round(0.4 * periods ** (2 / 3))
    return count - (125 * count**3 > 8 * periods**2)  # In integers, since floats miss at n = 1000.


def cosine_terms(series: Floats, count: int) -> Floats:
    """The slowest waves of a series. They are linear in it, so a difference's are differences."""
    terms: Floats = scipy.fft.dct(series, norm="ortho")[..., 1 : count + 1]
    return terms.copy()


def long_run_deviation(terms: Floats) -> Floats:
    """The root of the equal-weighted cosine (EWC) estimate of the long-run variance."""
    deviation: Floats = np.sqrt(np.square(terms).mean(axis=-1))
    return deviation


def ewc_test(series: Floats, count: int) -> MeanTest:
    """Diebold and Mariano's (1995) test with the cosine variance."""
    error = long_run_deviation(cosine_terms(series, count)) / math.sqrt(len(series))
    return MeanTest(float(series.mean()), float(error), count)


def kernel_variance(series: Floats, overlap: int, *, bartlett: bool = False) -> float:
    """The sum of the autocovariances at lags below `overlap`. Only Bartlett's stays positive."""
    centred, n = series - series.mean(), len(series)
    if overlap == 1:
        return float(np.square(centred).mean())
    # Moving sums give every lag at once, in a time that does not grow with the overlap.
    padding = np.zeros(overlap)
    running = np.concatenate([padding, centred, padding[1:]]).cumsum()
    windows = running[overlap:] - running[:-overlap]
    if bartlett:
        return float(np.square(windows).sum() / (n * overlap))
    return float((centred * (2 * windows[:n] - centred)).mean())


def hln_test(series: Floats, overlap: int, variance: float) -> MeanTest:
    """The test with Harvey, Leybourne and Newbold's (1997) correction. It needs overlap < n."""
    n = len(series)
    correction = (n + 1 - 2 * overlap + overlap * (overlap - 1) / n) / n
    return MeanTest(float(series.mean()), math.sqrt(variance / n / correction), n - 1)


def joint_test(series: Floats, count: int) -> tuple[float, float] | None:
    """F and its p-value for the means of all rows being 0, or None if the rows are collinear.

    It needs at least two more cosines than there are rows.
    """
    rows, n = series.shape
    terms = cosine_terms(series, count)
    deviations = long_run_deviation(terms)
    if (deviations <= NOISE * np.abs(series).max(axis=1)).any():
        return None
    terms, means = terms / deviations[:, None], series.mean(axis=1) / deviations
    correlation = (terms[:, None] * terms).mean(axis=-1)
    eigenvalues = np.linalg.eigvalsh(correlation)
    if eigenvalues[0] < _SINGULAR * eigenvalues[-1]:
        return None
    wald = n * float((means * np.linalg.solve(correlation, means)).sum())
    statistic = wald * (count - rows + 1) / (count * rows)
    return statistic, max(float(scipy.special.fdtrc(rows, count - rows + 1, statistic)), SMALLEST_P)
