"""What the kinds share whose forecasts are probabilities."""

from collections.abc import Iterable
from typing import Any, ClassVar, Literal

import numpy as np

from forecast_ledger.kinds.kind import Kind, Unfit
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.records.sent.benchmarks import BaseRateBenchmark
from forecast_ledger.records.sent.plans import Combination, Plan
from forecast_ledger.records.sent.quantities import QUANTITY_FIELDS
from forecast_ledger.scoring.arrays import Floats
from forecast_ledger.scoring.pools import linear_pool, log_odds_pool


class ProbabilityKind(Kind):
    brier_scale: ClassVar[Literal["half", "sum"]]
    """What a plan locks if it does not say."""
    outcome_type = np.int16
    benchmarks = ("uniform", "constant", "base_rate", "model")
    pools = ("linear", "log_odds")
    unused_conventions = ("transform", "range")

    def check_plan(self, plan: Plan, prefix: str = "") -> None:
        super().check_plan(plan, prefix)
        if "clip" not in plan.model_fields_set:
            message = "This field is required. Add it, such as 1e-6, or null for no clipping."
            raise Invalid.about(f"{prefix}clip", Code.MISSING, message)
        prior = plan.benchmark.prior if isinstance(plan.benchmark, BaseRateBenchmark) else None
        if prior is not None and isinstance(prior, dict) == self.scalar:
            message = f"In a {self.study.kind} study, send it as a forecast's `{self.value_field}`."
            raise Invalid.about(f"{prefix}benchmark.prior", Code.NOT_ALLOWED, message)

    def conventions(self, plan: Plan) -> dict[str, Any]:
        return {"brier_scale": plan.brier_scale or self.brier_scale, "clip": plan.clip}

    def pooled(self, pool: Combination, members: Iterable[Floats]) -> Floats:
        if pool.kind == "linear":
            return linear_pool(members, pool.shares)
        return log_odds_pool(members, pool.shares, clip=pool.clip)

    def _refuse_quantities(self, forecasts: Columns, row: int) -> None:
        for name in QUANTITY_FIELDS:
            if forecasts[name][row] is not None:
                message = f"The study is {self.study.kind}. Send just `{self.value_field}`."
                raise Unfit(name, Code.NOT_ALLOWED, message)
