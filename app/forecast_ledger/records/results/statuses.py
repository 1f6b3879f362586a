"""What a study is waiting for, and what needs a person."""

from datetime import timedelta
from typing import Literal

from pydantic import Field

from forecast_ledger.records.asked.queries import AsOfQuery, Tabular
from forecast_ledger.records.fields import Reply
from forecast_ledger.records.results.claims import Withheld
from forecast_ledger.records.results.common import AsOf
from forecast_ledger.records.sent.events import EventState
from forecast_ledger.records.times import Duration, ReplyInstant


class StatusQuery(AsOfQuery, Tabular):
    within: Duration = Field(
        timedelta(hours=1), description="A forecast that is owed this soon needs attention."
    )
    grace: Duration = Field(
        timedelta(0), description="An outcome needs attention once it is this much overdue."
    )


class Deadline(Reply):
    event: str
    at: ReplyInstant


class Waiting(Reply):
    """Something that has yet to be sent, for one event or more."""

    kind: Literal["owed", "overdue", "disputed"]
    model: str | None = Field(description="Who owes the forecasts. Null if it is the resolver.")
    count: int = Field(description="How many events.")
    first: list[Deadline] = Field(description="The five whose deadlines are earliest.")
    needs_attention: bool


class HeldUp(Withheld):
    """A claim that settling the overdue and disputed events could release."""

    plan: int


class Status(Reply):
    """Where a study stands, under all its plans."""

    study: str
    as_of: AsOf
    needs_attention: bool = Field(description="Something in `waiting` does.")
    abandoned: bool
    events: dict[EventState, int]
    next_deadline: Deadline | None = Field(description="The next origin that a plan counts.")
    next_outcome: Deadline | None = Field(description="The next that falls due and is not in.")
    waiting: list[Waiting] = Field(description="The earliest deadline first.")
    withheld: list[HeldUp]
