"""The leaderboard: every ranked model and the benchmark, on the origins that the plan matches."""

import math
from collections import Counter
from typing import Any

import numpy as np

from forecast_ledger.analysis.board.caveats import caveats
from forecast_ledger.analysis.board.verdicts import VERDICT_FIELDS, give_verdicts
from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.losses import ranking
from forecast_ledger.analysis.losses.by_origin import Sample
from forecast_ledger.analysis.losses.standings import (
    Means,
    Pairwise,
    RelativeSkill,
    Standings,
    board_standings,
)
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
_AGAINST_BENCHMARK = VERDICT_FIELDS[: VERDICT_FIELDS.index("rank_interval")]


def leaderboard(scope: Scope, *, verdicts: bool = True) -> Leaderboard:
    """Verdicts need to know when outcomes fell due. Ask for none if the events only guess."""
    board = scope.remembered(
        ("leaderboard", verdicts),
        lambda: _compute(Panel(scope), verdicts=verdicts),
        size=lambda board: _ROW_BYTES * (len(board.models) + len(board.unranked) + 1),
    )
    return board.model_copy(update={"as_of": scope.snapshot.moment})


def _compute(panel: Panel, *, verdicts: bool) -> Leaderboard:
    scope, score, standings = panel.scope, panel.scope.plan.primary_score, board_standings(panel)
    rows = [_model_row(panel, standings, model) for model in panel.ranked]
    benchmark, pairs_left_out = _benchmark_row(panel, standings.means(BENCHMARK)), None
    if isinstance(standings, Pairwise):
        skills, pairs_left_out = standings.relative_skills(score), standings.pairs_left_out(score)
        for row in rows:
            _add_relative_skill(row, skills[row.model])
        if panel.benchmarks:
            _add_relative_skill(benchmark, skills[BENCHMARK])
    order = standings.order(score)
    ranks = ranking.ranks(order)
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
        warnings=list(caveats(panel, order, benchmark.scores[score])),
        benchmark=benchmark,
        pairs_left_out=pairs_left_out,
        models=sorted(rows, key=lambda row: (row.rank or 0, row.model)),
        unranked=_unranked(panel),
        models_tried=_models_tried(scope.snapshot),
        verdicts=how,
    )


def _add_relative_skill(row: ModelRow | BenchmarkRow, found: RelativeSkill) -> None:
    row.relative_skill, row.pairs_left_out = found
    if found.value is None:
        row.reasons["relative_skill"] = "no_data"


def _benchmark_row(panel: Panel, means: Means) -> BenchmarkRow:
    scores = means.scores if panel.benchmarks else dict.fromkeys(means.scores)
    return BenchmarkRow(
        scores=scores,
        root_mean_squared_error=_root(scores),
        origins=means.origins if panel.benchmarks else 0,
        missing=panel.missing(BENCHMARK),
        clipped=means.clipped,
        reasons=_no_data(scores, "no_data" if panel.benchmarks else "no_benchmark"),
    )


def _model_row(panel: Panel, standings: Standings, model: str) -> ModelRow:
    means, (own, reference) = standings.means(model), standings.against_benchmark(model)
    skills = {score: ranking.skill(own[score], reference[score]) for score in own}
    skills = skills if panel.benchmarks else dict.fromkeys(own, "no_benchmark")
    undefined = {f"skill.{score}": why for score, why in skills.items() if isinstance(why, str)}
    if not panel.benchmarks:
        undefined |= dict.fromkeys(_AGAINST_BENCHMARK, "no_benchmark")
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
        scores=means.scores,
        root_mean_squared_error=_root(means.scores),
        origins=means.origins,
        skill={score: None if isinstance(value, str) else value for score, value in skills.items()},
        coverage=panel.coverage(model),
        missing=panel.missing(model),
        filled=means.filled,
        clipped=means.clipped,
        median_age=age,
        infinite_at=_infinite_at(panel, model) if means.infinite else [],
        reasons=_no_data(means.scores) | undefined,
    )


def _root(scores: Scores) -> float | None:
    return (mean := scores.get("squared_error")) and math.sqrt(mean)


def _entered(snapshot: Snapshot, model: str) -> dict[str, Any]:
    entered_at = snapshot.entered_at.get(model) if snapshot.study.live else None
    times = {"entered_at": entered_at, "retired_at": snapshot.retired_at.get(model)}
    known = {name: from_micros(at) for name, at in times.items() if at is not None}
    return {"owner": snapshot.owners.get(model), **known}


def _models_tried(snapshot: Snapshot) -> dict[str, int]:
    return Counter(sorted(filter(None, map(snapshot.owners.get, snapshot.models))))


def _no_data(scores: Scores, reason: str = "no_data") -> dict[str, str]:
    return {f"scores.{score}": reason for score, mean in scores.items() if mean is None}


def _infinite_at(panel: Panel, model: str) -> list[str]:
    sample = Sample(panel, panel.sample(model, board=True)[0], ["log"])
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
