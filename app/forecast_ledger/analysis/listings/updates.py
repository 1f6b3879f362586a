"""One event's forecasts: which of each forecaster's counts, and how they moved before it."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import numpy as np

from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.listings import cells
from forecast_ledger.analysis.sample.periods import thinned
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.scoring.arrays import Ints, run_starts

Gap = Literal["late", "other_version", "withdrawn", "too_old"]
"""Why none of a model's forecasts stands at an origin."""

_POINTS = 1_000


class AtEvent(NamedTuple):
    value: Any
    """What stands at the origin, as the kind's field holds it. None if nothing, or if sealed."""
    row: int | None
    """The number of that forecast, or else of the last one sent. A pool has none."""
    gap: Gap | None = None


class EventForecasts:
    def __init__(self, panel: Panel, event: int) -> None:
        self._panel, self._scope, self._event = panel, panel.scope, event
        snapshot = self._snapshot = panel.scope.snapshot
        stored, models = snapshot.ledger.forecasts, snapshot.ledger.versions.model
        rows = np.flatnonzero(stored.event.values[: snapshot.forecast_count] == event)
        codes = models.codes.values[stored.version.values[rows]]
        order = np.lexsort((snapshot.issued_at(rows), codes))
        rows, codes = rows[order], codes[order]
        starts = run_starts(codes) if len(rows) else rows
        names = cells.lookup(models.distinct, codes[starts])
        self.sent: dict[str, Ints] = dict(zip(names, np.split(rows, starts[1:]), strict=False))
        """The numbers of each model's forecasts, in the order of issue."""

    def computed(self) -> Iterator[str]:
        """The pools, and the benchmark, that have a forecast here."""
        names = [*(pool.id for pool in self._scope.plan.combinations), BENCHMARK]
        return (name for name in names if self.of(name).value is not None)

    def of(self, name: str) -> AtEvent:
        """The track is the one that the board scores, so the view's filters apply."""
        snapshot, sent = self._snapshot, self.sent.get(name)
        found, track = self._panel.forecasters.track(name).find(np.array([self._event]))
        if found[0]:
            [value] = cells.listed_values(snapshot, track, track.blocks())
            return AtEvent(value, None if track.rows is None else int(track.rows[0]))
        if sent is None:
            return AtEvent(None, None)
        gap = self._gap(sent) if snapshot.closed[self._event] else None
        return AtEvent(None, int(sent[-1]), gap)

    def chances(self, model: str, label: str | None) -> list[tuple[float, float]]:
        """When, in seconds, a model gave an outcome each probability. Nothing while it is sealed.

        Odds and quotes give the probabilities that they imply, with any margin removed in
        proportion. A withdrawal gives NaN. A binary event has no label.
        """
        snapshot, stored = self._snapshot, self._snapshot.ledger.forecasts
        if snapshot.sealed[self._event]:
            return []
        places = rows = self.sent[model][thinned(len(self.sent[model]), _POINTS)]
        if label is not None:
            labels = snapshot.ledger.events.labels[self._event]
            places = stored.start.values[rows] + labels.index(label)
        stated = np.where(stored.withdrawn(rows), np.nan, stored.probabilities.values[places])
        return list(zip((snapshot.issued_at(rows) / 1e6).tolist(), stated.tolist(), strict=True))

    def _gap(self, sent: Ints) -> Gap:
        ledger, versions = self._snapshot.ledger, self._scope.view.model_version
        punctual = sent[self._snapshot.issued_at(sent) <= self._scope.deadlines[self._event]]
        if not len(punctual):
            return "late"
        if ledger.forecasts.withdrawn(punctual[-1:])[0]:
            return "withdrawn"
        used = cells.lookup(
            ledger.versions.all, np.unique(ledger.forecasts.version.values[punctual])
        )
        if versions and not any(version[1] in versions for version in used):
            return "other_version"
        return "too_old" if self._scope.plan.max_age is not None else "withdrawn"
