"""The Brier score."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from forecast_ledger.records.sent.plans import LockedPlan
from forecast_ledger.scoring.arrays import Floats, Ints
from forecast_ledger.scoring.rules.probability_rule import ProbabilityRule


@dataclass(frozen=True)
class Brier(ProbabilityRule):
    """The squared distance from the forecast to the outcome (Brier, 1950).

    `sum` adds (p_k - [outcome = k])^2 over the classes and runs from 0 to 2. `half` is half of
    that, so (p - y)^2 for two classes. `mean` divides the sum by the number of classes.
    """

    id = "brier"
    scale: Literal["half", "sum", "mean"] = "half"

    @classmethod
    def of(cls, plan: LockedPlan) -> Self:
        return cls(plan.brier_scale or "half")

    def divisor(self, classes: int) -> int:
        """What the sum over the classes is divided by."""
        return {"sum": 1, "half": 2, "mean": classes}[self.scale]

    def loss(self, forecasts: Floats, outcomes: Ints) -> Floats:
        if forecasts.ndim == 1:
            half: Floats = np.square(forecasts - outcomes)
            return 2 * half if self.scale == "sum" else half
        errors = forecasts.copy()
        errors[np.arange(len(outcomes)), outcomes] -= 1
        losses: Floats = np.square(errors).sum(axis=1) / self.divisor(forecasts.shape[1])
        return losses

    def by_class(self, forecasts: Floats) -> Floats:
        losses: Floats = np.square(forecasts).sum(axis=1) + (1 - 2 * forecasts.T)
        return losses / self.divisor(forecasts.shape[1])
