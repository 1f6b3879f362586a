"""Sums each pair's differences and ranges by cell, over one group of events.

Cells are those of `Differences`. All the pairs (a, b) that share their b are summed in one pass.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.losses.pair_differences import EventGroup, Filling, Pair, PairLosses
from forecast_ledger.records.scores import Score
from forecast_ledger.scoring.arrays import Floats, Ints, group_sums, run_starts
from forecast_ledger.scoring.inference.differences import SEALED


# Unclipped log loss may be infinite. Such sums come out as infinite or NaN, and are reported.
@np.errstate(invalid="ignore")
def add_pair_sums(
    sums: Floats,
    panel: Panel,
    score: Score,
    pairs: Sequence[Pair],
    *,
    group: EventGroup,
    filling: Filling,
) -> None:
    """Adds to `sums`, whose axes are the table of `Differences`, the pair and the cell.

    No pair may come twice.
    """
    pair_losses = PairLosses(panel, score, pairs, group, filling)
    adder = _Adder(sums, pair_losses, group.cells)
    for rows, firsts, second in _meetings(pairs, pair_losses.numbers):
        adder.add(rows, firsts, second)
    if (sealed := group.states == SEALED).any():
        reach = group.weights[sealed] * pair_losses.rule.widest(max(group.widths))
        reach = group_sums(group.cells[sealed], reach, sums.shape[-1])
        sums[1] -= reach
        sums[2] += reach


def _meetings(pairs: Sequence[Pair], numbers: dict[str, int]) -> Iterator[tuple[Ints, range, int]]:
    """Groups the pairs (a, b) that share b and whose a's are numbered consecutively.

    Yields each group's indices in `pairs`, the numbers of its a's, and the number of b.
    """
    rivals = defaultdict[str, dict[int, int]](dict)
    for place, (a, b) in enumerate(pairs):
        rivals[b][numbers[a]] = place
    for second, places in rivals.items():
        for _, run in groupby(enumerate(places), lambda met: met[1] - met[0]):
            firsts = [first for _, first in run]
            rows = np.array([places[first] for first in firsts])
            yield rows, range(firsts[0], firsts[-1] + 1), numbers[second]


class _Adder:
    """Adds pairs' losses to the sums, by runs: the columns of one forecaster in one cell."""

    def __init__(self, sums: Floats, pair_losses: PairLosses, cells: Ints) -> None:
        self._sums, self._pair_losses = sums, pair_losses
        self._cell_starts = run_starts(cells)
        self._cells = cells[self._cell_starts]
        self._runs = run_starts(pair_losses.owners, cells.take(pair_losses.places))
        self._run_bounds = self._runs.searchsorted(pair_losses.bounds).tolist()
        self._run_owners = pair_losses.owners[self._runs]
        self._run_cells = cells[pair_losses.places[self._runs]]

    def add(self, rows: Ints, firsts: range, second: int) -> None:
        sums, pair_losses, own = self._sums, self._pair_losses, self._pair_losses.columns(firsts)
        some = slice(self._run_bounds[firsts.start], self._run_bounds[firsts.stop])
        places, runs = pair_losses.places[own], self._runs[some] - own.start
        targets = rows[self._run_owners[some] - firsts.start] * sums.shape[-1]
        targets += self._run_cells[some]
        left_out = pair_losses.left_out(own, second)

        def add_runs(table: int, values: Floats) -> None:
            if left_out is not None:
                values[left_out] = 0
            sums[table].ravel()[targets] += np.add.reduceat(values, runs)

        losses, shares = pair_losses.spread(second)
        gaps = _gaps(pair_losses.losses[:, own], places, losses, len(firsts))
        add_runs(0, gaps[0])
        for table, ends in enumerate(pair_losses.rule.extremes(gaps[1:]), 1):
            add_runs(table, ends)

        # The other events count for every first alike, so they are summed only once.
        if pair_losses.varying.any():
            for table, row in enumerate(np.where(pair_losses.varying, shares, 0), 3):
                add_runs(table, row.take(places))
            shares = np.where(pair_losses.varying, 0, shares)
        totals = np.zeros((len(shares), sums.shape[-1]))
        totals[:, self._cells] = np.add.reduceat(shares, self._cell_starts, axis=1)
        sums[3:, rows] += totals[:, None]


def _gaps(firsts: Floats, places: Ints, second: Floats, count: int) -> Floats:
    """The losses that `count` forecasters have at some places, less another's at the same."""
    if len(places) == count * second.shape[1]:
        return (firsts.reshape(len(second), count, -1) - second[:, None]).reshape(firsts.shape)
    gaps = second.take(places, axis=1)
    return np.subtract(firsts, gaps, out=gaps)
