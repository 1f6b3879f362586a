"""Decides who is ranked, and on which origins."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property, reduce
from itertools import compress

import numpy as np

from forecast_ledger.analysis.forecasts.finder import Finder
from forecast_ledger.analysis.forecasts.forecasters import Forecasters
from forecast_ledger.analysis.forecasts.scorer import Scorer
from forecast_ledger.analysis.forecasts.time_averaged import PathForecasters
from forecast_ledger.analysis.sample.origins import Origins, OtherOutcomes
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.records.asked.queries import OriginState
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.sent.plans import Matching
from forecast_ledger.records.times import NEVER
from forecast_ledger.scoring.arrays import Ints, Mask

_DENSE = 1 / 8
"""For a track with at least this share of the events, a mask is smaller and quicker than a list."""


class Panel:
    """A scope's origins and forecasters, and the sample that its plan scores."""

    def __init__(
        self,
        scope: Scope,
        other_outcomes: OtherOutcomes | None = None,
        forecasters: Forecasters | None = None,
    ) -> None:
        self.scope = scope
        self.origins = Origins(scope, other_outcomes)
        timed = PathForecasters if scope.plan.time_averaged else Forecasters
        self.forecasters = forecasters or timed(scope)
        self.scorer = self.forecasters.scorer()
        self.benchmarks = [BENCHMARK] if scope.plan.has_benchmark else []
        """The benchmark's name, if the plan has one."""
        self.benchmark_model = None if scope.view.model_version else scope.plan.benchmark_model
        """The model whose track is the benchmark's too."""
        self.pairwise = scope.plan.matching == "pairwise"
        self.resolved_count = int(np.count_nonzero(self.origins.resolved))
        self._closed_count = int(np.count_nonzero(scope.snapshot.closed))
        self._missing: dict[str, int] = {}
        self._masks: dict[str, Mask] = {}
        self._spans: dict[str, tuple[int, int]] = {}
        ranked = set(filter(self._qualifies, self.forecasters.roster))
        # A pool lacks every origin that any member does, so it is enough that they are all ranked.
        # A plan that was locked before there was this rule keeps its ranks.
        pools = scope.plan.combinations if "unsettled" in scope.plan.model_fields_set else []
        pools = [pool for pool in pools if ranked.issuperset(pool.members)]
        self.ranked = sorted(ranked.union(pool.id for pool in pools if self.coverage(pool.id)))

    def under(self, other_outcomes: OtherOutcomes) -> "Panel":
        """The same forecasts, under another reading of what happened."""
        return Panel(self.scope, other_outcomes, self.forecasters)

    def unaveraged(self) -> "Panel":
        """A copy that scores each track's forecasts as they are, with no averaging over time."""
        panel = copy(self)
        panel.scorer = Scorer(self.scope.snapshot.kind, self.scope.plan)
        return panel

    def count(self, name: str, origins: Mask) -> int:
        """At how many of some closed origins a forecaster has a forecast of its own."""
        track = self.forecasters.track(name)
        if len(track) == self._closed_count:
            return int(np.count_nonzero(origins))
        if len(track) < _DENSE * len(origins):
            return int(np.count_nonzero(origins.take(track.events)))
        return int(np.count_nonzero(origins & self._covers(name)))

    def _covers(self, name: str) -> Mask:
        if (covers := self._masks.get(name)) is None:
            track = self.forecasters.track(name)
            covers = track.covers(len(self.origins.times))
            if len(track) >= _DENSE * len(covers):
                self._masks[name] = covers
        return covers

    def coverage(self, name: str) -> float | None:
        """The share of resolved origins forecast. With a version filter, only within `span`."""
        if isinstance(self.forecasters, PathForecasters):
            return self.forecasters.coverage(name, self.origins.resolved)
        resolved = self.resolved_count
        present = resolved - self.missing(name)
        if present and self.scope.view.model_version:
            (first, last), times = self.span(name), self.origins.times
            resolved = int(
                np.count_nonzero(self.origins.resolved & (times >= first) & (times <= last))
            )
        return present / resolved if resolved else None

    def span(self, name: str) -> tuple[int, int]:
        """The origins at which a forecaster entered and retired. A version retires at its last.

        A model's span reaches its last forecast too, or it could send only the easy ones of the
        coming events and then retire.
        """
        if name == BENCHMARK and self.benchmark_model:
            name = self.benchmark_model
        if name not in self._spans:
            times = self.origins.times.take(self.forecasters.track(name).events)
            retired_at = self._retired_at(name)
            if len(times) and self.scope.view.model_version:
                retired_at = int(times.max())
            elif retired_at != NEVER:
                retired_at = int(times.max(initial=retired_at))
            self._spans[name] = int(times.min(initial=NEVER)), retired_at
        return self._spans[name]

    def _retired_at(self, name: str) -> int:
        """A pool retires with the first of its members."""
        retired, pools = self.scope.snapshot.retired_at, self.scope.plan.combinations
        members = next((pool.members for pool in pools if pool.id == name), [name])
        return min(retired.get(member, NEVER) for member in members)

    def missing(self, name: str) -> int:
        if name not in self._missing:
            self._missing[name] = self.resolved_count - self.count(name, self.origins.resolved)
        return self._missing[name]

    def missing_at(self, events: Ints, names: Sequence[str]) -> list[list[str]]:
        """For each of some distinct origins that is resolved, which `names` have no forecast."""
        names = list(filter(self.missing, names))
        lacks = np.tile(self.origins.resolved[events], (len(names), 1))
        if lacks.any():
            for found in Finder(events).among(list(map(self.forecasters.track, names))):
                lacks[found.owners, found.places] = False
        return [list(compress(names, column)) for column in lacks.T.tolist()]

    def covered(self, name: str) -> Mask:
        """The resolved origins at which a forecaster has a forecast of its own."""
        return self.origins.resolved & self._covers(name)

    def on_board(self, *names: str) -> bool:
        return bool(self.ranked) and {BENCHMARK, *self.ranked}.issuperset(names)

    def sample(self, *names: str, board: bool) -> tuple[Mask, bool]:
        """The origins on which to show some forecasters, and whether they are the board's.

        They are the board's if `board` is true and all the forecasters are on it. Otherwise they
        are the resolved origins that all of them forecast. Under pairwise matching, the board's
        are also narrowed to those that all of them forecast.
        """
        on_board = board and self.on_board(*names)
        if on_board and not self.pairwise:
            return self.scored, True
        origins = self.scored if on_board else self.origins.resolved
        return reduce(np.logical_and, map(self.covered, names), origins), on_board

    def _qualifies(self, model: str) -> bool:
        coverage = self.coverage(model)
        return coverage is None or (coverage > 0 and coverage >= self.scope.plan.min_coverage)

    def matched(self, matching: Matching) -> Mask:
        """The origins that a matching rule scores. There are none if no model is ranked."""
        matched = self.origins.resolved & bool(self.ranked)
        if matching == "pairwise":
            forecast = np.zeros(len(matched), bool)
            for name in self.ranked:
                forecast[self.forecasters.track(name).events] = True
            return matched & forecast
        for name in [*self.benchmarks, *self.ranked] if matching == "intersection" else [BENCHMARK]:
            if self.missing(name) and matched.any():
                matched &= self.covered(name)
        return matched

    @property
    def other_matching(self) -> Matching:
        """The matching rule to check a lead under. With no benchmark it may be the plan's own."""
        fills = self.benchmarks and self.scope.plan.matching != "benchmark_fill"
        return "benchmark_fill" if fills else "intersection"

    @cached_property
    def scored(self) -> Mask:
        return self.matched(self.scope.plan.matching)

    @cached_property
    def states(self) -> dict[OriginState, Mask]:
        """Every origin is in exactly one of these."""
        unmatched = self.origins.resolved & ~self.scored
        return {**self.origins.states, "unmatched": unmatched, "scored": self.scored}
