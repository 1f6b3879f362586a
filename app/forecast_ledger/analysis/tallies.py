"""Each forecaster's losses on one sample, summed by period.

A period's sums depend only on its own events, and are always added in the same order. So after a
resolution it is enough to sum that period again, and the bits are those of a fresh computation.
"""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from forecast_ledger.analysis.panel import Panel, Sample
from forecast_ledger.analysis.periods import Periods, calendar
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.plans import BaseRateBenchmark, Score
from forecast_ledger.scoring.arrays import Floats, Ints, Mask

_MOST_REMEMBERED = 2_000_000
"""Forecasters times periods. More would only push everything else out of the memo."""


class Tally(NamedTuple):
    sums: dict[Score, Floats]
    """The weighted losses in each of the sample's periods."""
    filled: int
    clipped: int
    infinite: int
    """How many of its log losses are."""


class _Remembered(NamedTuple):
    outcomes: Ints
    table: Floats
    """A row for each score, then for the clipped and the infinite. A column for each period."""


class Tallies:
    """`purpose` names what is remembered. With None, nothing is."""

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
        self._total = float(self.weights.sum())
        cells = len(panel.ranked) * len(self._calendar.starts)
        self._purpose = purpose if cells <= _MOST_REMEMBERED else None
        self._tallies: dict[str, Tally] = {}
        self._changes: dict[int, tuple[Ints, Ints, Sample]] = {}

    def mean(self, tally: Tally, score: Score) -> float | None:
        return float(tally.sums[score].sum()) / self._total if len(self.periods) else None

    def of(self, name: str) -> Tally:
        if name in self._tallies:
            return self._tallies[name]
        filled = self.count - self._panel.count(name, self.origins)
        table = self._table(name, fills=filled > 0)
        sums = dict(zip(self._scores, table[:-2].take(self.periods.numbers, axis=1), strict=True))
        tally = Tally(sums, filled, *map(int, table[-2:].sum(axis=1)))
        if self._purpose:
            self._tallies[name] = tally
        return tally

    @cached_property
    def sample(self) -> Sample:
        return Sample(self._panel, self.origins, self._scores)

    @cached_property
    def _outcomes(self) -> Ints:
        return np.where(self.origins, self._panel.origins.outcomes, -1).astype(np.int16)

    def _table(self, name: str, *, fills: bool) -> Floats:
        if self._purpose is None:
            return self._sum(name, self.sample)
        scope = self._panel.scope
        size = 8 * (len(self._scores) + 2) * len(self._calendar.starts)
        latest: list[_Remembered] = scope.snapshot.ledger.memo.get(
            ("tally", self._purpose, scope.name, name),
            (scope.snapshot.event_count, self.unit, self._revision(name, fills=fills)),
            list,
            size=lambda _: size + self._outcomes.nbytes // (len(self._panel.ranked) + 1),
        )
        if latest:
            [before] = latest
            periods, sample = self._changed_since(before.outcomes)
            table = before.table.copy()
            table[:, periods] = self._sum(name, sample)[:, periods]
        else:
            table = self._sum(name, self.sample)
        latest[:] = [_Remembered(self._outcomes, table)]
        return table

    def _revision(self, name: str, *, fills: bool) -> Hashable:
        """What else must be unchanged. In a live study, a closed event's forecasts always are."""
        scope = self._panel.scope
        if scope.snapshot.study.live:
            return None
        learns = isinstance(scope.plan.benchmark, BaseRateBenchmark) and (
            fills or name == BENCHMARK
        )
        return scope.snapshot.forecast_count, scope.snapshot.resolution_count if learns else None

    def _changed_since(self, outcomes: Ints) -> tuple[Ints, Sample]:
        """The periods that differ from an earlier sample's, and this sample's origins in them."""
        if id(outcomes) not in self._changes:
            changed = np.zeros(len(self._calendar.starts), bool)
            changed[self._calendar.of_event[outcomes != self._outcomes]] = True
            origins = self.origins & changed.take(self._calendar.of_event)
            sample = Sample(self._panel, origins, self._scores)
            # Holding the array keeps its id from being given to another.
            self._changes[id(outcomes)] = outcomes, np.flatnonzero(changed), sample
        return self._changes[id(outcomes)][1:]

    def _sum(self, name: str, sample: Sample) -> Floats:
        performance, count = sample.performance(name), len(self._calendar.starts)
        periods = self._calendar.of_event.take(sample.events)
        weights = self.event_weights.take(sample.events)
        table = np.zeros((len(self._scores) + 2, count))
        for row, score in zip(table, self._scores, strict=False):
            losses = performance.losses[score]
            if (infinite := np.isinf(losses)).any():
                table[-1] = np.bincount(periods[infinite], minlength=count)
                losses = np.where(weights > 0, losses, 0)
            row[:] = np.bincount(periods, losses * weights, count)
        table[-2] = np.bincount(periods[performance.clipped], minlength=count)
        return table
