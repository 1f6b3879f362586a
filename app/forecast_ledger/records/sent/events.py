"""An event: a question with its outcomes, its rule and its two deadlines."""

from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from forecast_ledger.records import limits
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import (
    Name,
    Outcomes,
    Record,
    Reply,
    TagName,
    Text,
    Weight,
    fault,
)
from forecast_ledger.records.receipts import Recorded
from forecast_ledger.records.sent.studies import ResolutionRule
from forecast_ledger.records.times import Instant, ReplyInstant

EventState = Literal["open", "pending", "resolved", "void", "disputed"]
Covariate = Annotated[float, Field(ge=-1e100, le=1e100)]


class Event(Record):
    """A question to forecast. Only an amendment changes it."""

    id: Name
    question: Text
    closes_at: Instant = Field(description="The last moment to forecast.")
    resolves_at: Instant = Field(description="When the outcome is due.")
    opens_at: Instant | None = Field(
        None, description="When the question was first put. Time-averaged scores run from then."
    )
    outcomes: Outcomes | None = Field(None, description="By default, the study's.")
    unit: Name | None = Field(None, description="Of a quantity. By default, the study's.")
    resolution_rule: ResolutionRule | None = Field(None, description="By default, the study's.")
    weight: Weight = 1.0
    tags: dict[TagName, Name] = Field(default_factory=dict, max_length=limits.TAGS)
    covariates: dict[Name, Covariate] = Field(default_factory=dict, max_length=limits.COVARIATES)

    @model_validator(mode="after")
    def _resolves_after_closing(self) -> Self:
        if self.resolves_at < self.closes_at:
            message = "The outcome cannot be due before the event closes. Send a later time."
            raise fault("resolves_at", Code.RESOLVES_BEFORE_CLOSING, message)
        return self


class EventNote(Reply):
    note: str
    recorded_at: ReplyInstant


class EventRead(Recorded, Event):
    """A recorded event as amended, with the outcomes and the rule that apply to it."""

    model_config = ConfigDict(strict=False, extra="ignore")

    state: EventState
    overdue: bool = Field(description="Its outcome was due, and it has none and is not void.")
    outcome: bool | float | str | None = Field(description="The standing outcome.")
    due_at: Instant | None = Field(
        None, description="With `state=owed`: the next origin at which the model has no forecast."
    )
    notes: list[EventNote] | None = Field(None, description="Those of its amendments, in order.")
