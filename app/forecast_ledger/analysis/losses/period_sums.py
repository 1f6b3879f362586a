"""Sums forecasters' losses on a sample, in just the periods where they have forecasts of their own.

A period's sums depend only on its own events, which are always added in the same order.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from forecast_ledger.analysis.forecasts.finder import Finder, Found
from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.forecasts.series import Track
from forecast_ledger.analysis.sample.periods import Periods, calendar
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.scores import Score
from forecast_ledger.scoring.arrays import Floats, Ints, Mask, joined, laid_over, run_starts

_LOSSES_AT_ONCE = 50_000


class Cells(NamedTuple):
    """Sums with a cell for each forecaster and period, sorted by forecaster and then by period."""

    owners: Ints
    periods: Ints
    """Each cell's period, by its number in the scope's `calendar`."""
    table: Floats
    """A row for each score's weighted losses, then counts of the clipped and the infinite."""

    @classmethod
    def merged(cls, parts: Sequence["Cells"]) -> "Cells":
        cells = cls(*joined(parts))
        return cells.take((cells.owners << 32 | cells.periods).argsort(kind="stable"))

    def take(self, places: Ints) -> "Cells":
        return Cells(self.owners[places], self.periods[places], self.table.take(places, axis=1))


class PeriodSums:
    """`weights` is by event. Where a forecaster has a gap, it takes the benchmark's loss."""

    def __init__(
        self, panel: Panel, origins: Mask, scores: Sequence[Score], weights: Floats
    ) -> None:
        self._panel, periods = panel, Periods(panel.scope, origins)
        cuts = periods.firsts[run_starts(periods.firsts // _LOSSES_AT_ONCE)]
        self._parts = [
            _Part(panel, events, scores, weights) for events in np.split(periods.events, cuts[1:])
        ]

    def of(self, names: Sequence[str]) -> Cells:
        tracks = list(map(self._panel.forecasters.track, names))
        return Cells.merged([cells for part in self._parts for cells in part.of(tracks)])


class _Part:
    """The events of a few whole periods, sorted by period. Summing in parts saves memory."""

    def __init__(
        self, panel: Panel, events: Ints, scores: Sequence[Score], weights: Floats
    ) -> None:
        self._panel, self._scores = panel, scores
        self._finder, self._weights = Finder(events), weights.take(events)
        numbers = calendar(panel.scope).of_event.take(events)
        self._firsts = run_starts(numbers)
        self._numbers, self._sizes = (
            numbers[self._firsts],
            np.diff(self._firsts, append=len(events)),
        )
        self._period_of = np.repeat(np.arange(len(self._sizes)), self._sizes)

    def of(self, tracks: Sequence[Track]) -> Iterator[Cells]:
        lengths = np.fromiter(map(len, tracks), np.intp)
        work = np.minimum(lengths * self._sizes.max(initial=0), len(self._weights))
        cuts = run_starts(work.cumsum() // _LOSSES_AT_ONCE).tolist()
        for first, last in pairwise([*cuts, len(tracks)]):
            for found in self._finder.among(tracks[first:last]):
                yield self._sum(found._replace(owners=found.owners + first))

    def _sum(self, found: Found) -> Cells:
        rows, of_forecast = self._rows(found), self._period_of.take(found.places)
        runs = run_starts(found.owners, of_forecast)
        touched = of_forecast[runs]
        sizes = self._sizes[touched]
        firsts = sizes.cumsum() - sizes
        if (count := sizes.sum()) > len(found.places):
            # Fill each period with the benchmark's losses, then write the forecaster's over them.
            shifts = firsts - self._firsts[touched]
            own = found.places + np.repeat(shifts, np.diff(runs, append=len(found.places)))
            filled = self._benchmark.take(np.arange(count) - np.repeat(shifts, sizes), axis=1)
            rows = laid_over(filled, own, rows)
        table = np.add.reduceat(rows, firsts, axis=1)
        return Cells(found.owners[runs], self._numbers[touched], table)

    def _rows(self, found: Found) -> Floats:
        """The rows of `Cells.table`, with a column for each forecast."""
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
