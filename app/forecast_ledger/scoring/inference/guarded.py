"""Guarded tests: normal approximations that take the variance at the value being tested.

Wilson's interval for a proportion does the same. It guards against rare outcomes that have not
been seen yet, and makes a burn-in needless. The tests are our own and are approximate:
`docs/reference/methods.md` has their formulas and how often they err.

Arrays have one value for each series tested, in any shape. All bounds are for a sum, not a mean.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from forecast_ledger.scoring.arrays import Floats, Ints, Mask
from forecast_ledger.scoring.inference.differences import Differences
from forecast_ledger.scoring.inference.mean_tests import SMALLEST_P

EARLY_PERIODS = 10
"""How many origins these first periods hold decides when a sequence is tightest."""
_LONG_WINDOWS_SHARE = 0.1
_SKEW_CAUTION = 16
"""A sample shows far less skew than a heavy tail has. This was chosen by simulation."""
_ROUNDING = 1e-9
_GROWTH = 1.25 ** np.arange(1, 42)[:, None]
"""The multiples of a sample at which `periods_needed` looks, up to about 10,000."""


class Moments(NamedTuple):
    """Sums over the counted periods. Those of two runs of periods add up to those of both."""

    periods: Floats
    total: Floats
    weight: Floats
    squares: Floats
    products: Floats
    weight_squares: Floats
    lows: Floats
    highs: Floats
    spread: Floats
    leaning: Floats
    unsettled_lows: Floats
    unsettled_highs: Floats
    mean_squares: Floats
    mean_cubes: Floats
    """Weighted powers of each period's mean difference, if its range has no ends."""

    @classmethod
    def by_period(cls, cells: Differences) -> Self:
        """Each period's own, along the last axis."""
        x, low, high, w = (cells.by_period(table, cells.counted) for table in cells[:4])
        bounded = high - low < np.inf
        spread, middle = (np.where(bounded, part, 0) for part in (-low * high, low + high))
        means = np.divide(x, w, out=np.zeros(x.shape), where=~bounded & (w > 0))
        spread = np.maximum(spread, 0)
        worst = (cells.by_period(end - cells.differences, cells.unsettled) for end in cells[1:3])
        moments = x, w, x * x, x * w, w * w, low, high, spread, spread * middle / 2
        return cls._make([np.sign(w), *moments, *worst, x * means, x * means**2])

    def variance(self, lagged: Floats) -> Floats:
        """That of `total`, given the sums of `lagged_products`. Overlap may only raise it."""
        mean = self.total / self.weight

        def centred(squares: Floats, products: Floats, weight_squares: Floats) -> Floats:
            return np.maximum(squares - 2 * mean * products + mean**2 * weight_squares, 0)

        return centred(self.squares, self.products, self.weight_squares) + 2 * centred(*lagged)


def lagged_products(series: Floats, lags: Ints, *, running: bool = False) -> Floats:
    """The three products in `Moments`, of each period with the `lags` - 1 before it.

    `series` is the differences and the weights, with a row for each of `lags` and a column for each
    period. The products are summed over all periods or, if `running`, up to each.
    """
    before, count = np.zeros(series.shape), series.shape[-1]
    np.cumsum(series[..., :-1], axis=-1, out=before[..., 1:])
    for lag in np.unique(lags).tolist():
        rows = slice(None) if (lags == lag).all() else lags == lag
        before[:, rows, lag - 1 :] -= before[:, rows, : max(count - lag + 1, 0)]
    if running:
        products = (series[:, None] * before).cumsum(axis=-1)
    else:
        products = np.einsum("irt,jrt->ijr", series, before)
    return np.stack([products[0, 0], (products[0, 1] + products[1, 0]) / 2, products[1, 1]])


def overlaps(windows: Ints, weights: Floats) -> tuple[Ints, Floats]:
    """How many periods may depend on each other, and the typical window within that.

    `windows` ascend, and `weights` has a column for each. A stray long window moves neither result.
    """
    held = weights * windows
    longer = held.sum(axis=1, keepdims=True) - held.cumsum(axis=1)
    lags = windows[(longer <= _LONG_WINDOWS_SHARE * held.sum(axis=1, keepdims=True)).argmax(axis=1)]
    cut = np.minimum(windows, lags[:, None])
    typical = (weights * cut**2).sum(axis=1) / (weights * cut).sum(axis=1)
    return lags, np.where(weights.any(axis=1), typical, 1)


