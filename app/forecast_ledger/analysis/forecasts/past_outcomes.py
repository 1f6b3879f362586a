"""The benchmarks that the ledger makes from a quantity's earlier outcomes."""

import numpy as np

from forecast_ledger.analysis.forecasts.benchmarks import event_groups, outcome_spans
from forecast_ledger.analysis.forecasts.series import Shape, Track
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.kinds.quantity_kind import QuantityKind
from forecast_ledger.records.sent.benchmarks import BaseRateBenchmark, PersistenceBenchmark
from forecast_ledger.scoring.arrays import Floats, Ints, alike
from forecast_ledger.scoring.histories import Past, Series, persisted

LONGEST_HISTORY = 100_000
"""The most outcomes to use if the plan has no `window`, since each origin reads them all."""

_Benchmark = BaseRateBenchmark | PersistenceBenchmark


def learned_track(scope: Scope, kind: QuantityKind, benchmark: _Benchmark) -> Track:
    """The benchmark's track, which skips origins with too little history."""
    snapshot, plan, closed = scope.snapshot, scope.plan, np.flatnonzero(scope.snapshot.closed)
    return snapshot.remembered(
        ("learned", benchmark, plan.primary_score, plan.corrections, scope.origins_name),
        lambda: _learn(scope, kind, benchmark, closed),
        # In a live study, nothing that is recorded later was known at a closed origin.
        reads=[] if snapshot.study.live else ["events", "resolutions"],
        given=len(closed),
        size=lambda track: track.values.nbytes + 3 * track.starts.nbytes,
    )


def _learn(scope: Scope, kind: QuantityKind, benchmark: _Benchmark, closed: Ints) -> Track:
    snapshot, groups = scope.snapshot, event_groups(scope.snapshot, benchmark.by)
    series = _series(scope, groups)

    def forecast(event: int) -> Floats:
        if (own := series.get(groups[event])) is None:
            return np.empty(0)
        if isinstance(benchmark, BaseRateBenchmark):
            outcomes = own.before(scope.origins[event], benchmark.window or LONGEST_HISTORY).values
        elif kind.fewest_outcomes == 1:
            outcomes = own.before(scope.origins[event], 1).values[-1:]
        else:
            past = own.before(scope.origins[event], LONGEST_HISTORY)
            outcomes = persisted(past, snapshot.resolves_at[event])
        enough = len(outcomes) >= kind.fewest_outcomes
        return kind.summarised(outcomes, scope.plan) if enough else np.empty(0)

    keys = [groups, scope.origins]
    keys += [snapshot.resolves_at] if isinstance(benchmark, PersistenceBenchmark) else []
    which, forecasts = np.empty(len(closed), np.intp), list[Floats]()
    for some in alike(*(key[closed] for key in keys)):
        which[some] = len(forecasts)
        forecasts.append(forecast(closed[some[0]]))
    return Track.of_rows(closed, Shape.of(snapshot), forecasts, which)


def _series(scope: Scope, groups: Ints) -> dict[int, Series]:
    events, values, starts, ends = outcome_spans(scope.snapshot, scope.plan.corrections)
    due, series = scope.snapshot.resolves_at[events], {}
    for some in alike(groups[events]):
        rows = some[due[some].argsort(kind="stable")]
        past = Past(values[rows], due[rows])
        series[int(groups[events[rows[0]]])] = Series(past, starts[rows], ends[rows])
    return series
