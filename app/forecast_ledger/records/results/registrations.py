"""What the ledger answers when a study is registered or a plan is locked."""

from typing import Annotated

from pydantic import Field

from forecast_ledger.records.sent.plans import LockedPlan
from forecast_ledger.records.sent.studies import StudyRead

Notes = Annotated[
    list[str], Field(default_factory=list, description="What is easy to regret about the plan.")
]


class Registered(StudyRead):
    notes: Notes


class Locked(LockedPlan):
    notes: Notes
