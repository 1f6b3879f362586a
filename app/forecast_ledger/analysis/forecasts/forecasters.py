"""The track of every model, pool and benchmark in a scope."""

from datetime import timedelta
from functools import reduce

import numpy as np

from forecast_ledger.analysis.forecasts import benchmarks
from forecast_ledger.analysis.forecasts.at_origin import AtOrigin, forecasts_at_origin
from forecast_ledger.analysis.forecasts.margins import shin_track
from forecast_ledger.analysis.forecasts.past_outcomes import learned_track
from forecast_ledger.analysis.forecasts.scorer import Scorer
from forecast_ledger.analysis.forecasts.series import Shape, Track
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.kinds.quantity_kind import QuantityKind
from forecast_ledger.ledger.tables import TableName
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.records.sent.benchmarks import (
    BaseRateBenchmark,
    ConstantBenchmark,
    ModelBenchmark,
    NoBenchmark,
    PersistenceBenchmark,
)
from forecast_ledger.records.sent.plans import Combination
from forecast_ledger.scoring.arrays import Ints, Mask, alike

_UNIFORM = "@uniform"
_LEARNING = (BaseRateBenchmark, PersistenceBenchmark)
_NUMBERS_POOLED = 2**20


class Forecasters:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._pools = {pool.id: pool for pool in scope.plan.combinations}
        self._tracks: dict[str, Track] = {}
        self._at_origins: dict[tuple[str, ...], AtOrigin] = {}
        self._versions = sorted(set(scope.view.model_version))
        self._all_closed = scope.snapshot.closed.all()
        self.roster: list[str] = sorted(
            {*(scope.plan.models or scope.snapshot.models), *self._pools}
        )
        """The models that the plan lets compete."""
        self.stand_ins = [BENCHMARK]
        """The forecasters that fill a skip, in order of preference."""
        can_skip = isinstance(scope.plan.benchmark, ModelBenchmark)
        if can_skip and not isinstance(scope.snapshot.kind, QuantityKind):
            self.stand_ins.append(_UNIFORM)

    def track(self, name: str) -> Track:
        """A model's, a pool's or `@benchmark`'s forecasts at the origins of closed events.

        All analysis gets its forecasts here, so nothing sealed can reach a result.
        """
        if name not in self._tracks:
            scope = self._scope
            whole = self._benchmark() if name == BENCHMARK else self._of(name, self._versions)
            self._tracks[name] = whole if self._all_closed else whole.where(scope.snapshot.closed)
        return self._tracks[name]

    def filled(self, name: str, origins: Mask) -> tuple[Track, Track]:
        """A forecaster's own forecasts at some origins, and the benchmark's in its gaps there."""
        own = self.track(name).where(origins)
        if len(own) == np.count_nonzero(origins):
            return own, own.take(slice(0))
        return own, self.track(BENCHMARK).where(origins & ~own.covers(len(origins)))

    def scorer(self) -> Scorer:
        """The scorer to use on these tracks."""
        return Scorer(self._scope.snapshot.kind, self._scope.plan)

    def rows(self, model: str, origins: Mask) -> Ints:
        """The numbers of a model's forecasts that count at some closed origins."""
        standing = self._at_origin(model, self._versions)
        return standing.rows[origins.take(standing.events)]

    def reads(self, *, benchmark: bool = True) -> list[TableName]:
        """The tables whose new rows can change the forecasts at a closed event.

        In a live study none can, nor can any change its benchmark.
        """
        if self._scope.snapshot.study.live:
            return []
        learns = benchmark and isinstance(self._scope.plan.benchmark, _LEARNING)
        return ["events", "forecasts", "resolutions"] if learns else ["events", "forecasts"]

    def require(self, name: str, field: str) -> None:
        """Refuses a name that a reader gave, unless it is a forecaster's."""
        if name == BENCHMARK and not self._scope.plan.has_benchmark:
            raise Invalid.about(
                field, Code.UNKNOWN_MODEL, "The plan has no benchmark. Name a model."
            )
        if name not in (BENCHMARK, *self.roster, *self._scope.snapshot.models):
            message = f"No model is called '{name}'. Name one on the leaderboard, or {BENCHMARK}."
            raise Invalid.about(field, Code.UNKNOWN_MODEL, message)

    def median_age(self, model: str, origins: Mask) -> timedelta | None:
        """The median age of a model's own forecasts at some closed origins."""
        return self._at_origin(model, self._versions).median_age(self._scope.snapshot, origins)

    def _at_origin(self, model: str, model_versions: list[str]) -> AtOrigin:
        scope, key = self._scope, (model, *model_versions)
        if key not in self._at_origins:
            self._at_origins[key] = forecasts_at_origin(
                scope.snapshot,
                model,
                lead_time=scope.lead_time,
                max_age=scope.plan.max_age,
                model_versions=model_versions,
            )
        return self._at_origins[key]

    def _benchmark(self) -> Track:
        benchmark, snapshot = self._scope.plan.benchmark, self._scope.snapshot
        if isinstance(benchmark, ModelBenchmark):
            return self._of(benchmark.model, [])
        if isinstance(benchmark, NoBenchmark):
            return benchmarks.empty_track(snapshot)
        if isinstance(benchmark, _LEARNING) and isinstance(snapshot.kind, QuantityKind):
            return learned_track(self._scope, snapshot.kind, benchmark)
        if isinstance(benchmark, BaseRateBenchmark):
            return benchmarks.base_rate(self._scope, benchmark).track
        if isinstance(benchmark, ConstantBenchmark):
            return benchmarks.constant_track(snapshot, benchmark)
        return benchmarks.uniform_track(snapshot)

    def _of(self, name: str, model_versions: list[str]) -> Track:
        if name == _UNIFORM:
            return benchmarks.uniform_track(self._scope.snapshot)
        if name in self._pools:
            return self._pool(self._pools[name], model_versions)
        scope, snapshot = self._scope, self._scope.snapshot
        standing = self._at_origin(name, model_versions)
        stored = snapshot.ledger.forecasts
        track = Track.stored(snapshot, standing.events, standing.rows)
        if scope.plan.margin_removal == "proportional" or not len(stored.prices.odds):
            return track
        return snapshot.remembered(
            ("shin", name, scope.lead_time, scope.plan.max_age, tuple(model_versions)),
            lambda: shin_track(track, standing.rows, stored.prices.odds),
            given=len(snapshot.forecasts_by(name)),
            size=lambda made: 2 * made.starts.nbytes + (made.values.nbytes * (made is not track)),
        )

    def _pool(self, pool: Combination, model_versions: list[str]) -> Track:
        snapshot = self._scope.snapshot
        members = [self._of(member, model_versions) for member in pool.members]
        covered = (member.covers(snapshot.event_count) for member in members)
        shared = reduce(np.logical_and, covered, snapshot.closed)
        members, events = [member.where(shared) for member in members], np.flatnonzero(shared)

        def compute() -> Track:
            widths, places, blocks = [member.widths for member in members], [], []
            for same in alike(*widths):
                step = max(_NUMBERS_POOLED // sum(int(own[same[0]]) for own in widths), 1)
                for some in np.split(same, range(step, len(same), step)):
                    places.append(some)
                    blocks.append(
                        snapshot.kind.pooled(pool, (m.take(some).whole() for m in members))
                    )
            return Track.of_blocks(events, Shape.of(snapshot), zip(places, blocks, strict=True))

        scope = self._scope
        return snapshot.remembered(
            ("pool", pool.id, scope.plan.number, scope.lead_time, tuple(model_versions)),
            compute,
            reads=self.reads(benchmark=False),
            given=len(events),
            size=lambda track: track.values.nbytes + 3 * track.starts.nbytes,
        )
