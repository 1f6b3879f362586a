"""The leaderboard: every ranked model and the benchmark, scored on one set of origins."""

from collections import Counter
from datetime import timedelta

import numpy as np

from forecast_ledger.analysis import ranking
from forecast_ledger.analysis.caveats import caveats
from forecast_ledger.analysis.panel import Panel, Performance, Sample
from forecast_ledger.analysis.scope import Scope
from forecast_ledger.analysis.tracks import Track
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.results import (
    BenchmarkRow,
    Leaderboard,
    ModelRow,
    Scores,
    UnrankedRow,
)
from forecast_ledger.scoring.rules import weighted_mean

_INFINITE_SHOWN = 10
_ROW_BYTES = 3_000


def leaderboard(scope: Scope, *, verdicts: bool = True) -> Leaderboard:
    """Verdicts need to know when outcomes fell due. Ask for none if the events only guess."""
    board = scope.snapshot.ledger.memo.get(
        ("leaderboard", scope.name, verdicts),
        scope.phase,
        lambda: _compute(Panel(scope)),
        size=lambda board: _ROW_BYTES * (len(board.models) + len(board.unranked) + 1),
    )
    return board.model_copy(update={"as_of": scope.snapshot.moment})


def _compute(panel: Panel) -> Leaderboard:
    scope, sample = panel.scope, panel.sample()
    reference = _means(sample.benchmark, sample)
    rows = [_model_row(panel, sample, model, reference) for model in panel.ranked]
    primary = {row.model: row.scores[scope.plan.primary_score] for row in rows}
    ranks = ranking.ranks(primary)
    for row in rows:
        row.rank = ranks.get(row.model)

    states = {state: int(np.count_nonzero(mask)) for state, mask in panel.states.items()}
    exclusions = panel.origins.exclusions
    return Leaderboard(
        **scope.header(),
        origins={"total": scope.snapshot.event_count, **states},
        excluded_by={reason: int(np.count_nonzero(mask)) for reason, mask in exclusions.items()},
        known_early=_known_early(panel),
        warnings=list(caveats(panel, primary)),
        benchmark=BenchmarkRow(
            scores=reference,
            missing=panel.missing(BENCHMARK),
            clipped=int(np.count_nonzero(sample.benchmark.clipped)),
            reasons=_no_data(reference),
        ),
        models=sorted(rows, key=lambda row: (row.rank or 0, row.model)),
        unranked=_unranked(panel),
    )


def _model_row(panel: Panel, sample: Sample, model: str, reference: Scores) -> ModelRow:
    performance = sample.performance(model)
    scores = _means(performance, sample)
    skills = {score: ranking.skill(scores[score], reference[score]) for score in scores}
    undefined = {f"skill.{score}": why for score, why in skills.items() if isinstance(why, str)}
    age = _median_age(panel, performance.own)
    if age is None:
        undefined["median_age"] = "no_data" if performance.own.rows is not None else "computed"
    if not panel.resolved_count:
        undefined["coverage"] = "no_data"
    infinite = sample.events[np.isinf(performance.losses["log"])][:_INFINITE_SHOWN]
    return ModelRow(
        rank=None,
        model=model,
        scores=scores,
        skill={score: None if isinstance(value, str) else value for score, value in skills.items()},
        coverage=panel.coverage(model),
        missing=panel.missing(model),
        filled=len(sample.events) - len(performance.own),
        clipped=int(np.count_nonzero(performance.clipped)),
        median_age=age,
        infinite_at=[panel.scope.snapshot.ledger.events.ids[event] for event in infinite],
        reasons=_no_data(scores) | undefined,
    )


def _means(performance: Performance, sample: Sample) -> Scores:
    losses = performance.losses
    return {score: weighted_mean(losses[score], sample.weights) for score in losses}


def _no_data(scores: Scores) -> dict[str, str]:
    return {f"scores.{score}": "no_data" for score, mean in scores.items() if mean is None}


def _median_age(panel: Panel, track: Track) -> timedelta | None:
    if track.rows is None or not len(track):
        return None
    issued_at = panel.scope.snapshot.ledger.forecasts.issued_at.values.take(track.rows)
    ages = panel.origins.times.take(track.events) - issued_at
    upper = len(ages) // 2
    ages.partition(upper)
    lower = ages[upper] if len(ages) % 2 else ages[:upper].max()
    return timedelta(microseconds=int(lower + ages[upper]) // 2)


def _unranked(panel: Panel) -> list[UnrankedRow]:
    roster = set(panel.forecasters.roster)
    return [
        UnrankedRow(
            model=model,
            reason="low_coverage" if model in roster else "not_in_plan",
            coverage=panel.coverage(model),
            missing=panel.missing(model),
        )
        for model in sorted(roster.union(panel.scope.snapshot.models).difference(panel.ranked))
    ]


def _known_early(panel: Panel) -> dict[str, int]:
    snapshot = panel.scope.snapshot
    events = np.flatnonzero(panel.origins.exclusions["known_early"])
    outcomes = snapshot.resolutions.outcomes[snapshot.resolutions.first_outcome[events]]
    labels = Counter(
        (snapshot.ledger.events.labels[event] or ["false", "true"])[outcome]
        for event, outcome in zip(events.tolist(), outcomes.tolist(), strict=True)
    )
    return dict(sorted(labels.items()))
