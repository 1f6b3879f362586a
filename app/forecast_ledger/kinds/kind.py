"""What every kind of study provides. HTTP, a replay and `score` all check through it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import compress, count
from typing import Any, ClassVar

import numpy as np

from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.phrases import in_words, some_of
from forecast_ledger.records.refusals import Faults, Invalid
from forecast_ledger.records.scores import SCORES, Score
from forecast_ledger.records.sent.benchmarks import ConstantBenchmark
from forecast_ledger.records.sent.plans import Combination, LockedPlan, Plan
from forecast_ledger.records.sent.studies import Study
from forecast_ledger.scoring.arrays import Floats
from forecast_ledger.scoring.rules.rule import Rule

Labels = Sequence[str]
"""An event's outcomes, in order. Empty unless the study is categorical or ordinal."""

LabelsAt = Callable[[int], Labels | None]
"""The labels of the event on some row of a batch, or None if the row has no value to check."""


SentOutcome = bool | float | str

_DEFINING_KINDS = {
    "outcomes": "categorical",
    "levels": "quantile",
    "unit": "quantile, sample or point",
}


class Unfit(Exception):
    """A value that does not fit its event."""

    def __init__(self, field: str, code: Code, message: str) -> None:
        super().__init__(field, code, message)


class Kind(ABC):
    rules: tuple[type[Rule], ...]
    """The scores that the study shows."""
    value_field: ClassVar[str]
    """The field of a forecast that holds its value, unless it is sent as prices."""
    scalar: ClassVar[bool] = False
    """Whether a forecast is one probability. If not, it is a row of numbers."""
    ragged: ClassVar[bool] = False
    """Whether forecasts of one event may differ in how many numbers they hold."""
    outcome_type: ClassVar[type[np.number[Any]]]
    benchmarks: ClassVar[tuple[str, ...]]
    pools: ClassVar[tuple[str, ...]]
    """The kinds of each that a plan may name."""
    unused_conventions: ClassVar[tuple[str, ...]]
    """The fields of a plan that mean nothing here. It may not set them, and does not lock them."""
    definition: ClassVar[tuple[str, ...]] = ()
    """Which of `outcomes`, `levels` and `unit` the study may have, and but for levels an event."""

    def __init__(self, study: Study) -> None:
        self.study = study

    @property
    def scores(self) -> list[Score]:
        return [rule.id for rule in self.rules]

    @property
    def primary_scores(self) -> list[Score]:
        return self.scores

    def rules_under(self, plan: LockedPlan) -> list[Rule]:
        return [rule.of(plan) for rule in self.rules]

    def require_score(self, score: Score, field: str, *, primary: bool = False) -> None:
        if score not in (allowed := self.primary_scores if primary else self.scores):
            use = "rank by" if score in self.scores else "use"
            message = (
                f"A {self.study.kind} study cannot {use} {SCORES[score].phrase}. "
                f"Choose {in_words(allowed, 'or')}."
            )
            raise Invalid.about(field, Code.NOT_ALLOWED, message)

    def check_plan(self, plan: Plan, prefix: str = "") -> None:
        """`prefix` is the path to the plan's fields in the request."""
        self.require_score(plan.primary_score, f"{prefix}primary_score", primary=True)
        self._require_kind(plan.benchmark.kind, self.benchmarks, f"{prefix}benchmark.kind")
        for number, pool in enumerate(plan.combinations):
            self._require_kind(pool.kind, self.pools, f"{prefix}combinations.{number}.kind")
        for name in self.unused_conventions:
            if getattr(plan, name) != Plan.model_fields[name].default:
                raise Invalid.about(prefix + name, Code.NOT_ALLOWED, self._has_no(name))
        if isinstance(plan.benchmark, ConstantBenchmark):
            self._check_constant(plan.benchmark, f"{prefix}benchmark.{self.value_field}")

    def conventions(self, plan: Plan) -> dict[str, Any]:
        """What a plan locks in the fields whose default depends on the kind. None is a null."""
        return {}

    def _require_kind(self, kind: str, allowed: Sequence[str], field: str) -> None:
        if kind not in allowed:
            message = (
                f"A {self.study.kind} study cannot use {kind}. Choose {in_words(allowed, 'or')}."
            )
            raise Invalid.about(field, Code.NOT_ALLOWED, message)

    def _has_no(self, field: str) -> str:
        return f"`{field}` does not apply to a {self.study.kind} study. Remove it."

    def _check_constant(self, benchmark: ConstantBenchmark, field: str) -> None:
        if set(benchmark.model_dump(exclude_none=True)) != {"kind", self.value_field}:
            message = (
                f"In a {self.study.kind} study, a constant benchmark has just `{self.value_field}`."
            )
            raise Invalid.about(field, Code.MISSING, message)

    def check_study(self) -> None:
        for name, kind in _DEFINING_KINDS.items():
            if getattr(self.study, name) and name not in self.definition:
                message = f"{self._has_no(name)} Or set `kind` to {kind}."
                raise Invalid.about(name, Code.NOT_ALLOWED, message)

    def check_events(self, events: Columns, faults: Faults) -> None:
        for name in ("outcomes", "unit"):
            for row in compress(count(), () if name in self.definition else events[name]):
                faults.add(row, name, Code.NOT_ALLOWED, self._has_no(name))

    def width(self, labels: Labels) -> int:
        """How many numbers a forecast of an event holds or, if that is `ragged`, may hold."""
        return len(labels) or 1

    @abstractmethod
    def stored_values(self, forecasts: Columns, labels_at: LabelsAt, faults: Faults) -> Columns:
        """Checks a batch's values, and gives the stored `probability` and `probabilities`."""

    @abstractmethod
    def sent_value(self, text: str, labels: Labels) -> Mapping[str, object]:
        """The fields of the forecast that a stored `probabilities` was made from."""

    def as_scored(self, values: Floats) -> Floats:
        """Some equally wide forecasts, from the form that was sent to the one that is scored."""
        return values

    @abstractmethod
    def listed_values(self, values: Floats, labels: Iterable[Labels]) -> list[Any]:
        """Some equally wide forecasts, as `value_field` holds them."""

    @abstractmethod
    def stored_outcome(self, outcome: SentOutcome, labels: Labels) -> float:
        """The number that the rules take for an outcome. Raises `Unfit`."""

    @abstractmethod
    def sent_outcome(self, outcome: float, labels: Labels) -> SentOutcome:
        """The inverse of `stored_outcome`."""

    @abstractmethod
    def constant(self, benchmark: ConstantBenchmark, labels: Labels) -> list[float]:
        """The benchmark's forecast of an event, or nothing if it has none for such labels."""

    @abstractmethod
    def pooled(self, pool: Combination, members: Iterable[Floats]) -> Floats:
        """The pool's forecasts, given each member's of the same events."""


def each_row(
    count: int, labels_at: LabelsAt, faults: Faults, check: Callable[[int, Labels], str | None]
) -> list[str | None]:
    """The text that `check` gives for each row that has labels. Collects what is `Unfit`."""
    texts: list[str | None] = [None] * count
    for row in range(count):
        if (labels := labels_at(row)) is not None:
            try:
                texts[row] = check(row, labels)
            except Unfit as unfit:
                faults.add(row, *unfit.args)
    return texts


def holding(forecasts: Columns, fields: Iterable[str]) -> list[str]:
    """Which of some fields any row of a batch has."""
    return [name for name in fields if forecasts[name].count(None) < len(forecasts[name])]


def list_labels(labels: Labels) -> str:
    return some_of((f"'{label}'" for label in labels[:10]), len(labels))
