"""What the rules for probabilities share.

- Binary forecasts have the shape (n,), the probability of yes. An outcome is 0 or 1.
- Others have the shape (n, classes), with rows that sum to 1. An outcome is a column.
"""

from abc import abstractmethod

import numpy as np

from forecast_ledger.scoring.arrays import Floats, Ints
from forecast_ledger.scoring.rules.rule import Rule, Widths


class ProbabilityRule(Rule):
    """A rule for probabilities. Its `corners` are the losses under each outcome."""

    def possible(self, forecasts: Floats) -> Floats:
        """The losses that could follow: a row for each outcome, and a column for each forecast."""
        if forecasts.ndim == 1:
            return np.stack([self.loss(forecasts, np.array(outcome)) for outcome in (0, 1)])
        return self.by_class(forecasts)

    @abstractmethod
    def by_class(self, forecasts: Floats) -> Floats:
        """`possible` for several classes, in a time proportional to the size of the result."""

    def corners(self, forecasts: Floats, widths: Widths) -> Floats:
        return self.possible(forecasts)

    def corner_count(self, widths: Widths) -> int:
        return max(*widths, 2)

    def loss_and_corners(
        self, forecasts: Floats, outcomes: Ints, widths: Widths
    ) -> tuple[Floats, Floats]:
        possible, count = self.possible(forecasts), len(forecasts)
        return possible.take(outcomes.astype(np.intp) * count + np.arange(count)), possible

    def widest(self, width: int) -> float:
        certain = np.ones(1) if width == 1 else np.eye(1, width)
        return float(np.ptp(self.possible(certain)))
