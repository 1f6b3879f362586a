"""Whether the leader would change under another score, matching rule or reading of the outcomes.

Each variation applies the whole plan again, so it may rank other models. Forecasts stay as they
were issued, the benchmark's included.
"""

from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple, Self

import numpy as np

from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.inference.conditions import Conditions
from forecast_ledger.analysis.inference.design import Design
from forecast_ledger.analysis.losses import ranking
from forecast_ledger.analysis.losses.by_period import PeriodLosses, board_losses
from forecast_ledger.analysis.losses.issued import IssuedOrigins
from forecast_ledger.analysis.losses.standings import Standings, board_standings, standings
from forecast_ledger.analysis.sample.origins import (
    OtherOutcomes,
    first_outcomes,
    resolutions_before_void,
)
from forecast_ledger.analysis.sample.periods import calendar
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.records.results.sensitivities import (
    Lead,
    Sensitivity,
    Variation,
    VariationKind,
)
from forecast_ledger.records.scores import SCORES, Score
from forecast_ledger.records.sent.plans import Matching
from forecast_ledger.scoring.arrays import Mask
from forecast_ledger.scoring.inference.guarded import Moments

_LEADERS_SHOWN = 10
_BYTES = 50_000
_DESCRIPTIONS: dict[VariationKind, str] = {
    "first_outcomes": "With first outcomes in place of corrected or disputed ones",
    "latest_outcomes": "With the corrections that the plan ignores",
    "voided_put_back": "With the events that were voided after an outcome",
    "known_early_put_back": "With the origins that were excluded as known early",
    "both_put_back": "With both the voided and the known early",
}


class _Standings(NamedTuple):
    score: Score
    scored: int
    means: dict[str, float | None]
    order: dict[str, float | None]
    """What they are ranked by."""

    @classmethod
    def of(cls, found: Standings, score: Score, scored: Mask) -> Self:
        order = found.order(score)
        means = {model: found.means(model).scores[score] for model in order}
        return cls(score, int(np.count_nonzero(scored)), means, order)

    def lead(self) -> Lead:
        leaders = ranking.leaders(self.order)
        return Lead(
            score=self.score,
            scored=self.scored,
            leaders=leaders[:_LEADERS_SHOWN],
            leader_count=len(leaders),
            best_score=self.means[leaders[0]] if leaders else None,
        )


def sensitivity(scope: Scope, panel: Panel | None = None) -> Sensitivity:
    """Give the scope's `panel` if it is at hand."""
    found = scope.remembered(
        "sensitivity", lambda: _compute(panel or Panel(scope)), size=lambda _: _BYTES
    )
    return found.model_copy(update={"as_of": scope.snapshot.moment})


def _compute(panel: Panel) -> Sensitivity:
    board, scores = board_standings(panel), panel.scorer.scores
    by_score = {score: _Standings.of(board, score, panel.scored) for score in scores}
    own = by_score.pop(panel.scope.plan.primary_score)
    variations = [
        _variation("score", f"Ranked by {SCORES[score].phrase}", own.scored, own, other)
        for score, other in by_score.items()
    ]
    if (matching := panel.other_matching) != panel.scope.plan.matching:
        description = f"With {matching.replace('_', ' ')} matching"
        affected, other = _rescored(panel, own, panel, matching)
        variations.append(_variation("matching", description, affected, own, other))
    for kind, outcomes in _other_outcomes(panel):
        affected, other = _rescored(panel, own, panel.under(outcomes), panel.scope.plan.matching)
        variations.append(_variation(kind, _DESCRIPTIONS[kind], affected, own, other))
    variations += _unsettled_at_worst(panel, own)
    changes = {variation.leader_changes for variation in variations}
    return Sensitivity(
        **panel.scope.header(),
        board=own.lead(),
        variations=variations,
        robust=None if None in changes and True not in changes else True not in changes,
    )


