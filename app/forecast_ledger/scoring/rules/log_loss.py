"""The logarithmic score."""

import math
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from forecast_ledger.records.sent.plans import LockedPlan
from forecast_ledger.scoring.arrays import Floats, Ints, Mask
from forecast_ledger.scoring.rules.probability_rule import ProbabilityRule


@dataclass(frozen=True)
class LogLoss(ProbabilityRule):
    """Minus the logarithm of the probability given to the outcome (Good, 1952).

    It runs from 0 to infinity. With `clip`, that probability is first held within
    [clip, 1 - clip], without renormalising.
    """

    id = "log"
    clip: float | None = None
    base: Literal["e", "2"] = "e"

    @classmethod
    def of(cls, plan: LockedPlan) -> Self:
        return cls(plan.clip, plan.log_base)

    @np.errstate(divide="ignore")
    def loss(self, forecasts: Floats, outcomes: Ints) -> Floats:
        if forecasts.ndim > 1:
            logs = np.log(forecasts[np.arange(len(outcomes)), outcomes])
        else:
            logs = np.empty(len(forecasts))
            happened = np.broadcast_to(outcomes == 1, len(forecasts))
            yes, no = np.flatnonzero(happened), np.flatnonzero(~happened)
            logs[yes] = np.log(forecasts.take(yes))
            # log1p keeps the digits of a tiny probability that 1 - p would round away.
            logs[no] = np.log1p(-forecasts.take(no))
        losses: Floats = 0.0 - logs  # Not -logs, which would turn a perfect score into -0.0.
        if self.clip is not None:
            losses = np.clip(losses, -np.log1p(-self.clip), -np.log(self.clip))
        return losses / math.log(2) if self.base == "2" else losses

    def by_class(self, forecasts: Floats) -> Floats:
        return self.loss(forecasts.ravel(), np.array(1)).reshape(forecasts.shape).T

    def clipped(self, forecasts: Floats, outcomes: Ints) -> Mask | None:
        if self.clip is None:
            return None
        # The range is symmetric, so for a binary forecast the test is the same whatever happened.
        stated = forecasts if forecasts.ndim == 1 else forecasts[np.arange(len(outcomes)), outcomes]
        # 0.93 is not beyond a clip of 0.07, though rounding makes it so by a hair.
        return (stated < self.clip) | (stated > 1 - self.clip + math.ulp(0.5)) | (stated >= 1)
