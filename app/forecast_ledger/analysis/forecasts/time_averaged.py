"""The forecasters and the scorer of a time-averaged plan.

A track still has one forecast for each event: the model's first, which no news of the outcome
helped to choose. The scorer takes it to stand for the model's whole path at that event, so all that
adds up losses works as it does at an origin.
"""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import partial
from typing import NamedTuple

import numpy as np

from forecast_ledger.analysis.forecasts.at_origin import AtOrigin
from forecast_ledger.analysis.forecasts.forecasters import Forecasters
from forecast_ledger.analysis.forecasts.paths import (
    NONE,
    Instants,
    Path,
    events_of,
    lengths,
    path_of,
    summed,
)
from forecast_ledger.analysis.forecasts.scorer import Scorer
from forecast_ledger.analysis.forecasts.series import Track
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.analysis.sample.windows import Windows
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.scores import Score
from forecast_ledger.records.sent.benchmarks import ModelBenchmark
from forecast_ledger.scoring.arrays import Floats, Ints, Mask, Outcomes, run_starts

_NO_STEPS = Path(np.empty(0, np.complex128), np.empty(0, np.intp))


class Steps(NamedTuple):
    """A forecaster's forecasts through some whole windows, with the benchmark's in its gaps."""

    starts: Instants
    parts: list[tuple[Ints, Track]]
    """Some of the steps, and their forecasts. While the benchmark has none, nobody has any."""


class PathForecasters(Forecasters):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.windows, self._paths = Windows.of(scope.snapshot), dict[str, Path]()

    def path(self, name: str) -> Path:
        """A benchmark that the ledger computes has no steps. It keeps its opening forecast."""
        if name not in self._paths:
            benchmark = self._scope.plan.benchmark
            if name != BENCHMARK:
                self._paths[name] = self._path(name, self._versions)
            elif isinstance(benchmark, ModelBenchmark):
                self._paths[name] = self._path(benchmark.model, [])
        return self._paths.get(name, _NO_STEPS)

    def steps(self, name: str, events: Ints) -> Steps:
        """`events` are closed, distinct and ascending."""
        snapshot, own, benchmark = self._scope.snapshot, self.path(name), self.path(BENCHMARK)
        changes = [events + 0j, own.starts_in(events), benchmark.starts_in(events)]
        starts = np.unique(np.concatenate(changes))
        of_step, rows, parts = events_of(starts), own.at(starts), []
        if benchmark is _NO_STEPS:
            scored, fills = self.track(BENCHMARK).find(of_step)
            parts.append(
                (np.flatnonzero(scored & (rows == NONE)), fills.take(rows[scored] == NONE))
            )
        else:
            standing = benchmark.at(starts)
            scored, rows = standing != NONE, np.where(rows == NONE, standing, rows)
        sent = np.flatnonzero(scored & (rows != NONE))
        return Steps(starts, [*parts, (sent, Track.stored(snapshot, of_step[sent], rows[sent]))])

    def scorer(self) -> Scorer:
        return AveragingScorer(self._scope, self)

    def rows(self, model: str, origins: Mask) -> Ints:
        path, stops = self.path(model), self.windows.stopping * origins
        stood: Mask = (lengths(path.starts, stops) > 0) & (path.rows != NONE)
        return path.rows[stood]

    def coverage(self, name: str, origins: Mask) -> float | None:
        """The share of scored time that a forecaster covers. Each event's window counts as 1."""
        path, stops = self.path(name), self.windows.stopping * origins
        total = stops.sum()
        held = lengths(path.starts, stops).sum(where=path.rows != NONE)
        return min(float(held / total), 1) if total else None

    def median_age(self, model: str, origins: Mask) -> timedelta | None:
        return None

    def _path(self, model: str, model_versions: list[str]) -> Path:
        snapshot, max_age = self._scope.snapshot, self._scope.plan.max_age
        return path_of(
            snapshot, self.windows, model, max_age=max_age, model_versions=model_versions
        )

    def _at_origin(self, model: str, model_versions: list[str]) -> AtOrigin:
        path = self._path(model, model_versions)
        events, rows = events_of(path.starts[path.rows != NONE]), path.rows[path.rows != NONE]
        firsts = run_starts(events)
        return AtOrigin(events[firsts].astype(np.int32), rows[firsts], 0)


class AveragingScorer(Scorer):
    def __init__(self, scope: Scope, forecasters: PathForecasters) -> None:
        super().__init__(scope.snapshot.kind, scope.plan)
        self._ledger, self._forecasters = scope.snapshot.ledger, forecasters

    def losses(
        self, track: Track, outcomes: Outcomes, scores: Sequence[Score]
    ) -> tuple[dict[Score, Floats], Mask]:
        """Mean losses over each event's window, counting 0 once the outcome was known."""
        losses = {score: np.zeros(len(track)) for score in scores}
        clipped, stops = np.zeros(len(track), bool), self._forecasters.windows.stopping
        for name, places in self._owners(track):
            events, which = np.unique(track.events[places], return_inverse=True)
            steps = self._forecasters.steps(name, events)
            shares = lengths(steps.starts, stops)
            for some, standing in steps.parts:
                own, changed = super().losses(standing, outcomes, scores)
                add = partial(summed, events.searchsorted(standing.events), shares[some])
                for score in scores:
                    losses[score][places] += add(own[score], len(events))[which]
                clipped[places] |= add(changed, len(events))[which] > 0
        return losses, clipped

    def _owners(self, track: Track) -> Iterator[tuple[str, Ints]]:
        """Whose forecasts a track holds, with their places. Only the benchmark's are computed."""
        if track.rows is None:
            yield BENCHMARK, np.arange(len(track))
            return
        models = self._ledger.versions.model
        codes = models.codes.values.take(self._ledger.forecasts.version.values.take(track.rows))
        order = codes.argsort(kind="stable")
        for places in np.split(order, run_starts(codes[order]))[1:]:
            yield models.distinct[codes[places[0]]], places
