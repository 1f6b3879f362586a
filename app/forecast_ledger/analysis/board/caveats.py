"""Whoever skips, voids or resolves early shapes the sample, so the board says when they did."""

from collections.abc import Iterator, Mapping

import numpy as np

from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.losses.by_period import PeriodLosses
from forecast_ledger.analysis.losses.ranking import leaders
from forecast_ledger.analysis.sample.origins import resolutions_before_void
from forecast_ledger.records.phrases import in_words
from forecast_ledger.records.results.common import Caveat


def caveats(panel: Panel, scores: Mapping[str, float | None]) -> Iterator[Caveat]:
    """`scores` is each ranked model's primary score."""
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
    if panel.resolved_count and not len(outcomes):
        message = (
            "No resolved origin has all the forecasts that the plan's matching needs. "
            "The origins listing shows who is missing where."
        )
        yield Caveat(code="nothing_matched", message=message)


def _matching(panel: Panel, scores: Mapping[str, float | None]) -> Iterator[Caveat]:
    other, score = panel.other_matching, panel.scope.plan.primary_score
    origins = panel.matched(other)
    if len(scores) < 2 or not origins.any() or np.array_equal(origins, panel.scored):
        return
    by_period = PeriodLosses(panel, origins, [score], "other matching")
    otherwise = leaders({model: by_period.mean(by_period.of(model), score) for model in scores})
    if otherwise and leaders(scores) not in ([], otherwise):
        names = in_words([f"'{model}'" for model in otherwise], "and", most=4)
        message = f"Under {other} matching, {names} would lead."
        yield Caveat(code="leader_depends_on_matching", message=message)


def _origins(count: int | np.intp) -> str:
    return "1 origin was" if count == 1 else f"{count:,} origins were"
