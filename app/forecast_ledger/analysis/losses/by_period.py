"""Each forecaster's losses on one sample, summed by period.

A cell is one forecaster's sums in one period. After a resolution only that period's cells are
summed again, and the result is exactly that of a fresh computation.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.losses.by_origin import Sample
from forecast_ledger.analysis.losses.period_sums import Cells, PeriodSums
from forecast_ledger.analysis.sample.periods import Periods, calendar
from forecast_ledger.ledger.tables import TableName
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.scores import Score
from forecast_ledger.scoring.arrays import Floats, Ints, Mask, laid_over

_MOST_REMEMBERED = 2_000_000
"""The most cells to cache. More would push everything else out of the study's cache."""


class ModelLosses(NamedTuple):
    sums: dict[Score, Floats]
    """The weighted losses in each of the sample's periods."""
    filled: int
    clipped: int
    infinite: int
    """How many of the forecaster's losses are infinite."""


class _Remembered(NamedTuple):
    resolutions: Ints
    cells: Cells


class PeriodLosses:
    """The sums by period of any forecaster's losses on one sample.

    With a `purpose`, the ranked models are summed together and cached under that name.
    """

    def __init__(
        self, panel: Panel, origins: Mask, scores: Sequence[Score], purpose: str | None = None
    ) -> None:
        self._panel, self._scores, self._calendar = panel, scores, calendar(panel.scope)
        self.origins, self.count = origins, int(np.count_nonzero(origins))
        weights = panel.scope.snapshot.weights * origins
        self.unit = float(weights.max(initial=0)) or 1.0
        self.event_weights: Floats = weights / self.unit
        """Relative to the largest, so that neither tiny nor huge weights lose digits."""
        self.periods = Periods(panel.scope, self.event_weights > 0)
        self.weights: Floats = self.periods.sum(self.event_weights)
        self._all_resolved = np.array_equal(origins, panel.origins.resolved)
        self._total = float(self.weights.sum())
        self._purpose = (
            purpose if purpose and self._size(panel.ranked) <= _MOST_REMEMBERED else None
        )
        self._places = {name: place for place, name in enumerate(panel.ranked) if self._purpose}

    def mean(self, summed: ModelLosses, score: Score) -> float | None:
        return float(summed.sums[score].sum()) / self._total if len(self.periods) else None

    def of(self, name: str) -> ModelLosses:
        filled = self._filled(name)
        table = self._benchmark if name == BENCHMARK else self._table(*self._own(name), filled > 0)
        clipped, infinite = table[-2:].sum(axis=1).tolist()
        if len(self.periods) < table.shape[1]:
            table = table[:-2].take(self.periods.numbers, axis=1)
        return ModelLosses(
            dict(zip(self._scores, table, strict=False)), filled, int(clipped), int(infinite)
        )

    @cached_property
    def sample(self) -> Sample:
        return Sample(self._panel, self.origins, self._scores)

    def _filled(self, name: str) -> int:
        if self._all_resolved:
            return self._panel.missing(name)
        return self.count - self._panel.count(name, self.origins)

    def _table(self, periods: Ints, own: Floats, fills: bool) -> Floats:
        """A forecaster's cells, spread over a column for each period of the calendar."""
        rest = self._benchmark if fills else np.zeros((len(own), len(self._calendar.starts)))
        return laid_over(rest, periods, own)

    @cached_property
    def _benchmark(self) -> Floats:
        cells = self._cells([BENCHMARK])
        return self._table(cells.periods, cells.table, fills=False)

    def _own(self, name: str) -> tuple[Ints, Floats]:
        if name not in self._places:
            return self._whole.of([name])[1:]
        (cells, bounds), place = self._ranked, self._places[name]
        own = slice(bounds[place], bounds[place + 1])
        return cells.periods[own], cells.table[:, own]

    @cached_property
    def _ranked(self) -> tuple[Cells, list[int]]:
        """The ranked models' cells, and the index at which each model's begin."""
        cells = self._cells(self._panel.ranked)
        return cells, cells.owners.searchsorted(np.arange(len(self._places) + 1)).tolist()

    @cached_property
    def _whole(self) -> PeriodSums:
        return PeriodSums(self._panel, self.origins, self._scores, self.event_weights)

    def _cells(self, names: Sequence[str]) -> Cells:
        if self._purpose is None:
            return self._whole.of(names)
        scope = self._panel.scope
        resolutions = np.where(self.origins, self._panel.origins.resolutions, np.int32(-1))
        # Cells are added as events close, so the cache is told of a size with room to grow.
        room = 1 << self._size(names).bit_length()
        latest: list[_Remembered] = scope.snapshot.remembered(
            ("period sums", self._purpose, scope.name, BENCHMARK in names),
            list,
            reads=self._reads(names),
            given=(tuple(names), self.unit, room),
            size=lambda _: 8 * (len(self._scores) + 4) * room + resolutions.nbytes,
        )
        cells = self._mended(latest[0], resolutions, names) if latest else self._whole.of(names)
        latest[:] = [_Remembered(resolutions, cells)]
        return cells

    def _mended(self, before: _Remembered, resolutions: Ints, names: Sequence[str]) -> Cells:
        """An earlier sample's cells, with the periods in which this one differs summed again."""
        changed = np.zeros(len(self._calendar.starts), bool)
        changed[self._calendar.of_event[resolutions != before.resolutions]] = True
        if not changed.any():
            return before.cells
        origins = self.origins & changed.take(self._calendar.of_event)
        again = PeriodSums(self._panel, origins, self._scores, self.event_weights).of(names)
        stale = changed.take(before.cells.periods)
        kept = before.cells.take(np.flatnonzero(~stale)) if stale.any() else before.cells
        return Cells.merged([kept, again])

    def _size(self, names: Sequence[str]) -> int:
        """The most cells that some forecasters can have."""
        track, periods = self._panel.forecasters.track, len(self._calendar.starts)
        return sum(min(len(track(name)), periods) for name in names)

    def _reads(self, names: Sequence[str]) -> list[TableName]:
        fills = BENCHMARK in names or any(map(self._filled, names))
        return ["events", *self._panel.forecasters.reads(benchmark=fills)]


def board_losses(panel: Panel) -> PeriodLosses:
    """The sums on all the scored origins. They are the board's, unless matching is pairwise."""
    return PeriodLosses(panel, panel.scored, panel.scorer.scores, "board")
