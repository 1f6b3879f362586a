"""An amendment: a change to an event that leaves its id and its forecasts as they are."""

from typing import Self

from pydantic import Field, model_validator

from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import Name, Record, Reply, Text, fault
from forecast_ledger.records.receipts import Recorded
from forecast_ledger.records.times import Instant, ReplyInstant


class Amendment(Record):
    """Moves an open event, mends a question that nobody has forecast, or adds a note."""

    event: Name
    reason: Text
    closes_at: Instant | None = Field(None, description="The new last moment to forecast.")
    resolves_at: Instant | None = Field(None, description="When the outcome is now due.")
    close_now: bool = Field(False, description="Close the event as this is recorded.")
    question: Text | None = Field(None, description="Only before anyone has forecast the event.")
    note: Text | None = Field(None, description="Shown beside the question, with its time.")

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if self.close_now and self.closes_at:
            raise fault("close_now", Code.NOT_ALLOWED, "Send this or `closes_at`, not both.")
        if not any((self.closes_at, self.resolves_at, self.close_now, self.question, self.note)):
            message = "Send `closes_at`, `resolves_at`, `close_now`, `question` or `note`."
            raise fault("closes_at", Code.MISSING, message)
        return self


class AmendmentRead(Recorded, Reply):
    """A recorded amendment."""

    event: str
    reason: str
    closes_at: ReplyInstant | None = Field(description="With `close_now`, when it was recorded.")
    resolves_at: ReplyInstant | None
    close_now: bool
    question: str | None
    note: str | None
