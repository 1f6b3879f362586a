"""What the ledger answers to a write."""

from pydantic import BaseModel, Field

from forecast_ledger.records.fields import Reply
from forecast_ledger.records.times import ReplyInstant


class Recorded(BaseModel):
    """The entry that holds a record, as a listing shows it."""

    position: int
    recorded_at: ReplyInstant
    sent_by: str = Field(description="The id of the key that sent it.")


class LateRow(Reply):
    """A forecast that was left out under `late=skip`."""

    row: int
    event: str
    code: str = Field(description="`event_closed`, `event_void` or `already_resolved`.")


class Receipt(Reply):
    """A write that was accepted. It has a position only if it added something."""

    study: str
    position: int | None = Field(None, description="The entry's place in the study's log.")
    recorded_at: ReplyInstant | None = None
    count: int = Field(description="The number of new rows.")
    skipped: int = Field(0, description="The number of rows that repeat what is stored.")
    dry_run: bool = False
    late: list[LateRow] = Field([], description="With `late=skip`: the rows that were left out.")
    notes: list[str] = Field([], description="What looks like a mistake, though it was stored.")
    seed: str | None = Field(
        None,
        description="For forecasts: the secret from which the entry's salts derive. With it the "
        "sender can rebuild the entry. Keep it private until the events close.",
    )
