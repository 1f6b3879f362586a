"""Sums each pair's differences and ranges by period, over some events that are all as wide.

The first forecasters of the pairs lie end to end, and each second one meets them all at once.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from forecast_ledger.analysis.lineup import SEALED, Lineup, Pair, Stretch
from forecast_ledger.analysis.panel import Panel
from forecast_ledger.records.plans import Score
from forecast_ledger.scoring.arrays import Floats, Ints, group_sums, run_starts


# Unclipped log loss may be infinite. Such sums come out as infinite or NaN, and are reported.
@np.errstate(invalid="ignore")
def add_pair_sums(
    sums: Floats, panel: Panel, score: Score, pairs: Sequence[Pair], stretch: Stretch
) -> None:
    """`sums` is by field of `Steps`, pair and period. The pairs are distinct."""
    lineup = Lineup(panel, score, pairs, stretch)
    adder = _Adder(sums, lineup, stretch.periods)
    for rows, firsts, second in _meetings(pairs, lineup.numbers):
        adder.add(rows, firsts, second)
    if (sealed := stretch.codes == SEALED).any():
        reach = lineup.weights[sealed] * panel.scorer.widest(score, stretch.width)
        reach = group_sums(stretch.periods[sealed], reach, sums.shape[-1])
        sums[1] -= reach
        sums[2] += reach


def _meetings(pairs: Sequence[Pair], numbers: dict[str, int]) -> Iterator[tuple[Ints, range, int]]:
    """The places of some pairs whose firsts are neighbours, those firsts, and their one second."""
    rivals = defaultdict[str, dict[int, int]](dict)
    for place, (a, b) in enumerate(pairs):
        rivals[b][numbers[a]] = place
    for second, places in rivals.items():
        for _, run in groupby(enumerate(places), lambda met: met[1] - met[0]):
            firsts = [first for _, first in run]
            rows = np.array([places[first] for first in firsts])
            yield rows, range(firsts[0], firsts[-1] + 1), numbers[second]


class _Adder:
    """A run is the columns of the line-up that one forecaster has in one period."""

    def __init__(self, sums: Floats, lineup: Lineup, periods: Ints) -> None:
        self._sums, self._lineup = sums, lineup
        self._period_starts = run_starts(periods)
        self._periods = periods[self._period_starts]
        self._runs = run_starts(lineup.owners, periods.take(lineup.places))
        self._run_bounds = self._runs.searchsorted(lineup.bounds).tolist()
        self._run_owners = lineup.owners[self._runs]
        self._run_periods = periods[lineup.places[self._runs]]

    def add(self, rows: Ints, firsts: range, second: int) -> None:
        sums, lineup, own = self._sums, self._lineup, self._lineup.columns(firsts)
        some = slice(self._run_bounds[firsts.start], self._run_bounds[firsts.stop])
        places, runs = lineup.places[own], self._runs[some] - own.start
        cells = rows[self._run_owners[some] - firsts.start] * sums.shape[-1]
        cells += self._run_periods[some]

        def add_runs(field: int, values: Floats) -> None:
            sums[field].ravel()[cells] += np.add.reduceat(values, runs)

        losses, shares = lineup.spread(second)
        gaps = _gaps(lineup.losses[:, own], places, losses, len(firsts))
        if lineup.absent[second].any():
            np.copyto(gaps, 0, where=lineup.absent[second].take(places))
        add_runs(0, gaps[0])
        add_runs(1, gaps[1:].min(axis=0))
        add_runs(2, gaps[1:].max(axis=0))

        # An event that some first lacks counts only for those that have it. The rest count for all.
        if lineup.lacking.any():
            for field, row in enumerate(np.where(lineup.lacking, shares, 0), 3):
                add_runs(field, row.take(places))
            shares = np.where(lineup.lacking, 0, shares)
        totals = np.zeros((len(shares), sums.shape[-1]))
        totals[:, self._periods] = np.add.reduceat(shares, self._period_starts, axis=1)
        sums[3 : 3 + len(shares), rows] += totals[:, None]


def _gaps(firsts: Floats, places: Ints, second: Floats, count: int) -> Floats:
    """The losses that `count` forecasters have at some places, less another's at the same."""
    if len(places) == count * second.shape[1]:
        return (firsts.reshape(len(second), count, -1) - second[:, None]).reshape(firsts.shape)
    gaps = second.take(places, axis=1)
    return np.subtract(firsts, gaps, out=gaps)
