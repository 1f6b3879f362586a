"""Warnings about a board's sample: whoever skips, voids or resolves early shapes it."""

from collections.abc import Iterator, Mapping

import numpy as np

from forecast_ledger.analysis.board.lead_caveats import lead_caveats
from forecast_ledger.analysis.board.quantity_caveats import quantity_caveats
from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.losses.ranking import leaders
from forecast_ledger.analysis.losses.standings import standings
from forecast_ledger.analysis.sample.origins import resolutions_before_void
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.phrases import in_words
from forecast_ledger.records.results.common import Caveat
from forecast_ledger.records.sent.benchmarks import (
    BaseRateBenchmark,
    ModelBenchmark,
    PersistenceBenchmark,
)
from forecast_ledger.records.times import from_micros

_FEW = 0.05


def caveats(
    panel: Panel, scores: Mapping[str, float | None], reference: float | None
) -> Iterator[Caveat]:
    """`scores` is what each model is ranked by, and `reference` the benchmark's mean loss."""
    if (abandoned_at := panel.scope.snapshot.abandoned_at) is not None:
        message = (
            f"The organiser abandoned this study on {from_micros(abandoned_at):%Y-%m-%d}, so no "
            "result is confirmatory. Its notices give the reason."
        )
        yield Caveat(code="abandoned", message=message)
    yield from _matching(panel, scores)
    origins = panel.origins
    if early := np.count_nonzero(origins.exclusions["known_early"]):
        message = (
            f"{_origins(early)} excluded because the outcome was known before the origin. "
            "If only some outcomes come early, the rest are not a fair sample."
        )
        yield Caveat(code="known_early", message=message)
    void = origins.states["void"]
    if voided := void.any() and np.count_nonzero(
        void & (resolutions_before_void(panel.scope) >= 0)
    ):
        message = f"{_origins(voided)} voided after an outcome had been recorded."
        yield Caveat(code="voided_after_outcome", message=message)
    outcomes = origins.outcomes[panel.scored]
    if panel.scope.snapshot.study.binary and len(outcomes) > 1 and np.ptp(outcomes) == 0:
        message = "Every scored event had the same outcome, which rewards a model for bias."
        yield Caveat(code="one_outcome", message=message)
    yield from _own_samples(panel) if panel.pairwise and panel.ranked else _unmatched(panel)
    yield from _benchmark_missing(panel)
    yield from _weights(panel)
    if unknown := panel.scope.unknown_filter:
        yield Caveat(code="unknown_filter", message=unknown)
    if panel.scope.snapshot.study.outcome_form == "number":
        yield from quantity_caveats(panel, scores)
    yield from lead_caveats(panel, scores, reference)


def _unmatched(panel: Panel) -> Iterator[Caveat]:
    resolved, scored = panel.resolved_count, int(np.count_nonzero(panel.scored))
    if resolved and not scored:
        message = (
            "No resolved origin has all the forecasts that the plan's matching needs. "
            "The origins listing shows who is missing where."
            if panel.ranked
            else "No model has the coverage to be ranked. Try a lower `min_coverage` as a what-if."
        )
        yield Caveat(code="nothing_matched", message=message)
    if scored and 2 * scored < resolved - panel.missing(BENCHMARK):
        message = (
            f"Matching keeps only {scored:,} of {resolved:,} resolved origins, since every ranked "
            "model must have forecast each. `benchmark_fill` and `pairwise` keep more: try them as "
            "what-ifs."
        )
        yield Caveat(code="most_unmatched", message=message)


def _own_samples(panel: Panel) -> Iterator[Caveat]:
    if not np.array_equal(panel.scored, panel.matched("intersection")):
        message = (
            "Each model's mean scores are on its own origins, so they are not on one sample. "
            "Compare models by relative skill, which sets each two on the origins that they share."
        )
        yield Caveat(code="different_samples", message=message)


def _benchmark_missing(panel: Panel) -> Iterator[Caveat]:
    benchmark, resolved = panel.scope.plan.benchmark, panel.resolved_count
    missing = panel.missing(BENCHMARK)
    lost = "no skill is measured" if panel.pairwise else "nothing is scored"
    if isinstance(benchmark, ModelBenchmark):
        closed = panel.scope.snapshot.closed.any() and panel.scope.snapshot.models
        silent = closed and not len(panel.forecasters.track(BENCHMARK))
        if silent or 2 * missing > resolved:
            lacks = (
                "any closed origin" if silent else f"{missing:,} of {resolved:,} resolved origins"
            )
            message = (
                f"The benchmark, '{benchmark.model}', has no forecast at {lacks}, and {lost} "
                "without one. Have it send them, or lock a plan with another benchmark."
            )
            yield Caveat(code="benchmark_missing", message=message)
    elif isinstance(benchmark, BaseRateBenchmark | PersistenceBenchmark) and 2 * missing > resolved:
        message = (
            f"The benchmark lacks the history for {missing:,} of {resolved:,} resolved origins, "
            f"and {lost} without it. It learns only from outcomes that were due and recorded "
            "before each origin."
        )
        yield Caveat(code="benchmark_missing", message=message)


def _weights(panel: Panel) -> Iterator[Caveat]:
    weights = panel.scope.snapshot.weights
    if not len(weights) or weights.min() == weights.max():
        return
    held = np.sort(weights[panel.scored & (weights > 0)])[::-1].cumsum()
    few = int(held.searchsorted(held[-1] / 2, "right")) + 1 if len(held) else 1
    if few <= _FEW * len(held):
        message = (
            f"Of {len(held):,} scored origins, the heaviest {few:,} hold over half of the weight, "
            "so the board is mostly about them. If that is not meant, weigh events more evenly."
        )
        yield Caveat(code="concentrated_weights", message=message)


def _matching(panel: Panel, scores: Mapping[str, float | None]) -> Iterator[Caveat]:
    other, score = panel.other_matching, panel.scope.plan.primary_score
    if len(scores) < 2 or other == panel.scope.plan.matching or not any(map(panel.missing, scores)):
        return
    otherwise = leaders(standings(panel, other, [score], "other matching").order(score))
    if otherwise and leaders(scores) not in ([], otherwise):
        names = in_words([f"'{model}'" for model in otherwise], "and", most=4)
        message = f"Under {other} matching, {names} would lead."
        yield Caveat(code="leader_depends_on_matching", message=message)


def _origins(count: int | np.intp) -> str:
    return "1 origin was" if count == 1 else f"{count:,} origins were"