def _unsettled_at_worst(panel: Panel, own: _Standings) -> Iterator[Variation]:
    """Who would pass the leader, on the origins of the two, if all unsettled ones went its way."""
    leaders, affected = ranking.leaders(own.order), int(np.count_nonzero(panel.origins.unsettled))
    if not affected or not leaders or panel.scope.plan.unsettled == "ignored":
        return
    pairs = [(rival, leaders[0]) for rival in panel.ranked if rival not in leaders]
    issued = IssuedOrigins(panel, own.score)
    levels = np.full(len(pairs), panel.scope.plan.alpha)
    found = Conditions(issued, pairs, levels, "sensitivity", Design.of(issued)).found
    sums = Moments(*found.moments)
    with np.errstate(invalid="ignore"):
        passes = (sums.unsettled_lows < 0) & (sums.total + sums.unsettled_lows < 0)
    ahead = [rival for rival, _ in compress(pairs, passes)]
    yield Variation(
        score=own.score,
        scored=own.scored,
        leaders=(ahead or leaders)[:_LEADERS_SHOWN],
        leader_count=len(ahead or leaders),
        best_score=None,
        kind="unsettled_at_worst",
        description="With the unsettled origins at their worst for the leader",
        affected=affected,
        leader_changes=bool(ahead),
        rank_of_leader=1 + len(ahead),
    )


def _other_outcomes(panel: Panel) -> Iterator[tuple[VariationKind, OtherOutcomes]]:
    scope, standing = panel.scope, panel.origins.resolutions
    history = scope.snapshot.resolutions
    if scope.plan.corrections == "latest":
        yield "first_outcomes", first_outcomes(scope)
    else:
        yield "latest_outcomes", OtherOutcomes(history.latest)
    before, early = resolutions_before_void(scope), panel.origins.exclusions["known_early"]
    restored = np.where(before >= 0, before, standing)
    yield "voided_put_back", OtherOutcomes(restored)
    yield "known_early_put_back", OtherOutcomes(standing, keeps_known_early=True)
    if early.any() and (before >= 0).any():
        yield "both_put_back", OtherOutcomes(restored, keeps_known_early=True)


def _rescored(
    panel: Panel, own: _Standings, other: Panel, matching: Matching
) -> tuple[int, _Standings]:
    """How many origins differ between the board's sample and another, and the other's standings."""
    scored = other.matched(matching)
    outcomes_differ = other.origins.outcomes != panel.origins.outcomes
    differs = (scored != panel.scored) | (scored & outcomes_differ)
    if panel.pairwise and matching != "pairwise":
        differs |= scored & ~panel.matched("intersection")
    affected = int(np.count_nonzero(differs))
    if not affected and other.ranked == panel.ranked:
        return 0, own
    if panel.pairwise or not set(other.ranked) <= set(panel.ranked):
        whole = standings(other, matching, [own.score], "whole variation")
        return affected, _Standings.of(whole, own.score, scored)
    means = _mended_means(panel, other, scored, differs)
    return affected, _Standings(own.score, int(np.count_nonzero(scored)), means, means)


def _mended_means(
    panel: Panel, other: Panel, scored: Mask, differs: Mask
) -> dict[str, float | None]:
    """Means on another sample. Only the periods in which it `differs` are summed again."""
    score, periods = panel.scope.plan.primary_score, calendar(panel.scope)
    changed = np.bincount(periods.of_event[differs], minlength=len(periods.starts)) > 0
    board = board_losses(panel)
    again = PeriodLosses(other, scored & changed.take(periods.of_event), [score], "variation")
    parts = [(board, ~changed[board.periods.numbers]), (again, changed[again.periods.numbers])]
    parts = [(by_period, kept) for by_period, kept in parts if kept.any()]
    # Each part counts its weights in a unit of its own.
    unit = max((by_period.unit for by_period, _ in parts), default=1.0)
    weight = sum(float(part.weights[kept].sum()) * (part.unit / unit) for part, kept in parts)

    def mean(model: str) -> float | None:
        sums = (float(t.of(model).sums[score][kept].sum()) * (t.unit / unit) for t, kept in parts)
        return sum(sums) / weight if weight else None

    return {model: mean(model) for model in other.ranked}


def _variation(
    kind: VariationKind, description: str, affected: int, own: _Standings, other: _Standings
) -> Variation:
    leaders, others = ranking.leaders(own.order), ranking.leaders(other.order)
    ranks = ranking.ranks(other.order)
    return Variation(
        **dict(other.lead()),
        kind=kind,
        description=description,
        affected=affected,
        leader_changes=leaders != others if leaders and others else None,
        rank_of_leader=min((ranks[model] for model in leaders if model in ranks), default=None),
    )
