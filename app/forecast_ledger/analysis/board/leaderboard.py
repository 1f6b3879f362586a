"""The leaderboard: every ranked model and the benchmark, scored on one set of origins."""

from collections import Counter
from typing import Any

import numpy as np

from forecast_ledger.analysis.board.caveats import caveats
from forecast_ledger.analysis.board.verdicts import VERDICT_FIELDS, give_verdicts
from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.losses import ranking
from forecast_ledger.analysis.losses.by_origin import Sample
from forecast_ledger.analysis.losses.by_period import ModelLosses, PeriodLosses
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.results.common import Scores
from forecast_ledger.records.results.leaderboards import (
    BenchmarkRow,
    Leaderboard,
    ModelRow,
    UnrankedRow,
)
from forecast_ledger.records.times import from_micros

_INFINITE_SHOWN = 10
_ROW_BYTES = 3_000


def leaderboard(scope: Scope, *, verdicts: bool = True) -> Leaderboard:
    """Verdicts need to know when outcomes fell due. Ask for none if the events only guess."""
    board = scope.remembered(
        ("leaderboard", verdicts),
        lambda: _compute(Panel(scope), verdicts=verdicts),
        size=lambda board: _ROW_BYTES * (len(board.models) + len(board.unranked) + 1),
    )
    return board.model_copy(update={"as_of": scope.snapshot.moment})


def board_losses(panel: Panel) -> PeriodLosses:
    return PeriodLosses(panel, panel.scored, panel.scorer.scores, "board")


def _compute(panel: Panel, *, verdicts: bool) -> Leaderboard:
    scope, by_period = panel.scope, board_losses(panel)
    benchmark = by_period.of(BENCHMARK)
    reference = _means(by_period, benchmark) if panel.benchmarks else dict.fromkeys(benchmark.sums)
    rows = [_model_row(panel, by_period, model, reference) for model in panel.ranked]
    primary = {row.model: row.scores[scope.plan.primary_score] for row in rows}
    ranks = ranking.ranks(primary)
    for row in rows:
        row.rank = ranks.get(row.model)
        if not verdicts:
            row.reasons |= dict.fromkeys(VERDICT_FIELDS, "not_requested")
    how = give_verdicts(panel, rows) if verdicts else None

    states = {state: int(np.count_nonzero(mask)) for state, mask in panel.states.items()}
    exclusions = panel.origins.exclusions
    return Leaderboard(
        **scope.header(),
        origins={"total": scope.snapshot.event_count, **states},
        excluded_by={reason: int(np.count_nonzero(mask)) for reason, mask in exclusions.items()},
        known_early=_known_early(panel),
        warnings=list(caveats(panel, primary, reference[scope.plan.primary_score])),
        benchmark=BenchmarkRow(
            scores=reference,
            missing=panel.missing(BENCHMARK),
            clipped=benchmark.clipped,
            reasons=_no_data(reference, "no_data" if panel.benchmarks else "no_benchmark"),
        ),
        models=sorted(rows, key=lambda row: (row.rank or 0, row.model)),
        unranked=_unranked(panel),
        models_tried=_models_tried(scope.snapshot),
        verdicts=how,
    )


def _model_row(panel: Panel, by_period: PeriodLosses, model: str, reference: Scores) -> ModelRow:
    summed = by_period.of(model)
    scores = _means(by_period, summed)
    skills = {score: ranking.skill(scores[score], reference[score]) for score in scores}
    skills = skills if panel.benchmarks else dict.fromkeys(scores, "no_benchmark")
    undefined = {f"skill.{score}": why for score, why in skills.items() if isinstance(why, str)}
    age = panel.forecasters.median_age(model, panel.scored)
    if age is None:
        computed = panel.forecasters.track(model).rows is None
        undefined["median_age"] = "computed" if computed else "no_data"
    if not panel.resolved_count:
        undefined["coverage"] = "no_data"
    return ModelRow(
        **_entered(panel.scope.snapshot, model),
        rank=None,
        model=model,
        scores=scores,
        skill={score: None if isinstance(value, str) else value for score, value in skills.items()},
        coverage=panel.coverage(model),
        missing=panel.missing(model),
        filled=summed.filled,
        clipped=summed.clipped,
        median_age=age,
        infinite_at=_infinite_at(panel, by_period.sample, model) if summed.infinite else [],
        reasons=_no_data(scores) | undefined,
    )


def _entered(snapshot: Snapshot, model: str) -> dict[str, Any]:
    entered_at = snapshot.entered_at.get(model) if snapshot.study.live else None
    times = {"entered_at": entered_at, "retired_at": snapshot.retired_at.get(model)}
    known = {name: from_micros(at) for name, at in times.items() if at is not None}
    return {"owner": snapshot.owners.get(model), **known}


def _models_tried(snapshot: Snapshot) -> dict[str, int]:
    return Counter(sorted(filter(None, map(snapshot.owners.get, snapshot.models))))


def _means(by_period: PeriodLosses, summed: ModelLosses) -> Scores:
    return {score: by_period.mean(summed, score) for score in summed.sums}


def _no_data(scores: Scores, reason: str = "no_data") -> dict[str, str]:
    return {f"scores.{score}": reason for score, mean in scores.items() if mean is None}


def _infinite_at(panel: Panel, sample: Sample, model: str) -> list[str]:
    events = sample.events[np.isinf(sample.performance(model).losses["log"])]
    events = events[panel.scope.snapshot.weights[events] > 0]
    return [panel.scope.snapshot.ledger.events.ids[event] for event in events[:_INFINITE_SHOWN]]


def _unranked(panel: Panel) -> list[UnrankedRow]:
    roster = set(panel.forecasters.roster)
    return [
        UnrankedRow(
            **_entered(panel.scope.snapshot, model),
            model=model,
            reason="low_coverage" if model in roster else "not_in_plan",
            coverage=panel.coverage(model),
            missing=panel.missing(model),
        )
        for model in sorted(roster.union(panel.scope.snapshot.models).difference(panel.ranked))
    ]


def _known_early(panel: Panel) -> dict[str, int]:
    snapshot = panel.scope.snapshot
    if snapshot.study.outcome_form == "number":
        return {}
    events = np.flatnonzero(panel.origins.exclusions["known_early"])
    outcomes = snapshot.resolutions.outcomes[snapshot.resolutions.first_outcome[events]]
    labels = Counter(
        str(sent).lower() if isinstance(sent, bool) else str(sent)
        for event, outcome in zip(events.tolist(), outcomes.tolist(), strict=True)
        for sent in [snapshot.kind.sent_outcome(outcome, snapshot.ledger.events.labels[event])]
    )
    return dict(sorted(labels.items()))
