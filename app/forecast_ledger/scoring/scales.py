"""The scale on which a plan scores a quantity."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from forecast_ledger.records.sent.plans import Plan, Transform
from forecast_ledger.scoring.arrays import Floats, Mask

_TRANSFORMS = {"log1p": np.log1p, "sqrt": np.sqrt}


@dataclass(frozen=True)
class Scale:
    """Values are held between two ends, and then transformed. Neither changes their order."""

    transform: Transform = "none"
    least: float = -math.inf
    most: float = math.inf

    @classmethod
    def of(cls, plan: Plan) -> Self:
        least, most = plan.range or (-math.inf, math.inf)
        return cls(plan.transform, least if plan.transform == "none" else max(least, 0), most)

    def __call__(self, values: Floats) -> Floats:
        if not self._has_ends:
            return values
        held = np.clip(values, self.least, self.most)
        return held if self.transform == "none" else _TRANSFORMS[self.transform](held, out=held)

    @property
    def ends(self) -> Floats:
        return self(np.array([self.least, self.most], float))

    @property
    def length(self) -> float:
        return float(np.ptp(self.ends))

    def beyond(self, forecasts: Floats, outcomes: Floats) -> Mask | None:
        """Where an outcome, or a value in an ascending row, is past an end. None if it has none."""
        if not self._has_ends:
            return None
        below = np.minimum(forecasts[:, 0], outcomes) < self.least
        outside: Mask = below | (np.maximum(forecasts[:, -1], outcomes) > self.most)
        return outside

    @property
    def _has_ends(self) -> bool:
        return self.least > -math.inf
