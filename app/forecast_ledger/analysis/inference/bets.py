"""The range-adaptive sequence's input for each period, with unknown outcomes at their worst."""

from types import EllipsisType
from typing import NamedTuple, Self

import numpy as np

from forecast_ledger.analysis.inference.design import Design
from forecast_ledger.scoring.arrays import Floats, Mask, run_sums
from forecast_ledger.scoring.inference import sequences
from forecast_ledger.scoring.inference.differences import SEALED, SETTLED, Differences

_LARGEST_STEP = 1e100


class Bets(NamedTuple):
    """A row for each pair and a column for each period, in units of the pair's reference weight."""

    least: Floats
    most: Floats
    """What the difference can still be. They are equal once it is known."""
    lows: Floats
    highs: Floats
    """What it could be when the period opened."""
    waiting_lows: Floats
    waiting_highs: Floats
    """The range of the origins that are not counted yet."""
    sealed: Mask
    unbounded: Mask
    """Periods that nothing can be staked on. They are given as 0."""
    units: Floats

    @classmethod
    def of(cls, cells: Differences, units: Floats, design: Design) -> Self:
        """A pair whose unit is still 0 takes the weight of its first period. A quantity's losses
        may be of any size, so there it takes the first range that is neither empty nor endless.

        An origin that stays open for longer than the design's overlap is never taken as known, so
        that one long event costs only its own range.
        """
        sizes = cells.by_period(cells.highs - cells.lows if design.any_size else cells.weights)
        usable = (sizes > 0) & (sizes < np.inf)
        first = sizes.sum(axis=1, where=usable & (usable.cumsum(axis=1) == 1))
        units = np.where(units > 0, units, first)
        known, ends = (cells.states == SETTLED) & (cells.windows <= design.overlap), cells[1:3]
        sums = np.stack(
            [
                *(cells.by_period(np.where(known, cells.differences, end)) for end in ends),
                *(cells.by_period(end) for end in ends),
                *(cells.by_period(end, ~cells.counted) for end in ends),
            ]
        )
        sums /= np.where(units > 0, units, 1)[:, None]
        unbounded = ~(np.maximum(sums[3], -sums[2]) < _LARGEST_STEP)
        sums[:, unbounded] = 0
        sealed = cells.by_period(cells.weights, cells.states == SEALED) > 0
        return cls._make([*sums, sealed, unbounded, units])

    def gains(self, some: Mask | EllipsisType = ...) -> Floats:
        """By stake, direction (on b and then on a), and then as the periods are."""
        least, most, lows, highs, waiting_lows, waiting_highs = (part[some] for part in self[:6])
        return sequences.worst_gains(
            np.stack([least, -most]),
            np.stack([lows, -highs]),
            np.stack([highs, -lows]),
            np.stack([waiting_highs, -waiting_lows]),
            self.sealed[some],
        )

    def wealth(self) -> Floats:
        """The sums of `gains`, in far less time: over the periods that are whole, and the rest."""
        waiting = (self.waiting_lows != 0) | (self.waiting_highs != 0)
        known = (self.least == self.most) & ~waiting
        whole = sequences.total_gains(self.least, self.lows * known, self.highs * known)
        wealth = np.stack([whole, np.zeros_like(whole)])
        for part, some in zip(wealth, [~known & ~waiting, waiting], strict=True):
            if some.any():
                part += run_sums(some.nonzero()[0], self.gains(some), len(some))
        return wealth

    def unopened(self) -> Self:
        """The same periods while none of their outcomes is in."""
        lows, highs = self.lows, self.highs
        return self._replace(least=lows, most=highs, waiting_lows=lows, waiting_highs=highs)
