"""What the kinds share whose outcome is a number. Each forecast is stored as an array."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

import numpy as np
import orjson

from forecast_ledger.kinds.kind import Kind, Labels, LabelsAt, SentOutcome, Unfit, each_row, holding
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.refusals import Faults, Invalid
from forecast_ledger.records.sent.benchmarks import BaseRateBenchmark, ConstantBenchmark
from forecast_ledger.records.sent.forecasts import VALUE_FIELDS
from forecast_ledger.records.sent.plans import Combination, LockedPlan, Plan
from forecast_ledger.scoring.arrays import Floats
from forecast_ledger.scoring.calibration.quantities import Cases
from forecast_ledger.scoring.pools import mean_pool, median_pool
from forecast_ledger.scoring.rules.quantity_rule import QuantityRule
from forecast_ledger.scoring.rules.rule import Rule
from forecast_ledger.scoring.scales import Scale


class QuantityKind(Kind):
    rules: tuple[type[QuantityRule], ...]
    outcome_type = np.float64
    benchmarks = ("model", "constant", "base_rate", "persistence", "none")
    pools: ClassVar[tuple[str, ...]] = ("linear", "median")
    unused_conventions = ("clip", "brier_scale", "log_base", "margin_removal", "decision_rules")
    definition: ClassVar[tuple[str, ...]] = ("unit",)
    fewest_outcomes: ClassVar[int] = 2
    """That a benchmark can make a forecast from."""
    fan_levels: tuple[float, ...] = (0.025, 0.1, 0.25, 0.5, 0.75, 0.9, 0.975)
    """The quantiles of a forecast that are drawn."""

    @abstractmethod
    def _numbers(self, stated: Any) -> list[float]:
        """What is stored of a forecast's `value_field`. Raises `Unfit`."""

    @abstractmethod
    def _stated(self, numbers: list[float]) -> Any:
        """The inverse of `_numbers`."""

    @abstractmethod
    def summarised(self, outcomes: Floats, plan: Plan) -> Floats:
        """The forecast of someone to whom these outcomes are all equally likely."""

    @abstractmethod
    def diagnostics(self, cases: Cases, plan: LockedPlan, bins: int | None) -> dict[str, Any]:
        """The fields of a `Calibration` that are this kind's own, with their `reasons`."""

    def fan(self, forecasts: Floats) -> Floats:
        """Their quantiles at `fan_levels`."""
        quantiles: Floats = np.quantile(forecasts, self.fan_levels, axis=1).T
        return quantiles

    def rules_under(self, plan: LockedPlan) -> list[Rule]:
        return [rule.of(plan, tuple(self.study.levels or ())) for rule in self.rules]

    def check_plan(self, plan: Plan, prefix: str = "") -> None:
        super().check_plan(plan, prefix)
        field = None
        if isinstance(plan.benchmark, BaseRateBenchmark):
            if plan.benchmark.prior is not None:
                field, message = "benchmark.prior", self._has_no("prior")
            elif (plan.benchmark.window or self.fewest_outcomes) < self.fewest_outcomes:
                field, message = "benchmark.window", "One outcome has no spread. Take more."
        elif not plan.has_benchmark and self.study.live:
            field = "benchmark.kind"
            message = "A live study needs a benchmark, or a model could gain by skipping events."
        elif not plan.has_benchmark and plan.matching == "benchmark_fill":
            field, message = "matching", "There is no benchmark to fill gaps with. Name one."
        if field:
            raise Invalid.about(prefix + field, Code.NOT_ALLOWED, message)
        if (scale := Scale.of(plan)).least >= scale.most:
            message = "Send the least value, then a greater one. With a transform, that is above 0."
            raise Invalid.about(f"{prefix}range", Code.OUT_OF_RANGE, message)

    def _check_constant(self, benchmark: ConstantBenchmark, field: str) -> None:
        super()._check_constant(benchmark, field)
        try:
            self.constant(benchmark, ())
        except Unfit as unfit:
            raise Invalid.about(field, *unfit.args[1:]) from None

    def stored_values(self, forecasts: Columns, labels_at: LabelsAt, faults: Faults) -> Columns:
        own, stated = self.value_field, forecasts[self.value_field]
        others = holding(forecasts, sorted({*VALUE_FIELDS} - {own, "withdrawn"}))

        def check(row: int, labels: Labels) -> str:
            if stated[row] is None or (
                others and any(forecasts[n][row] is not None for n in others)
            ):
                code = Code.MISSING if stated[row] is None else Code.NOT_ALLOWED
                raise Unfit(own, code, f"This is a {self.study.kind} study. Send just `{own}`.")
            return orjson.dumps(self._numbers(stated[row])).decode()

        texts = each_row(len(stated), labels_at, faults, check)
        return {"probability": forecasts["probability"], "probabilities": texts}

    def sent_value(self, text: str, labels: Labels) -> Mapping[str, object]:
        return {self.value_field: self._stated(orjson.loads(text))}

    def listed_values(self, values: Floats, labels: Iterable[Labels]) -> list[Any]:
        return list(map(self._stated, values.tolist()))

    def stored_outcome(self, outcome: SentOutcome, labels: Labels) -> float:
        if not isinstance(outcome, float):
            raise Unfit("outcome", Code.INVALID_OUTCOME, "Send a number, without quotes.")
        return outcome

    def sent_outcome(self, outcome: float, labels: Labels) -> float:
        return float(outcome)

    def constant(self, benchmark: ConstantBenchmark, labels: Labels) -> list[float]:
        return self._numbers(getattr(benchmark, self.value_field))

    def pooled(self, pool: Combination, members: Iterable[Floats]) -> Floats:
        return mean_pool(members, pool.shares) if pool.kind == "linear" else median_pool(members)
