"""The range-adaptive confidence sequence: intervals that provably hold at all times at once.

They are for the sum, over the periods so far, of each period's expected difference in loss.

The construction is our own. It bets on the difference at each of a grid of stakes. Each bet's
wealth is a supermartingale, so is their mixture, and Ville's inequality bounds the chance that it
ever grows large. `docs/reference/methods.md` has the argument.
"""

import math
from dataclasses import dataclass

import numpy as np

from forecast_ledger.scoring.arrays import Floats, Mask, group_sums, run_starts, run_sums
from forecast_ledger.scoring.inference.mean_tests import SMALLEST_P

STAKES: Floats = np.ldexp(np.ones(25), np.arange(-20, 5))
"""The small ones keep the power when later periods are far heavier than the first."""
_LOG_PRIOR = np.log(np.where(STAKES >= 2.0**-6, 8, 1) / 102)
_MOST_AT_RISK = 0.8
_FACTORS = 400
"""So many factors within `_MOST_AT_RISK` of 1 can neither overflow nor underflow."""
_NEWTON_STEPS, _NEWTON_TOLERANCE = 20, 1e-9
_NEGLIGIBLE = -100.0
"""An exponent below this adds nothing to a sum of 1 or more, and underflowing is slow."""


def gains(differences: Floats, lows: Floats, highs: Floats) -> Floats:
    """The log wealth that resolved periods bring to bets on a positive difference.

    `lows` and `highs` bound each difference, and were known when its period opened. The result
    has a new first axis, for the stakes. For the opposite bet send (-differences, -highs, -lows).
    """
    return np.stack([_gains_at(stake, differences, lows, highs) for stake in STAKES])


def _gains_at(stake: float, differences: Floats, lows: Floats, highs: Floats) -> Floats:
    bets = stake * differences
    if -stake * lows.min(initial=0) <= _MOST_AT_RISK:
        return np.log1p(bets)
    # A bet that could lose nearly everything gives way to Hoeffding's bound.
    result: Floats = bets - np.square(stake * (highs - lows)) / 8
    return np.log1p(bets, out=result, where=-stake * lows <= _MOST_AT_RISK)


def total_gains(differences: Floats, lows: Floats, highs: Floats) -> Floats:
    """The `gains` of a table's rows, each summed. By stake, direction (for, then against) and row.

    Logarithms would take most of the time. So periods that could only have been 0 are passed over,
    and modest bets are multiplied together, to take one logarithm for many.
    """
    count, reach = len(differences), np.maximum(highs, -lows)
    staked = np.flatnonzero(reach > 0)
    rows = staked // reach.shape[1]
    periods = staked - rows * reach.shape[1]
    differences, lows, highs, reach = (a.take(staked) for a in (differences, lows, highs, reach))
    runs, farthest = run_starts(rows, periods // _FACTORS), reach.max(initial=0)
    sides = [(differences, lows, highs), (-differences, -highs, -lows)]
    products, totals = np.empty((len(STAKES), 2, len(runs))), np.zeros((len(STAKES), 2, count))
    for stake, product, total in zip(STAKES, products, totals, strict=True):
        bets = stake * differences
        if stake * farthest > _MOST_AT_RISK:
            bold = np.flatnonzero(stake * reach > _MOST_AT_RISK)
            bets[bold] = 0
            for own, side in zip(total, sides, strict=True):
                gained = _gains_at(stake, *(part.take(bold) for part in side))
                own += group_sums(rows.take(bold), gained, count)
        np.multiply.reduceat(1 + bets, runs, out=product[0])
        np.multiply.reduceat(1 - bets, runs, out=product[1])
    return totals + run_sums(rows[runs], np.log(products), count)


def worst_gains(least: Floats, lows: Floats, highs: Floats, owed: Floats, sealed: Mask) -> Floats:
    """The least that periods can be worth whose differences are only known to be at least `least`.

    `owed` is the most that can be expected of their origins that the sum does not cover yet. The
    true range of a sealed period is somewhere inside the one given, so it may be on either side of
    the switch to Hoeffding's bound.
    """
    stakes = STAKES.reshape(-1, *[1] * lows.ndim)
    worst = gains(least, lows, highs)
    np.minimum(
        worst,
        math.log(1 - _MOST_AT_RISK),
        out=worst,
        where=sealed & (-stakes * lows > _MOST_AT_RISK),
    )
    result: Floats = worst - stakes * owed
    return result


@dataclass(frozen=True)
class Mixture:
    """Turns summed gains, with the stakes along the first axis, into evidence."""

    overlap: int
    registered: bool
    """If the overlap was not fixed in advance, the choice is paid for."""

    def log_e(self, wealth: Floats) -> Floats:
        """The logarithm of the e-value for the expected sum being positive."""
        exponents = self._exponents(wealth)
        peak = exponents.max(axis=0)
        log_e: Floats = peak + np.log(np.exp(np.maximum(exponents - peak, _NEGLIGIBLE)).sum(axis=0))
        return log_e

    def lower_bound(self, wealth: Floats, alpha: Floats | float) -> Floats:
        """The lower end of the two-sided sequence for the expected sum."""
        exponents = self._exponents(wealth) - np.log(2 / alpha)
        slopes = STAKES.reshape(-1, *[1] * (wealth.ndim - 1)) / self.overlap
        bound: Floats = (exponents / slopes).max(axis=0)
        # The log e-value is convex and falls, so each of Newton's steps is itself a valid bound.
        moving = np.ones(bound.shape, bool)
        for _ in range(_NEWTON_STEPS):
            parts = np.exp(np.clip(exponents - slopes * bound, _NEGLIGIBLE, 0))
            total = parts.sum(axis=0)
            excess = np.log(total) * moving
            bound = bound + excess * total / (parts * slopes).sum(axis=0)
            # A step squares the error, so after one this small nothing is left but rounding.
            if not (moving := excess > _NEWTON_TOLERANCE).any():
                break
        return bound

    def growth_needed(self, wealth: Floats, besides: Floats, alpha: Floats | float) -> Floats:
        """Roughly how many times `wealth` must grow for a verdict, if that `besides` stays."""
        short, rates = np.log(2 / alpha) - self._exponents(besides), wealth / self.overlap
        # The best bet alone would do at this growth. Newton's steps then let the others help.
        growth: Floats = np.where(rates > 0, short / rates, np.inf).min(axis=0)
        for _ in range(3):
            parts = np.exp(np.clip(rates * growth - short, _NEGLIGIBLE, 0))
            total = parts.sum(axis=0)
            growth -= np.nan_to_num(np.log(total) * total / (parts * rates).sum(axis=0))
        return growth

    def _exponents(self, wealth: Floats) -> Floats:
        price = 0 if self.registered else math.log(self.overlap * (self.overlap + 1))
        prior = _LOG_PRIOR.reshape(-1, *[1] * (wealth.ndim - 1))
        exponents: Floats = wealth / self.overlap + (prior - price)
        return exponents


def anytime_p(log_e: Floats) -> Floats:
    """The two-sided p-value of the larger of two one-sided e-values."""
    return np.maximum(np.exp(np.minimum(math.log(2) - log_e, 0)), SMALLEST_P)
