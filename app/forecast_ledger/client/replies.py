"""The server's replies, with what a person at a prompt wants: they print, and become frames."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from forecast_ledger.client.frames import Tabular
from forecast_ledger.present.columns import decision_columns, leaderboard_columns, pair_columns
from forecast_ledger.present.markdown import markdown
from forecast_ledger.present.sections.report import document
from forecast_ledger.present.views.board import board_text
from forecast_ledger.present.views.calibrations import calibration_text, reliability_rows
from forecast_ledger.present.views.comparisons import comparison_text, pairs_text
from forecast_ledger.present.views.conditionals import conditional_text
from forecast_ledger.present.views.decisions import decisions_text
from forecast_ledger.present.views.sensitivities import sensitivity_text
from forecast_ledger.present.views.studies import plan_text, study_text
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.results import (
    calibrations,
    common,
    comparisons,
    conditionals,
    decisions,
    leaderboards,
    reports,
    sensitivities,
)
from forecast_ledger.records.sent import keys, plans, studies

_LABELS = {"lead_time", "pre_registered", "exploratory", "final"}
_NOT_IN_A_ROW = {*common.Result.model_fields, "anytime", "diebold_mariano", "by_period"}


class Printed(Tabular, BaseModel):
    """A reply whose text is its repr too, and which is one row unless it says otherwise."""

    model_config = ConfigDict(defer_build=True)

    def __repr__(self) -> str:
        return str(self)

    def to_columns(self) -> Columns:
        return {name: [value] for name, value in self.model_dump(mode="json").items()}


class Study(Printed, studies.StudyRead):
    __str__ = study_text


class LockedPlan(Printed, plans.LockedPlan):
    __str__ = plan_text


class KeyIssued(Printed, keys.KeyIssued):
    """A new key. Its secret is `key`, which is left out when this is printed or logged."""

    key: str = Field(repr=False)

    def __str__(self) -> str:
        return f"<{self.role} key {self.id}; its secret is in .key>"


class Leaderboard(Printed, leaderboards.Leaderboard):
    __str__ = board_text

    def to_columns(self) -> Columns:
        return leaderboard_columns(self)


class Comparison(Printed, comparisons.Comparison):
    __str__ = comparison_text

    def to_columns(self) -> Columns:
        """One row, with the figures of both tests."""
        row = self.model_dump(include=set(comparisons.Comparison.model_fields) - _NOT_IN_A_ROW)
        for name in ("anytime", "diebold_mariano"):
            test = getattr(self, name).model_dump(exclude={"curve", "fallback"})
            row |= {f"{name}_{field}": value for field, value in _with_ends(test).items()}
        return _columns([row], self)


class PairTable(Printed, comparisons.PairTable):
    __str__ = pairs_text

    def to_columns(self) -> Columns:
        return pair_columns(self)


class Calibration(Printed, calibrations.Calibration):
    __str__ = calibration_text

    def to_columns(self) -> Columns:
        """The reliability table: one row for each bin of each outcome."""
        return _columns(list(map(_with_ends, reliability_rows(self))), self)


class Conditional(Printed, conditionals.Conditional):
    __str__ = conditional_text

    def to_columns(self) -> Columns:
        """One row for the constant and one for each covariate, with the test's figures on each."""
        test = self.model_dump(include={"a", "b", "origins", "statistic", "p_value", "reason"})
        blank = dict.fromkeys(["covariate", *conditionals.Slope.model_fields])
        terms = [self.intercept.model_dump() if self.intercept else {}]
        terms += [slope.model_dump() for slope in self.slopes]
        return _columns([test | _with_ends(blank | term) for term in terms], self)


class Sensitivity(Printed, sensitivities.Sensitivity):
    __str__ = sensitivity_text

    def to_columns(self) -> Columns:
        return _columns([variation.model_dump() for variation in self.variations], self)


class Decisions(Printed, decisions.Decisions):
    __str__ = decisions_text

    def to_columns(self) -> Columns:
        return decision_columns(self)


class Report(Printed, reports.Report):
    def __str__(self) -> str:
        return markdown(document(self))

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
    names = rows[0] if rows else ()
    return {name: [row[name] for row in rows] for name in names} | {
        name: [value] * len(rows) for name, value in about.items()
    }
