"""A study's scoring rules, under one plan's conventions."""

from collections.abc import Sequence

import numpy as np

from forecast_ledger.analysis.forecasts.series import Track
from forecast_ledger.kinds.kind import Kind
from forecast_ledger.records.scores import Score
from forecast_ledger.records.sent.plans import LockedPlan
from forecast_ledger.scoring.arrays import Floats, Mask, Outcomes


class Scorer:
    def __init__(self, kind: Kind, plan: LockedPlan) -> None:
        self._kind, self._plan, self.scores = kind, plan, kind.scores
        self.rules = {rule.id: rule for rule in kind.rules_under(plan)}

    def chosen(self, score: Score | None) -> Score:
        """The score that a reader asked for, or else the primary one."""
        if score is not None:
            self._kind.require_score(score, "score")
        return score or self._plan.primary_score

    def losses(
        self, track: Track, outcomes: Outcomes, scores: Sequence[Score]
    ) -> tuple[dict[Score, Floats], Mask]:
        """Each forecast's losses, and whether the clip changed one. `outcomes` is by event."""
        losses = {score: np.empty(len(track)) for score in scores}
        clipped, realised = np.zeros(len(track), bool), outcomes.take(track.events)
        for some, forecasts in track.blocks():
            for score in scores:
                losses[score][some] = self.rules[score].loss(forecasts, realised[some])
                if (changed := self.rules[score].clipped(forecasts, realised[some])) is not None:
                    clipped[some] = changed
        return losses, clipped
