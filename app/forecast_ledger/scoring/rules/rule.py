"""What every scoring rule provides.

A rule takes forecasts that are all as wide: a number for each, or a row. The ledger has checked
them when it admitted them.
"""

from abc import ABC, abstractmethod
from typing import ClassVar, Self

from forecast_ledger.records.scores import Score
from forecast_ledger.records.sent.plans import LockedPlan
from forecast_ledger.scoring.arrays import Floats, Mask, Outcomes

Widths = tuple[int, ...]
"""How many numbers each of the forecasts that are to be compared may hold."""


class Rule(ABC):
    id: ClassVar[Score]
    backed_by: ClassVar[Score | None] = None
    """If a forecaster can gain by sending what it does not believe, a score where it cannot."""

    @classmethod
    def of(cls, plan: LockedPlan) -> Self:
        """The rule under a plan's conventions."""
        return cls()

    @abstractmethod
    def loss(self, forecasts: Floats, outcomes: Outcomes) -> Floats:
        """One for each forecast. Lower is better."""

    @abstractmethod
    def corners(self, forecasts: Floats, widths: Widths) -> Floats:
        """A column for each forecast, from which to find how far its loss can be from another's.

        That is known before the outcome: `extremes` gives it from the difference of two columns.
        """

    @abstractmethod
    def corner_count(self, widths: Widths) -> int:
        """How many rows `corners` has."""

    def loss_and_corners(
        self, forecasts: Floats, outcomes: Outcomes, widths: Widths
    ) -> tuple[Floats, Floats]:
        return self.loss(forecasts, outcomes), self.corners(forecasts, widths)

    def extremes(self, gaps: Floats) -> tuple[Floats, Floats]:
        """The least and the most that one loss less another can be, given their corners' gaps."""
        return gaps.min(axis=0), gaps.max(axis=0)

    @property
    def unbounded(self) -> bool:
        """Whether any two forecasts' losses can differ without limit. Tests then do without one."""
        return False

    @abstractmethod
    def widest(self, width: int) -> float:
        """The most that the losses of any two forecasts can differ. It may be infinite."""

    def clipped(self, forecasts: Floats, outcomes: Outcomes) -> Mask | None:
        """Which forecasts or outcomes were held within bounds, or None if the rule has none."""
        return None