class Guard(NamedTuple):
    """Holds a sum against a variance that grows with the distance to the value being tested."""

    moments: Moments
    variance: Floats
    overlap: Floats
    """The typical window, from `overlaps`."""
    caution: int = 1
    """How many times the lean counts."""

    @property
    def effective_periods(self) -> Floats:
        return self.moments.weight**2 / self.moments.weight_squares

    @property
    def lean(self) -> Floats:
        """Far from 0 if one model gains a little on most days and may lose a lot on a rare one."""
        sums = self.moments
        lean = np.where(sums.spread > 0, sums.leaning / sums.spread, 0)
        endless = sums.mean_squares > 0
        return np.where(endless, self._lean_from_skew(), lean) if endless.any() else lean

    def _lean_from_skew(self) -> Floats:
        """For a loss with no range: assumes that the tail seen so far goes on much further."""
        sums, periods = self.moments, self.effective_periods
        mean = sums.total / sums.weight
        second = (sums.mean_squares * (1 + _ROUNDING) - mean * sums.total) / sums.weight
        third = (sums.mean_cubes - 3 * mean * sums.mean_squares) / sums.weight + 2 * mean**3
        skew = third / second / np.sqrt(second)
        tail = _SKEW_CAUTION * skew * np.abs(skew) * np.sqrt(second / periods)
        lean: Floats = (mean + tail) * sums.weight / periods
        return lean

    @property
    def b_leads(self) -> Mask:
        return self.moments.total > 0

    @property
    def margin(self) -> Floats:
        """How far the sum is from 0 with the unsettled origins at their worst, or else 0."""
        sums = self.moments
        worst = np.maximum(sums.total + sums.unsettled_lows, -sums.total - sums.unsettled_highs)
        return np.maximum(worst, 0)

    def statistic(self) -> Floats:
        """The square of a normal deviate. It passes a threshold just when `bounds` exclude 0."""
        margin, periods = self.margin, self.effective_periods
        leaning = np.where(self.b_leads, 1, -1) * (self.moments.total / periods - self.lean)
        extra = np.maximum(margin / periods, self.caution * (leaning - margin / periods))
        return np.where(margin > 0, margin**2 / (self.variance + self.overlap * margin * extra), 0)

    def radii(self, threshold: Floats) -> Floats:
        """A row for the lower end and one for the upper. They are infinite if it is too early."""
        periods, spread = self.effective_periods, threshold * self.variance
        share = threshold * self.overlap / periods
        pull = self.caution * share * (self.moments.total - periods * self.lean)
        pulls, scale = np.stack([pull, -pull]), 1 + self.caution * share
        leaning = (pulls + np.sqrt(pulls**2 + 4 * scale * spread)) / (2 * scale)
        return np.where(share < 1, np.maximum(np.sqrt(spread / (1 - share)), leaning), np.inf)

    def bounds(self, radii: Floats) -> tuple[Floats, Floats]:
        sums = self.moments
        return (
            sums.total + sums.unsettled_lows - radii[0],
            sums.total + sums.unsettled_highs + radii[1],
        )


class GuardedSequence(NamedTuple):
    """Robbins's (1970) normal-mixture boundary, on a guard. It may be read at any time."""

    guard: Guard
    tuning: Floats
    """Robbins's rho, in periods."""

    def threshold(self, alpha: Floats | float) -> Floats:
        ratio = self.guard.moments.periods / self.tuning
        threshold: Floats = (1 + 1 / ratio) * (np.log1p(ratio) - 2 * np.log(alpha))
        return threshold

    def bounds(self, alpha: Floats | float) -> tuple[Floats, Floats]:
        return self.guard.bounds(self.guard.radii(self.threshold(alpha)))

    def p_values(self) -> Floats:
        ratio = self.guard.moments.periods / self.tuning
        log_p = (np.log1p(ratio) - self.guard.statistic() * ratio / (1 + ratio)) / 2
        return np.maximum(np.exp(np.minimum(log_p, 0)), SMALLEST_P)

    def growth_needed(self, alpha: Floats | float) -> Floats:
        """How many times a sample like this one must grow for a verdict. It may be infinite."""
        guard = self.guard._replace(
            moments=Moments(*(part * _GROWTH for part in self.guard.moments)),
            variance=self.guard.variance * _GROWTH,
        )
        decided = GuardedSequence(guard, self.tuning).p_values() < alpha
        needed: Floats = np.where(decided, _GROWTH, np.inf).min(axis=0)
        return needed


def tuning(overlap: Floats, origins: Floats, *, tightest_at: int | None, alpha: float) -> Floats:
    """`origins` has a column for each period, with how many it counts."""
    if tightest_at is not None:
        cost = -2 * math.log(alpha)
        return np.full(overlap.shape, tightest_at / (cost + math.log1p(cost)))
    early = early_origins(origins)
    mean = early.sum(axis=1) / np.count_nonzero(early, axis=1)
    tuned: Floats = overlap * np.maximum(4, 100 / np.sqrt(mean))
    return tuned


def early_origins(origins: Floats) -> Floats:
    """Each row's first few values that are not 0."""
    firsts = (origins == 0).argsort(axis=1, kind="stable")[:, :EARLY_PERIODS]
    return np.take_along_axis(origins, firsts, axis=1)
