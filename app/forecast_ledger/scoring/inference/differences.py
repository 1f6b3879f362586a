"""What every test of two forecasters starts from: their differences in loss, summed in cells."""

from typing import NamedTuple

import numpy as np

from forecast_ledger.scoring.arrays import Floats, Ints, Mask, run_sums

SETTLED, OVERDUE, FORFEITED, WAITING, SEALED = range(5)
"""Where an origin stands. The first three are counted, and the second and third are unsettled.

An overdue origin may yet get its outcome. A forfeited one was voided after its origin, or was known
early. A waiting one is not yet due, or its period is not over. A sealed one has not even closed.
"""


class Differences(NamedTuple):
    """Weighted sums, with a row for each pair (a, b) and a column for each cell.

    A cell is the origins that have the same period, window and state.
    """

    differences: Floats
    """The loss of a less that of b. An origin with no outcome adds 0."""
    lows: Floats
    highs: Floats
    """The least and the most that the difference could have been."""
    weights: Floats
    losses: Floats
    """The loss of b."""
    origins: Floats
    """How many there are."""
    periods: Ints
    """For each cell. They ascend from 0, and none is passed over."""
    windows: Ints
    """For each cell, 1 plus the number of later periods that open before it is due."""
    states: Ints

    @property
    def counted(self) -> Mask:
        return self.states < WAITING

    @property
    def unsettled(self) -> Mask:
        return (self.states > SETTLED) & self.counted

    def by_period(self, values: Floats, cells: Mask | None = None) -> Floats:
        """One of the tables, summed over some cells or all, with a column for each period."""
        count = int(self.periods.max(initial=-1)) + 1
        if cells is None or cells.all():
            return values if count == len(self.periods) else run_sums(self.periods, values, count)
        return run_sums(self.periods[cells], values[..., cells], count)


def into_cells(periods: Ints, windows: Ints, states: Ints) -> tuple[Ints, Ints, Ints]:
    """The order that sorts some origins by cell, the cell of each then, and each cell's first."""
    keys = (periods.astype(np.int64) << 32 | windows) << 3 | states
    order = keys.argsort(kind="stable")
    starts = np.diff(keys.take(order), prepend=-1) != 0
    return order, starts.cumsum() - 1, order[starts]
