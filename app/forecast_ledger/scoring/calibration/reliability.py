"""Takes the score of binary forecasts apart into calibration, discrimination and uncertainty."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import scipy

from forecast_ledger.scoring.arrays import Floats, Ints

Loss = Callable[[Floats, Ints], Floats]


class CorpParts(NamedTuple):
    mcb: float
    dsc: float
    unc: float


class MurphyParts(NamedTuple):
    reliability: float
    resolution: float
    uncertainty: float
    within_bin_variance: float
    within_bin_covariance: float


@dataclass(frozen=True)
class Levels:
    """Forecasts pooled by value. All averages are weighted, and weights must be positive."""

    values: Floats
    """The distinct forecasts, ascending."""
    weights: Floats
    hits: Floats
    """The weight of the forecasts whose event happened."""
    starts: Ints
    """Where each value's forecasts start, once they are all sorted."""

    @classmethod
    def of_sorted(cls, forecasts: Floats, outcomes: Ints, weights: Floats) -> Self:
        starts = np.flatnonzero(np.append(True, forecasts[1:] != forecasts[:-1]))
        if len(starts) == len(forecasts):
            return cls(forecasts, weights, weights * outcomes, starts)
        hits = np.add.reduceat(weights * outcomes, starts)
        return cls(forecasts[starts], np.add.reduceat(weights, starts), hits, starts)

    def pooled(self, firsts: Ints) -> Self:
        """Runs of levels, each starting at one of `firsts`, merged at their mean forecast."""
        weights = np.add.reduceat(self.weights, firsts)
        # Measured from each run's least value, so that a run of one keeps its value exactly.
        above = self.values - np.repeat(self.values[firsts], np.diff(firsts, append=len(self)))
        values = self.values[firsts] + np.add.reduceat(self.weights * above, firsts) / weights
        hits = np.add.reduceat(self.hits, firsts)
        return type(self)(np.minimum(values, 1), weights, hits, self.starts[firsts])

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def total(self) -> float:
        return float(self.weights.sum())

    @cached_property
    def frequencies(self) -> Floats:
        return self.hits / self.weights

    @cached_property
    def steps(self) -> Ints:
        """The first level of each step of the best non-decreasing fit to the frequencies."""
        return scipy.optimize.isotonic_regression(self.frequencies, weights=self.weights).blocks[
            :-1
        ]

    @cached_property
    def recalibrated(self) -> "Levels":
        """Each step of the fit as one level, which forecasts its own frequency."""
        weights, hits = (np.add.reduceat(part, self.steps) for part in (self.weights, self.hits))
        return Levels(hits / weights, weights, hits, self.starts[self.steps])

    def mean_loss(self, loss: Loss) -> float:
        total = 0.0
        for outcome, weights in enumerate((self.weights - self.hits, self.hits)):
            # An outcome that never happened may have an infinite loss.
            seen = np.flatnonzero(weights > 0)
            total += (loss(self.values.take(seen), np.array(outcome)) * weights.take(seen)).sum()
        return float(total) / self.total


def sort_order(forecasts: Floats) -> Ints:
    """A stable order, so that sums over equal forecasts round alike on every machine.

    Sorting one packed key is several times faster than `argsort`. The key drops a forecast's last
    bits to hold its place, so the few forecasts that differ only there are put right afterwards.
    """
    bits = np.uint64(len(forecasts).bit_length())
    keys = forecasts.view(np.uint64) << np.uint64(2)
    keys >>= bits
    keys <<= bits
    keys |= np.arange(len(forecasts), dtype=np.uint64)
    keys.sort()
    keys &= (np.uint64(1) << bits) - np.uint64(1)
    order = keys.view(np.int64)
    nearly = forecasts.take(order)
    return order if (nearly[1:] >= nearly[:-1]).all() else order[nearly.argsort(kind="stable")]


def corp(levels: Levels, loss: Loss) -> CorpParts:
    """The decomposition of Dimitriadis, Gneiting and Jordan (2021), for any proper loss."""
    fit = levels.recalibrated
    weight, hits = fit.weights.sum(keepdims=True), fit.hits.sum(keepdims=True)
    uncertainty = Levels(hits / weight, weight, hits, fit.starts[:1]).mean_loss(loss)
    best = fit.mean_loss(loss)
    return CorpParts(max(levels.mean_loss(loss) - best, 0), max(uncertainty - best, 0), uncertainty)


def murphy(levels: Levels, firsts: Ints) -> MurphyParts:
    """Murphy's (1973) parts of the Brier score, and the two that make them add up exactly.

    Each bin starts at one of the levels `firsts`.
    """
    bins, sizes = levels.pooled(firsts), np.diff(firsts, append=len(levels))
    frequency = float(bins.hits.sum()) / bins.total
    spread = levels.values - np.repeat(bins.values, sizes)
    surplus = levels.hits - levels.weights * np.repeat(bins.frequencies, sizes)
    return MurphyParts(
        float((bins.weights * np.square(bins.values - bins.frequencies)).sum()) / bins.total,
        float((bins.weights * np.square(bins.frequencies - frequency)).sum()) / bins.total,
        frequency * (1 - frequency),
        float((levels.weights * np.square(spread)).sum()) / bins.total,
        2 * float((spread * surplus).sum()) / bins.total,
    )


def equal_width_edges(count: int) -> Floats:
    """Bin edges, found by division so that 0.3 and 0.7 fall in the bins that start there."""
    return np.arange(count + 1) / count


def quantile_edges(levels: Levels, count: int) -> Floats:
    """Bins of about equal weight. Equal forecasts stay together, so there may be fewer."""
    middles = levels.weights.cumsum() - levels.weights / 2
    firsts = middles.searchsorted(levels.total * np.arange(1, count) / count)
    inner = np.unique(firsts[(firsts > 0) & (firsts < len(levels))])
    return np.concatenate([[0.0], levels.values[inner], [1.0]])


def bin_bounds(levels: Levels, edges: Floats) -> Ints:
    """The first level of each bin [a, b), and then the end of the last bin, which is closed."""
    return np.append(levels.values.searchsorted(edges[:-1]), len(levels))


def murphy_diagram(levels: Levels, thresholds: Floats) -> Floats:
    """The mean elementary loss at each threshold (Ehm, Gneiting, Jordan and Krüger, 2016).

    The area under the whole curve is the Brier score.
    """
    below = levels.values.searchsorted(thresholds, "right")
    missed = np.append(0, levels.hits.cumsum())[below]
    quiet = np.append(0, (levels.weights - levels.hits).cumsum())
    losses: Floats = thresholds * (quiet[-1] - quiet[below]) + (1 - thresholds) * missed
    return 2 * losses / levels.total
