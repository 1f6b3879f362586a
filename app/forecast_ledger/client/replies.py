"""The server's replies, with what a person at a prompt wants: they print, and become frames."""

from pydantic import BaseModel, Field

from forecast_ledger.client.frames import Tabular
from forecast_ledger.client.views.board import board_text
from forecast_ledger.client.views.studies import plan_text, study_text
from forecast_ledger.files.writing import leaderboard_columns
from forecast_ledger.records import keys, plans, results, studies
from forecast_ledger.records.listings import Columns


class Printed(Tabular, BaseModel):
    """A reply whose text is its repr too, and which is one row unless it says otherwise."""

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


class Leaderboard(Printed, results.Leaderboard):
    __str__ = board_text

    def to_columns(self) -> Columns:
        return leaderboard_columns(self)
