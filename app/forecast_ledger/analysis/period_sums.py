"""Sums forecasters' losses on a sample, in just the periods where they have forecasts of their own.

A period's sums depend only on its own events, which are always added in the same order.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from forecast_ledger.analysis.finder import Finder, Found
from forecast_ledger.analysis.panel import Panel
from forecast_ledger.analysis.periods import Periods
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.plans import Score
from forecast_ledger.scoring.arrays import Floats, Ints, Mask, joined, laid_over, run_starts

_LOSSES_AT_ONCE = 50_000


class Cells(NamedTuple):
    """One for each forecaster and period, in the order of the forecasters."""

    owners: Ints
    periods: Ints
    """Numbers in the calendar."""
    table: Floats
    """A row for each score's weighted losses, then counts of the clipped and the infinite."""

    def take(self, places: Ints) -> "Cells":
        return Cells(self.owners[places], self.periods[places], self.table.take(places, axis=1))


class PeriodSums:
    """`weights` is by event. Where a forecaster has a gap, it takes the benchmark's loss."""

    def __init__(
        self, panel: Panel, origins: Mask, scores: Sequence[Score], weights: Floats
    ) -> None:
        self._panel, self._scores = panel, scores
        self._periods = periods = Periods(panel.scope, origins)
        self._finder, self._weights = Finder(periods.events), weights.take(periods.events)
        self._period_of = np.repeat(np.arange(len(periods)), periods.sizes)

    def of(self, names: Sequence[str]) -> Cells:
        return Cells(*joined(list(self._batches(names))))

    def _batches(self, names: Sequence[str]) -> Iterator[Cells]:
        tracks, periods = list(map(self._panel.forecasters.track, names)), self._periods
        lengths = np.fromiter(map(len, tracks), np.intp)
        work = np.minimum(lengths * periods.sizes.max(initial=0), len(periods.events))
        cuts = run_starts(work.cumsum() // _LOSSES_AT_ONCE).tolist()
        for first, last in pairwise([*cuts, len(tracks)]):
            for found in self._finder.among(tracks[first:last]):
                cells = self._sum(found)
                yield cells._replace(owners=cells.owners + first)

    def _sum(self, found: Found) -> Cells:
        periods, rows = self._periods, self._rows(found)
        of_forecast = self._period_of.take(found.places)
        runs = run_starts(found.owners, of_forecast)
        touched = of_forecast[runs]
        sizes = periods.sizes[touched]
        firsts = sizes.cumsum() - sizes
        if (count := sizes.sum()) > len(found.places):
            # Lay out the whole of each period: the benchmark's losses, and its own over them.
            shifts = firsts - periods.firsts[touched]
            own = found.places + np.repeat(shifts, np.diff(runs, append=len(found.places)))
            filled = self._benchmark.take(np.arange(count) - np.repeat(shifts, sizes), axis=1)
            rows = laid_over(filled, own, rows)
        table = np.add.reduceat(rows, firsts, axis=1)
        return Cells(found.owners[runs], periods.numbers[touched], table)

    def _rows(self, found: Found) -> Floats:
        """Those of `Cells.table`, with a column for each forecast."""
        panel, weights = self._panel, self._weights.take(found.places)
        losses, clipped = panel.scorer.losses(found.track, panel.origins.outcomes, self._scores)
        rows = np.empty((len(losses) + 2, len(weights)))
        rows[-2], rows[-1] = clipped, 0
        for row, own in zip(rows, losses.values(), strict=False):
            if (infinite := np.isinf(own)).any():
                rows[-1], own[weights == 0] = infinite, 0
            np.multiply(own, weights, out=row)
        return rows

    @cached_property
    def _benchmark(self) -> Floats:
        [found] = self._finder.among([self._panel.forecasters.track(BENCHMARK)])
        nothing = np.zeros((len(self._scores) + 2, len(self._weights)))
        return laid_over(nothing, found.places, self._rows(found))
