"""Whether the leader would change under another score, matching rule or reading of the outcomes.

Each variation applies the whole plan again, so it may rank other models. Forecasts stay as they
were issued, the benchmark's included.
"""

from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np

from forecast_ledger.analysis.board.leaderboard import board_losses, leaderboard
from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.inference.claims import Claims
from forecast_ledger.analysis.losses import ranking
from forecast_ledger.analysis.losses.by_period import PeriodLosses
from forecast_ledger.analysis.losses.issued import IssuedOrigins
from forecast_ledger.analysis.sample.origins import (
    OtherOutcomes,
    first_outcomes,
    resolutions_before_void,
)
from forecast_ledger.analysis.sample.periods import calendar
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.records.results.leaderboards import Leaderboard
from forecast_ledger.records.results.sensitivities import (
    Lead,
    Sensitivity,
    Variation,
    VariationKind,
)
from forecast_ledger.records.scores import SCORE_WORDS, Score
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

    def lead(self) -> Lead:
        leaders = ranking.leaders(self.means)
        return Lead(
            score=self.score,
            scored=self.scored,
            leaders=leaders[:_LEADERS_SHOWN],
            leader_count=len(leaders),
            best_score=self.means[leaders[0]] if leaders else None,
        )


def sensitivity(
    scope: Scope, board: Leaderboard | None = None, panel: Panel | None = None
) -> Sensitivity:
    """Give the scope's `board` and `panel` if they are at hand."""
    found = scope.remembered(
        "sensitivity",
        lambda: _compute(panel or Panel(scope), board or leaderboard(scope, verdicts=False)),
        size=lambda _: _BYTES,
    )
    return found.model_copy(update={"as_of": scope.snapshot.moment})


def _compute(panel: Panel, board: Leaderboard) -> Sensitivity:
    primary, count = board.plan.primary_score, board.origins["scored"]
    by_score = {
        score: _Standings(score, count, {row.model: row.scores[score] for row in board.models})
        for score in panel.scorer.scores
    }
    own = by_score.pop(primary)
    variations = [
        _variation("score", f"Ranked by {SCORE_WORDS[score]}", count, own, other)
        for score, other in by_score.items()
    ]
    if panel.benchmarks:
        matching = panel.other_matching
        affected, standings = _rescored(panel, own, panel, panel.matched(matching))
        description = f"With {matching.replace('_', ' ')} matching"
        variations.append(_variation("matching", description, affected, own, standings))
    for kind, other_outcomes in _other_outcomes(panel):
        other = panel.under(other_outcomes)
        affected, standings = _rescored(panel, own, other, other.scored)
        variations.append(_variation(kind, _DESCRIPTIONS[kind], affected, own, standings))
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
    leaders, affected = ranking.leaders(own.means), int(np.count_nonzero(panel.origins.unsettled))
    if not affected or not leaders or panel.scope.plan.unsettled == "ignored":
        return
    pairs = [(rival, leaders[0]) for rival in panel.ranked if rival not in leaders]
    levels = np.full(len(pairs), panel.scope.plan.alpha)
    found = Claims(IssuedOrigins(panel, own.score), pairs, levels, "sensitivity").found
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


def _rescored(panel: Panel, own: _Standings, other: Panel, scored: Mask) -> tuple[int, _Standings]:
    """How many origins differ between the board's sample and another, and the other's standings.

    Only the periods that hold such an origin are summed again.
    """
    score, periods = panel.scope.plan.primary_score, calendar(panel.scope)
    outcomes_differ = other.origins.outcomes != panel.origins.outcomes
    differs = (scored != panel.scored) | (scored & outcomes_differ)
    if not differs.any() and other.ranked == panel.ranked:
        return 0, own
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

    if set(other.ranked) <= set(panel.ranked):
        means = {model: mean(model) for model in other.ranked}
    else:
        whole = PeriodLosses(other, scored, [score], "whole variation")
        means = {model: whole.mean(whole.of(model), score) for model in other.ranked}
    return int(np.count_nonzero(differs)), _Standings(score, int(np.count_nonzero(scored)), means)


def _variation(
    kind: VariationKind, description: str, affected: int, own: _Standings, other: _Standings
) -> Variation:
    leaders, others = ranking.leaders(own.means), ranking.leaders(other.means)
    ranks = ranking.ranks(other.means)
    return Variation(
        **dict(other.lead()),
        kind=kind,
        description=description,
        affected=affected,
        leader_changes=leaders != others if leaders and others else None,
        rank_of_leader=min((ranks[model] for model in leaders if model in ranks), default=None),
    )
