"""An entrant: who stands behind a model, and whether it still competes."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from forecast_ledger.records import limits
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import URL_PATTERN, ModelId, Name, Record, Reply, Text, fault
from forecast_ledger.records.times import ReplyInstant

Url = Annotated[str, Field(max_length=limits.URL_LENGTH, pattern=URL_PATTERN)]


class Entrant(Record):
    """Describes or retires a model. A field that is left out stays as it was."""

    model: ModelId = Field(description="May be left out when the key has one model.")
    owner: Name | None = Field(None, description="Who entered it. This cannot change.")
    description: Text | None = None
    url: Url | None = None
    retired: bool = Field(False, description="It sends no more forecasts. This cannot be undone.")

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.owner or self.description or self.url or self.retired):
            raise fault("owner", Code.MISSING, "Send `owner`, `description`, `url` or `retired`.")
        return self


class EntrantRead(Reply):
    """A model that has sent a forecast or been described, as it now stands."""

    model: str
    owner: str | None
    description: str | None
    url: str | None
    forecasts: int = Field(description="How many it has sent, sealed ones included.")
    entered_at: ReplyInstant | None = Field(description="When its first forecast was recorded.")
    retired: bool
    retired_at: ReplyInstant | None
