"""What the ledger answers to a write."""

from pydantic import Field

from forecast_ledger.records.fields import Reply
from forecast_ledger.records.times import ReplyInstant


class Receipt(Reply):
    """A write that was accepted. It has a position only if it added something."""

    study: str
    position: int | None = Field(None, description="The entry's place in the study's log.")
    recorded_at: ReplyInstant | None = None
    count: int = Field(description="The number of new rows.")
    skipped: int = Field(0, description="The number of rows that repeat what is stored.")
    dry_run: bool = False
    seed: str | None = Field(
        None,
        description="For forecasts: the secret from which the entry's salts derive. With it the "
        "sender can rebuild the entry. Keep it private until the events close.",
    )
