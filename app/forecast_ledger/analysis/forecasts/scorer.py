"""The scoring rules under one plan's conventions."""

import math
from collections.abc import Sequence

import numpy as np

from forecast_ledger.analysis.forecasts.series import Track
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.records.sent.plans import LockedPlan, Score
from forecast_ledger.records.sent.studies import Study
from forecast_ledger.scoring import ranges, rules
from forecast_ledger.scoring.arrays import Floats, Ints, Mask


class Scorer:
    def __init__(self, study: Study, plan: LockedPlan) -> None:
        self._plan = plan
        self.scores: list[Score] = ["brier", "log"]
        if study.kind == "ordinal":
            self.scores.append("rps")

    def loss(self, score: Score, forecasts: Floats, outcomes: Ints) -> Floats:
        if score == "brier":
            return rules.brier(forecasts, outcomes, scale=self._plan.brier_scale)
        if score == "rps":
            return rules.ranked_probability(forecasts, outcomes)
        return self._in_base(rules.log_loss(forecasts, outcomes, clip=self._plan.clip))

    def possible(self, score: Score, forecasts: Floats) -> Floats:
        """A row of losses for each outcome that could happen."""
        if score == "brier":
            return ranges.brier(forecasts, scale=self._plan.brier_scale)
        if score == "rps":
            return ranges.ranked_probability(forecasts)
        return self._in_base(ranges.log_loss(forecasts, clip=self._plan.clip))

    def widest(self, score: Score, width: int) -> float:
        """The most that two forecasts' losses can differ by. A binary event's width is 1."""
        certain = np.ones(1) if width == 1 else np.eye(1, width)
        return float(np.ptp(self.possible(score, certain)))

    def chosen(self, score: Score | None) -> Score:
        """The score that a reader asked for, or else the primary one."""
        if score is not None and score not in self.scores:
            message = "The ranked probability score needs an ordinal study. Choose brier or log."
            raise Invalid.about("score", "not_allowed", message)
        return score or self._plan.primary_score

    def _in_base(self, losses: Floats) -> Floats:
        return losses / math.log(2) if self._plan.log_base == "2" else losses

    def losses(
        self, track: Track, outcomes: Ints, scores: Sequence[Score]
    ) -> tuple[dict[Score, Floats], Mask]:
        """Each forecast's losses, and whether the clip changed one. `outcomes` is by event."""
        losses = {score: np.empty(len(track)) for score in scores}
        clipped, realised = np.zeros(len(track), bool), outcomes.take(track.events)
        for some, forecasts in track.blocks():
            for score in scores:
                losses[score][some] = self.loss(score, forecasts, realised[some])
            if self._plan.clip is not None and "log" in scores:
                clipped[some] = rules.clipped(forecasts, realised[some], clip=self._plan.clip)
        return losses, clipped
