"""One model's own forecasts: those that cost it most, and the versions that made them."""

from datetime import datetime
from typing import Any, NamedTuple

import numpy as np

from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.forecasts.series import Track
from forecast_ledger.analysis.listings import cells
from forecast_ledger.analysis.listings.recorded import Fetch, questions
from forecast_ledger.analysis.losses.by_origin import Sample
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.kinds.probability_kind import ProbabilityKind
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.times import from_micros
from forecast_ledger.scoring.arrays import Ints

COSTLIEST, VERSIONS = 10, 20


class Costly(NamedTuple):
    event: str
    question: str
    origin: datetime
    outcome: bool | float | str
    stated: Any
    """The probability that it gave to what happened. Of a quantity, its whole forecast."""
    benchmark_stated: Any
    cost: float
    """Its loss less the benchmark's, times the event's weight."""


class VersionUse(NamedTuple):
    model_version: str
    data_versions: int
    origins: int
    first: datetime
    last: datetime


class OwnForecasts:
    """A model's forecasts at the board's origins or, if unranked, those the benchmark has too."""

    def __init__(self, scope: Scope, model: str) -> None:
        self._scope, self._model, self._panel = scope, model, Panel(scope)
        panel = self._panel
        origins = panel.covered(model) & panel.sample(model, BENCHMARK, board=True)[0]
        self._sample = Sample(panel, origins, [scope.plan.primary_score])

    @np.errstate(invalid="ignore")
    def costliest(self, fetch: Fetch) -> list[Costly]:
        """The forecasts that lost most against the benchmark, worst first."""
        if not self._panel.benchmarks:
            return []
        snapshot, sample, score = self._scope.snapshot, self._sample, self._scope.plan.primary_score
        own, benchmark = sample.performance(self._model), sample.benchmark
        costs = (own.losses[score] - benchmark.losses[score]) * snapshot.weights[sample.events]
        losing = np.flatnonzero(costs > 0)
        worst = losing[np.argsort(-costs[losing], kind="stable")[:COSTLIEST]]
        events = sample.events[worst]
        outcomes = self._panel.origins.outcomes[events]
        return list(
            map(
                Costly,
                cells.lookup(snapshot.ledger.events.ids, events),
                questions(snapshot, fetch, events),
                map(from_micros, self._scope.origins[events].tolist()),
                cells.outcomes(snapshot, events, outcomes),
                _stated(snapshot, own.own.take(worst), outcomes),
                _stated(snapshot, benchmark.own.take(worst), outcomes),
                costs[worst].tolist(),
            )
        )

    def versions(self) -> tuple[list[VersionUse], int]:
        """The model versions used most lately, and how many there are. A pool has none."""
        track, ledger = self._sample.own(self._model), self._scope.snapshot.ledger
        if track.rows is None or not len(track):
            return [], 0
        versions = ledger.forecasts.version.values[track.rows]
        codes, times = ledger.versions.model_version.codes.values[versions], self._scope.origins
        times = times[track.events]
        latest = np.full(codes.max() + 1, times.min())
        np.maximum.at(latest, codes, times)
        used = np.unique(codes)
        uses = []
        for code in used[np.argsort(-latest[used], kind="stable")[:VERSIONS]].tolist():
            own = codes == code
            use = VersionUse(
                ledger.versions.model_version.distinct[code],
                len(np.unique(versions[own])),
                int(np.count_nonzero(own)),
                from_micros(int(times[own].min())),
                from_micros(int(latest[code])),
            )
            uses.append(use)
        return uses, len(used)


def _stated(snapshot: Snapshot, track: Track, outcomes: Ints) -> list[Any]:
    if not isinstance(snapshot.kind, ProbabilityKind):
        return cells.listed_values(snapshot, track, track.blocks())
    given = np.empty(len(track))
    for some, block in track.blocks():
        if block.ndim == 1:
            given[some] = np.where(outcomes[some] == 1, block, 1 - block)
        else:
            given[some] = block[np.arange(len(block)), outcomes[some]]
    return list(given.tolist())
