"""A study: a set of events, the models that forecast them, and its plans."""

from typing import Literal

from pydantic import ConfigDict, Field

from forecast_ledger.records.fields import Name, Outcomes, Record, Slug, Text
from forecast_ledger.records.log import LogIdentity
from forecast_ledger.records.plans import LockedPlan, Plan
from forecast_ledger.records.times import Instant


class ResolutionRule(Record):
    """How an event's outcome is decided."""

    source: Text
    criteria: Text
    revisions: Text | None = Field(None, description="Which vintage of the data counts.")
    missing_data: Text | None = None
    void_if: Text | None = None


class Study(Record):
    """What is fixed about a study when it is registered."""

    id: Slug
    title: Name
    description: Text | None = None
    kind: Literal["binary", "categorical", "ordinal"] = "binary"
    outcomes: Outcomes | None = Field(
        None, description="The labels of events that list none. In order, if ordinal."
    )
    mode: Literal["live", "retrospective"] = "live"
    visibility: Literal["private", "public"] = "private"
    resolution_rule: ResolutionRule | None = Field(
        None, description="The rule of events that have none."
    )

    @property
    def live(self) -> bool:
        return self.mode == "live"

    @property
    def binary(self) -> bool:
        return self.kind == "binary"


class StudyCreate(Study):
    """A study with its first plan."""

    plan: Plan


class StudySummary(Study):
    """A registered study."""

    model_config = ConfigDict(strict=False, extra="ignore")

    pre_registered: bool
    registered_at: Instant


class StudyRead(StudySummary):
    """A registered study, with its plans and how much it holds."""

    plan: LockedPlan = Field(description="The first plan.")
    plans: list[LockedPlan]
    counts: dict[Literal["entries", "events", "forecasts", "resolutions"], int]
    log: LogIdentity
