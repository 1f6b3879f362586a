"""A study: a set of events, the models that forecast them, and its plans."""

from typing import Literal, Self

from pydantic import ConfigDict, Field, model_validator

from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import Name, Outcomes, Record, Slug, Text, fault
from forecast_ledger.records.log import LogIdentity
from forecast_ledger.records.sent.plans import LockedPlan, Plan
from forecast_ledger.records.sent.quantities import Levels
from forecast_ledger.records.study_kinds import OUTCOME_FORMS, OutcomeForm, StudyKind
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
    kind: StudyKind = "binary"
    outcomes: Outcomes | None = Field(
        None, description="The labels of events that list none. In order, if ordinal."
    )
    levels: Levels | None = Field(None, description="Those of a quantile study's forecasts.")
    unit: Name | None = Field(None, description="Of a quantity, for events that give none.")
    mode: Literal["live", "retrospective"] = "live"
    visibility: Literal["private", "public"] = "private"
    resolution_rule: ResolutionRule | None = Field(
        None, description="The rule of events that have none."
    )
    weights_meaning: Text | None = Field(None, description="What the events' weights stand for.")
    out_of_sample: bool | None = Field(
        None,
        description="In a retrospective study: the organiser's word on whether every forecast was "
        "made, and every model chosen, without its outcome.",
    )

    @model_validator(mode="after")
    def _only_history_is_declared(self) -> Self:
        if self.live and self.out_of_sample is not None:
            message = "A live study shows this by its log. Leave it out."
            raise fault("out_of_sample", Code.NOT_ALLOWED, message)
        return self

    @property
    def live(self) -> bool:
        return self.mode == "live"

    @property
    def binary(self) -> bool:
        return self.kind == "binary"

    @property
    def outcome_form(self) -> OutcomeForm:
        return OUTCOME_FORMS[self.kind]


class StudyCreate(Study):
    """A study with its first plan."""

    plan: Plan


class StudySummary(Study):
    """A registered study, with the title and the visibility that its notices have given it."""

    model_config = ConfigDict(strict=False, extra="ignore")

    pre_registered: bool
    registered_at: Instant
    abandoned_at: Instant | None = Field(None, description="When its organiser gave it up.")


class StudyRead(StudySummary):
    """A registered study, with its plans and how much it holds."""

    plan: LockedPlan = Field(description="The first plan.")
    plans: list[LockedPlan]
    counts: dict[Literal["entries", "events", "forecasts", "resolutions"], int]
    log: LogIdentity
