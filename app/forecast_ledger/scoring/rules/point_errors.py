"""The absolute and the squared error of a point forecast, or of a wider forecast's median."""

import math

import numpy as np

from forecast_ledger.scoring.arrays import Floats
from forecast_ledger.scoring.rules.quantity_rule import QuantityRule
from forecast_ledger.scoring.rules.rule import Widths


class _PointError(QuantityRule):
    def corner_count(self, widths: Widths) -> int:
        return 2

    def _points(self, forecasts: Floats) -> Floats:
        if self.levels:
            return self.scale(forecasts[:, self.levels.index(0.5)])
        width = forecasts.shape[1]
        points: Floats = self.scale(forecasts[:, (width - 1) // 2 : width // 2 + 1]).mean(axis=1)
        return points


class AbsoluteError(_PointError):
    """|x - y|, from 0 to infinity. The median of what is expected minimises it."""

    id = "absolute_error"

    def loss(self, forecasts: Floats, outcomes: Floats) -> Floats:
        losses: Floats = np.abs(self._points(forecasts) - self.scale(outcomes))
        return losses

    def corners(self, forecasts: Floats, widths: Widths) -> Floats:
        values: Floats = self._points(forecasts) * np.array([[1.0], [-1.0]])
        return values

    def widest(self, width: int) -> float:
        return self.scale.length


class SquaredError(_PointError):
    """(x - y)^2, from 0 to infinity. The mean of what is expected minimises it.

    The difference of two is linear in y, so its extremes are at the ends of the plan's range.
    """

    id = "squared_error"

    def loss(self, forecasts: Floats, outcomes: Floats) -> Floats:
        return np.square(self._points(forecasts) - self.scale(outcomes))

    @property
    def unbounded(self) -> bool:
        return math.isinf(self.scale.most)

    def corners(self, forecasts: Floats, widths: Widths) -> Floats:
        """With no range, all that matters is whether two forecasts differ."""
        points = self._points(forecasts)
        if self.unbounded:
            return np.stack([points, points])
        return np.square(points - self.scale.ends[:, None])

    def extremes(self, gaps: Floats) -> tuple[Floats, Floats]:
        if self.unbounded:
            return np.where(gaps[0], -np.inf, 0), np.where(gaps[0], np.inf, 0)
        return super().extremes(gaps)

    def widest(self, width: int) -> float:
        return self.scale.length**2
