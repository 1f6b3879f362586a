"""The scoring rules under one plan's conventions."""

import math
from collections.abc import Sequence

import numpy as np

from forecast_ledger.analysis.tracks import Track
from forecast_ledger.records.plans import LockedPlan, Score
from forecast_ledger.records.studies import Study
from forecast_ledger.scoring import rules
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
        losses = rules.log_loss(forecasts, outcomes, clip=self._plan.clip)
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
