"""Quantities that are forecast by one number."""

from typing import Any

import numpy as np

from forecast_ledger.kinds.quantity_kind import QuantityKind
from forecast_ledger.records.sent.plans import LockedPlan, Plan
from forecast_ledger.scoring.arrays import Floats
from forecast_ledger.scoring.calibration.quantities import Cases, mincer_zarnowitz
from forecast_ledger.scoring.rules.point_errors import AbsoluteError, SquaredError
from forecast_ledger.scoring.scales import Scale


class Point(QuantityKind):
    rules = (SquaredError, AbsoluteError)
    value_field, fewest_outcomes, fan_levels = "value", 1, (0.5,)

    def _numbers(self, stated: float) -> list[float]:
        return [stated]

    def _stated(self, numbers: list[float]) -> float:
        return numbers[0]

    def summarised(self, outcomes: Floats, plan: Plan) -> Floats:
        """Whichever of the mean and the median does best under the plan's score."""
        middle = np.mean if plan.primary_score == "squared_error" else np.median
        return np.array([middle(outcomes)])

    def diagnostics(self, cases: Cases, plan: LockedPlan, bins: int | None) -> dict[str, Any]:
        scale, forecasts = Scale.of(plan), cases.each(lambda values, _: values[:, 0])
        fit = mincer_zarnowitz(cases, scale(forecasts), scale(cases.outcomes))
        return {"mincer_zarnowitz": fit, "reasons": {}}
