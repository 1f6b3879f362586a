"""What every kind of study provides. HTTP, a replay and `score` all check through it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, Literal

import numpy as np

from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.phrases import in_words, some_of
from forecast_ledger.records.refusals import Faults, Invalid
from forecast_ledger.records.scores import SCORES, Score
from forecast_ledger.records.sent.plans import BaseRateBenchmark, ConstantBenchmark, Plan
from forecast_ledger.records.sent.studies import Study
from forecast_ledger.scoring.arrays import Floats
from forecast_ledger.scoring.rules.rule import Rule

Labels = Sequence[str]
"""An event's outcomes, in order. Empty unless the study is categorical or ordinal."""

LabelsAt = Callable[[int], Labels | None]
"""The labels of the event on some row of a batch, or None if the row has no value to check."""


class Unfit(Exception):
    """A value that does not fit its event."""

    def __init__(self, field: str, code: Code, message: str) -> None:
        super().__init__(field, code, message)


class Kind(ABC):
    rules: ClassVar[tuple[type[Rule], ...]]
    """The scores that the study shows, any of which may be its primary one."""
    value_field: ClassVar[str]
    """The field of a forecast that holds its value, unless it is sent as prices."""
    scalar: ClassVar[bool]
    """Whether a forecast is one number. If not, it is a row of them."""
    brier_scale: ClassVar[Literal["half", "sum"]]
    """What a plan locks if it does not say."""
    outcome_type: ClassVar[type[np.signedinteger[Any]]] = np.int16

    def __init__(self, study: Study) -> None:
        self.study = study

    @property
    def scores(self) -> list[Score]:
        return [rule.id for rule in self.rules]

    def require_score(self, score: Score, field: str) -> None:
        if score not in self.scores:
            message = (
                f"A {self.study.kind} study cannot use {SCORES[score].phrase}. "
                f"Choose {in_words(self.scores, 'or')}."
            )
            raise Invalid.about(field, Code.NOT_ALLOWED, message)

    def check_plan(self, plan: Plan, prefix: str = "") -> None:
        """`prefix` is the path to the plan's fields in the request."""
        self.require_score(plan.primary_score, f"{prefix}primary_score")
        if isinstance(plan.benchmark, ConstantBenchmark):
            self._check_constant(plan.benchmark, f"{prefix}benchmark.{self.value_field}")
        prior = plan.benchmark.prior if isinstance(plan.benchmark, BaseRateBenchmark) else None
        if prior is not None and isinstance(prior, dict) == self.scalar:
            message = f"In a {self.study.kind} study, send it as a forecast's `{self.value_field}`."
            raise Invalid.about(f"{prefix}benchmark.prior", Code.NOT_ALLOWED, message)

    def _check_constant(self, benchmark: ConstantBenchmark, field: str) -> None:
        if set(benchmark.model_dump(exclude_none=True)) != {"kind", self.value_field}:
            message = (
                f"In a {self.study.kind} study, a constant benchmark has just `{self.value_field}`."
            )
            raise Invalid.about(field, Code.MISSING, message)

    def check_study(self) -> None:
        if self.study.outcomes:
            message = (
                f"A {self.study.kind} study has no labels. Remove them, or set kind to categorical."
            )
            raise Invalid.about("outcomes", Code.NOT_ALLOWED, message)

    def check_events(self, events: Columns, faults: Faults) -> None:
        for row, labels in enumerate(events["outcomes"]):
            if labels:
                message = (
                    f"An event of a {self.study.kind} study has no labels. Remove its outcomes."
                )
                faults.add(row, "outcomes", Code.NOT_ALLOWED, message)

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
    def stored_outcome(self, outcome: bool | str, labels: Labels) -> int:
        """The number that the rules take for an outcome. Raises `Unfit`."""

    @abstractmethod
    def sent_outcome(self, outcome: float, labels: Labels) -> bool | str:
        """The inverse of `stored_outcome`."""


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


def list_labels(labels: Labels) -> str:
    return some_of((f"'{label}'" for label in labels[:10]), len(labels))
