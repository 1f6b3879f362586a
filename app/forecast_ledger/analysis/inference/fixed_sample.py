"""Diebold and Mariano's test on a fixed sample, for each pair on its own periods."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np
import scipy

from forecast_ledger.analysis.inference.design import Design
from forecast_ledger.analysis.inference.totals import Totals
from forecast_ledger.scoring.arrays import Floats
from forecast_ledger.scoring.inference import mean_tests
from forecast_ledger.scoring.inference.guarded import Guard, Moments

_SPANS_PER_TERM = 3
_ROUNDING = 1e-9
"""Equal weights that are not powers of 2 give a hair less than their number of periods."""


class FixedTest(NamedTuple):
    """The t-test. With the cosine variance, a verdict must get past the guard as well."""

    guard: Guard
    """Its variance is that of the t-test's sum. Only `hln` can make it negative."""
    degrees: Floats
    """Degrees of freedom, or 0 if there are too few periods."""
    guarded: bool

    def p_values(self) -> Floats:
        statistics = self.guard.margin / np.sqrt(self.guard.variance)
        tails = mean_tests.tail(statistics, self.degrees)
        if self.guarded:
            tails = np.maximum(tails, scipy.special.ndtr(-np.sqrt(self.guard.statistic())))
        return 2 * tails

    def bounds(self, alpha: Floats) -> tuple[Floats, Floats]:
        radius = -scipy.special.stdtrit(self.degrees, alpha / 2) * np.sqrt(self.guard.variance)
        radii = np.stack([radius, radius])
        if self.guarded:
            radii = np.maximum(radii, self.guard.radii(scipy.special.ndtri(alpha / 2) ** 2))
        return self.guard.bounds(radii)


def fixed_test(totals: Totals, design: Design) -> FixedTest:
    moments, (differences, weights) = Moments(*totals.moments), totals.series
    guard = Guard(moments, np.zeros(len(weights)), totals.overlaps()[1], caution=2)
    residuals = np.nan_to_num(differences - weights * (moments.total / moments.weight)[:, None])
    spans = guard.effective_periods / guard.overlap
    variances, degrees = np.zeros((2, len(weights)))
    alike = defaultdict[bytes, list[int]](list)
    for place in np.flatnonzero(moments.periods).tolist():
        alike[(weights[place] > 0).tobytes()].append(place)
    for rows in alike.values():
        series = residuals[rows][:, weights[rows[0]] > 0]
        if design.method == "ewc":
            variances[rows], degrees[rows] = _cosine(series, spans[rows])
        elif design.longest < series.shape[1]:
            variances[rows] = [_classical(row, design) for row in series]
            degrees[rows] = series.shape[1] - 1
    return FixedTest(guard._replace(variance=variances), degrees, guarded=design.method == "ewc")


def cosine_counts(periods: int, spans: Floats) -> Floats:
    """How many cosines estimate a variance, or 0 if the periods are too few for a test.

    `spans` is the effective number of periods over their typical window.
    """
    most = max(mean_tests.most_terms(periods), mean_tests.FEWEST_TERMS)
    room = np.floor(spans / _SPANS_PER_TERM + _ROUNDING)
    return np.where(room >= mean_tests.FEWEST_TERMS, np.minimum(room, most), 0)


def _cosine(series: Floats, spans: Floats) -> tuple[Floats, Floats]:
    """The variance of each row's sum, and how many cosines it rests on."""
    counts = cosine_counts(series.shape[1], spans)
    squares = np.square(mean_tests.cosine_terms(series, int(counts.max())))
    used = np.arange(squares.shape[1]) < counts[:, None]
    return series.shape[1] * squares.sum(axis=1, where=used) / np.maximum(counts, 1), counts


def _classical(series: Floats, design: Design) -> float:
    """The variance of the sum that R's `dm.test` uses."""
    bartlett = design.method == "bartlett"
    estimate = mean_tests.kernel_variance(series, design.longest, bartlett=bartlett)
    if abs(estimate) <= mean_tests.NOISE * series.var():
        return 0
    error = mean_tests.hln_test(series, design.longest, abs(estimate)).error
    return math.copysign((error * len(series)) ** 2, estimate)
