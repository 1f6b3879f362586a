"""What the rules for quantities share.

Forecasts have the shape (n, width), and each row ascends. A point forecast is a row of one.
"""

from abc import abstractmethod
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Self

import numpy as np

from forecast_ledger.records.sent.plans import LockedPlan
from forecast_ledger.scoring.arrays import Floats, Mask
from forecast_ledger.scoring.rules.rule import Rule, Widths
from forecast_ledger.scoring.scales import Scale


@dataclass(frozen=True)
class QuantityRule(Rule):
    scale: Scale = field(default_factory=Scale)
    levels: tuple[float, ...] = ()
    """The levels of a row's values, if they are quantiles."""

    @classmethod
    def of(cls, plan: LockedPlan, levels: tuple[float, ...] = ()) -> Self:
        return cls(Scale.of(plan), levels)

    def clipped(self, forecasts: Floats, outcomes: Floats) -> Mask | None:
        return self.scale.beyond(forecasts, outcomes)


class MeanQuantileScore(QuantityRule):
    """The mean over a row of 2 (1[y < q] - t)(q - y), where the value q has the level t.

    It runs from 0 to infinity, in the quantity's unit. Rules differ in the levels that they give.
    """

    @abstractmethod
    def levels_of(self, width: int) -> Floats: ...

    def loss(self, forecasts: Floats, outcomes: Floats) -> Floats:
        # Repeating is quicker than broadcasting over such short rows.
        errors = self.scale(outcomes).repeat(width := forecasts.shape[1]).reshape(forecasts.shape)
        np.subtract(self.scale(forecasts), errors, out=errors)
        slopes = (errors > 0).astype(np.float64)
        slopes -= self.levels_of(width)
        losses: Floats = np.einsum("ij,ij->i", slopes, errors) * (2 / width)
        return losses

    def corners(self, forecasts: Floats, widths: Widths) -> Floats:
        """The loss is convex in y, so it is the highest of some lines. These are their intercepts.

        Line j is the loss where j of the values are below y. Its slope depends only on j / width.
        Two convex functions are furthest apart where their slopes are equal, so the differences of
        the intercepts have the same least and most as the difference of the losses. Between two of
        its own slopes, a forecast's line turns about a point, and its intercept is interpolated.
        """
        width = forecasts.shape[1]
        values, levels = self.scale(forecasts).T * (2 / width), self.levels_of(width)[:, None]
        intercepts = np.zeros((width + 1, len(forecasts)))
        np.cumsum(((1 - levels) * values)[::-1], axis=0, out=intercepts[-2::-1])
        intercepts[1:] -= (levels * values).cumsum(axis=0)
        if len(widths) == 1:
            return intercepts
        places = _shares_below(widths) * width
        before = np.minimum(places.astype(np.intp), width - 1)
        onwards = (places - before)[:, None]
        between: Floats = intercepts[before] * (1 - onwards) + intercepts[before + 1] * onwards
        return between

    def corner_count(self, widths: Widths) -> int:
        return len(_shares_below(widths))

    def widest(self, width: int) -> float:
        middle = float(self.levels_of(width).mean())
        return 2 * max(middle, 1 - middle) * self.scale.length


@lru_cache(64)
def _shares_below(widths: Widths) -> Floats:
    """Every share of its values that a forecast of one of these widths can have below y."""
    return np.unique(np.concatenate([np.arange(width + 1) / width for width in widths]))
