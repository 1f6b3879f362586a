"""What every scoring rule provides.

Forecasts come in one of two shapes, which the ledger checks when it admits them:

- Binary: shape (n,), the probability of yes. An outcome is 0 or 1.
- Otherwise: shape (n, classes), with rows that sum to 1. An outcome is a column.
"""

from abc import ABC, abstractmethod
from typing import ClassVar, Self

import numpy as np

from forecast_ledger.records.scores import Score
from forecast_ledger.records.sent.plans import LockedPlan
from forecast_ledger.scoring.arrays import Floats, Ints, Mask


class Rule(ABC):
    id: ClassVar[Score]

    @classmethod
    def of(cls, plan: LockedPlan) -> Self:
        """The rule under a plan's conventions."""
        return cls()

    @abstractmethod
    def loss(self, forecasts: Floats, outcomes: Ints) -> Floats:
        """One for each forecast. Lower is better."""

    def possible(self, forecasts: Floats) -> Floats:
        """The losses that could follow: a row for each outcome, and a column for each forecast.

        They are known when a forecast is issued, and give the range of its difference from another.
        """
        if forecasts.ndim == 1:
            return np.stack([self.loss(forecasts, np.array(outcome)) for outcome in (0, 1)])
        return self._by_class(forecasts)

    @abstractmethod
    def _by_class(self, forecasts: Floats) -> Floats:
        """`possible` for several classes, in a time proportional to the size of the result."""

    def widest(self, width: int) -> float:
        """The most that the losses of any two forecasts can differ. A binary event's width is 1."""
        certain = np.ones(1) if width == 1 else np.eye(1, width)
        return float(np.ptp(self.possible(certain)))

    def clipped(self, forecasts: Floats, outcomes: Ints) -> Mask | None:
        """Whose loss a clip changed, or None if the rule has no clip."""
        return None
