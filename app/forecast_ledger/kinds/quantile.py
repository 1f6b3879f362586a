"""Quantities that are forecast by their quantiles at the study's levels."""

from itertools import pairwise
from typing import Any

import numpy as np

from forecast_ledger.kinds.kind import Labels, Unfit
from forecast_ledger.kinds.quantity_kind import QuantityKind
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.phrases import some_of
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.records.results.calibrations import (
    IntervalCoverage,
    IntervalScoreParts,
    LevelCoverage,
)
from forecast_ledger.records.scores import Score
from forecast_ledger.records.sent.plans import LockedPlan, Plan
from forecast_ledger.records.sent.quantities import LEVEL_DECIMALS, level_name
from forecast_ledger.records.sent.studies import Study
from forecast_ledger.scoring.arrays import Floats
from forecast_ledger.scoring.calibration.quantities import Cases
from forecast_ledger.scoring.histories import quantiles_of
from forecast_ledger.scoring.rules.point_errors import AbsoluteError
from forecast_ledger.scoring.rules.weighted_interval import WeightedInterval

_LEVELS_NAMED = 25


class Quantile(QuantityKind):
    value_field, definition = "quantiles", ("levels", "unit")

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self._levels = tuple(study.levels or ())
        self._names = list(map(level_name, self._levels))
        self.rules = (WeightedInterval, AbsoluteError)[: 1 + (0.5 in self._levels)]
        distances = np.abs(np.subtract.outer(self._levels, self.fan_levels)).round(LEVEL_DECIMALS)
        # Every level that is nearest to one of the usual ones, so a symmetric set stays so.
        self._drawn = np.flatnonzero((distances == distances.min(axis=0, initial=1)).any(axis=1))
        self.fan_levels = tuple(self._levels[place] for place in self._drawn)

    @property
    def primary_scores(self) -> list[Score]:
        return ["wis"]

    def check_study(self) -> None:
        super().check_study()
        if not self._levels:
            message = "List the levels that every forecast must give, such as [0.1, 0.5, 0.9]."
            raise Invalid.about("levels", Code.MISSING, message)

    def width(self, labels: Labels) -> int:
        return len(self._levels)

    def _numbers(self, stated: dict[str, float]) -> list[float]:
        names = self._names
        if list(stated) == names:
            values = list(stated.values())
        elif stated.keys() == set(names):
            values = [stated[name] for name in names]
        else:
            raise self._other_levels(stated)
        if values != sorted(values):
            low, high = next(pair for pair in pairwise(names) if stated[pair[0]] > stated[pair[1]])
            message = (
                f"The quantile at {low} is {stated[low]}, which is above the {stated[high]} at "
                f"{high}. Send quantiles that never fall as the level rises."
            )
            raise Unfit("quantiles", Code.CROSSED_QUANTILES, message)
        return values

    def _other_levels(self, stated: dict[str, float]) -> Unfit:
        if extra := stated.keys() - self._names:
            code, what = Code.UNKNOWN_LEVEL, f"The study has no level {min(extra)}."
        else:
            code = Code.MISSING_LEVEL
            what = f"The level {min(self._names - stated.keys())} is missing."
        listed = some_of(self._names[:_LEVELS_NAMED], len(self._names))
        return Unfit("quantiles", code, f"{what} Send just these: {listed}.")

    def _stated(self, numbers: list[float]) -> dict[str, float]:
        return dict(zip(self._names, numbers, strict=True))

    def summarised(self, outcomes: Floats, plan: Plan) -> Floats:
        return quantiles_of(outcomes, np.array(self._levels))

    def fan(self, forecasts: Floats) -> Floats:
        return forecasts[:, self._drawn]

    def diagnostics(self, cases: Cases, plan: LockedPlan, bins: int | None) -> dict[str, Any]:
        rule, levels, intervals = WeightedInterval.of(plan, self._levels), [], []
        sides = cases.each(lambda quantiles, y: np.sign(quantiles - y[:, None]).astype(np.int8)).T
        for level, side in zip(self._levels, sides, strict=True):
            share, ends = cases.share(side >= 0)
            levels.append(LevelCoverage(level=level, at_or_below=share, interval=ends))
        for lower, upper in rule.central_intervals:
            share, ends = cases.share((sides[lower] <= 0) & (sides[upper] >= 0))
            level = round(1 - 2 * self._levels[lower], LEVEL_DECIMALS)
            intervals.append(IntervalCoverage(level=level, inside=share, interval=ends))
        found: dict[str, Any] = {"levels": levels, "intervals": intervals, "reasons": {}}
        if levels[0].interval is None:
            found["reasons"]["interval"] = "insufficient_data"
        if rule.symmetric:
            means = map(cases.mean, cases.each(rule.parts).T)
            found["parts"] = dict(zip(IntervalScoreParts.model_fields, means, strict=True))
        else:
            found["reasons"]["parts"] = "asymmetric_levels"
        return found
