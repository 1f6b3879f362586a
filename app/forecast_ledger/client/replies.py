"""The server's replies, extended so that they print as text and convert to data frames."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from forecast_ledger.client.frames import Tabular
from forecast_ledger.present.columns import (
    columns_of,
    decision_columns,
    leaderboard_columns,
    pair_columns,
    repeated,
)
from forecast_ledger.present.document import Document
from forecast_ledger.present.markdown import markdown
from forecast_ledger.present.sections import (
    board,
    calibration,
    changes,
    report,
    sensitivity,
    slices,
    status,
    study,
    trading,
)
from forecast_ledger.present.sections.comparisons import comparison, conditional, pairs
from forecast_ledger.present.terminal import text
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.results import (
    calibrations,
    common,
    comparisons,
    conditionals,
    decisions,
    leaderboards,
    registrations,
    reports,
    sensitivities,
    statuses,
)
from forecast_ledger.records.results import changes as change_records
from forecast_ledger.records.results import slices as slice_records
from forecast_ledger.records.sent import keys, plans, studies

_LABELS = {"lead_time", "pre_registered", "exploratory", "final"}
_NOT_IN_A_ROW = {*common.Result.model_fields, "anytime", "diebold_mariano", "by_period"}


def printing(document: Callable[[Any], Document]) -> Callable[[Any], str]:
    return lambda reply: text(document(reply))


class Printed(Tabular, BaseModel):
    """A reply whose text is its repr too, and which is one row unless it says otherwise."""

    model_config = ConfigDict(defer_build=True)

    def __repr__(self) -> str:
        return str(self)

    def to_columns(self) -> Columns:
        return {name: [value] for name, value in self.model_dump(mode="json").items()}


class Study(Printed, studies.StudyRead):
    __str__ = printing(study.document)


class LockedPlan(Printed, plans.LockedPlan):
    __str__ = printing(study.plan)


class Registered(Study, registrations.Registered):
    """A study that has just been registered. Read its `notes`."""


class Locked(LockedPlan, registrations.Locked):
    """A plan that has just been locked. Read its `notes`."""


class KeyIssued(Printed, keys.KeyIssued):
    """A new key. Its secret is `key`, which is left out when this is printed or logged."""

    key: str = Field(repr=False)

    def __str__(self) -> str:
        return f"<{self.role} key {self.id}; its secret is in .key>"


class Leaderboard(Printed, leaderboards.Leaderboard):
    __str__ = printing(board.document)

    def to_columns(self) -> Columns:
        return leaderboard_columns(self)


class SlicedLeaderboard(Leaderboard, slice_records.SlicedLeaderboard):
    __str__ = printing(slices.document)

    def to_columns(self) -> Columns:
        return slices.columns(self)


class Changes(Printed, change_records.Changes):
    __str__ = printing(changes.document)

    def to_columns(self) -> Columns:
        return changes.columns(self)


class Status(Printed, statuses.Status):
    __str__ = printing(status.document)

    def to_columns(self) -> Columns:
        return status.columns(self)


class Comparison(Printed, comparisons.Comparison):
    __str__ = printing(lambda pair: replace(comparison(pair), withheld=None))

    def to_columns(self) -> Columns:
        """One row, with the figures of both tests."""
        row = self.model_dump(include=set(comparisons.Comparison.model_fields) - _NOT_IN_A_ROW)
        for name in ("anytime", "diebold_mariano"):
            test = getattr(self, name).model_dump(exclude={"curve", "fallback"})
            row |= {f"{name}_{field}": value for field, value in _with_ends(test).items()}
        return _columns([row], self)


class ServedComparison(Comparison):
    """With a server behind it, its text gives the command that lists what holds up a verdict."""

    __str__ = printing(comparison)


class PairTable(Printed, comparisons.PairTable):
    __str__ = printing(pairs)

    def to_columns(self) -> Columns:
        return pair_columns(self)


class Calibration(Printed, calibrations.Calibration):
    __str__ = printing(calibration.document)

    def to_columns(self) -> Columns:
        """The reliability table: one row for each bin of each outcome."""
        rows = [
            _with_ends({"model": self.model, "outcome": label, **row.model_dump()})
            for label, curves in calibration.curves_by_label(self).items()
            for row in curves.bins or ()
        ]
        return _columns(rows, self)


class Conditional(Printed, conditionals.Conditional):
    __str__ = printing(conditional)

    def to_columns(self) -> Columns:
        """One row for the constant and one for each covariate, with the test's figures on each."""
        test = self.model_dump(include={"a", "b", "origins", "statistic", "p_value", "reason"})
        blank = dict.fromkeys(["covariate", *conditionals.Slope.model_fields])
        terms = [self.intercept.model_dump() if self.intercept else {}]
        terms += [slope.model_dump() for slope in self.slopes]
        return _columns([test | _with_ends(blank | term) for term in terms], self)


class Sensitivity(Printed, sensitivities.Sensitivity):
    __str__ = printing(sensitivity.document)

    def to_columns(self) -> Columns:
        return _columns([variation.model_dump() for variation in self.variations], self)


class Decisions(Printed, decisions.Decisions):
    __str__ = printing(trading.document)

    def to_columns(self) -> Columns:
        return decision_columns(self)


class Report(Printed, reports.Report):
    def __str__(self) -> str:
        return markdown(report.document(self))

    def _repr_markdown_(self) -> str:
        """For a notebook."""
        return str(self)

    def to_columns(self) -> Columns:
        return leaderboard_columns(self.leaderboard)


def _with_ends(row: dict[str, Any]) -> dict[str, Any]:
    lower, upper = row.pop("interval") or (None, None)
    return row | {"interval_lower": lower, "interval_upper": upper}


def _columns(rows: list[dict[str, Any]], result: common.Result) -> Columns:
    """Each row says what kind of view it is from, since a file has nowhere else to."""
    about = {
        "plan": result.plan.number,
        **result.model_dump(mode="json", include=_LABELS),
        **result.as_of.model_dump(mode="json"),
    }
    return columns_of(rows, rows[0] if rows else ()) | repeated(about, len(rows))
