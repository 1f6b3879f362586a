"""A resolution: an event's outcome, a void or a dispute."""

from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, GetPydanticSchema, model_validator

from forecast_ledger.records import limits
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import Name, Record, Text, fault
from forecast_ledger.records.receipts import Recorded
from forecast_ledger.records.sent.quantities import Quantity
from forecast_ledger.records.times import Instant

Status = Literal["resolved", "void", "disputed"]

# A plain union would report one error for each of its members.
Outcome = Annotated[
    bool | Quantity | Name,
    GetPydanticSchema(
        lambda source, build: {
            **build(source),
            "custom_error_type": "invalid_outcome",
            "custom_error_message": "Send true or false in a binary study, and otherwise a label "
            f"or a finite number within {limits.QUANTITY} of 0.",
        }
    ),
]


class Resolution(Record):
    """What happened. To change a standing resolution, send a correction with its reason."""

    event: Name
    status: Status = "resolved"
    outcome: Outcome | None = None
    source: Text | None = None
    data_version: Name | None = None
    known_at: Instant | None = Field(None, description="When the outcome became public.")
    correction: bool = False
    reason: Text | None = None

    @model_validator(mode="after")
    def _fits_its_status(self) -> Self:
        if self.status == "resolved":
            if self.outcome is None:
                message = "Send the outcome, or a status of void or disputed with a reason."
                raise fault("outcome", Code.MISSING, message)
            if self.source is None:
                raise fault("source", Code.MISSING, "Say where the outcome came from.")
        elif self.outcome is not None:
            message = f"A {self.status} event has no outcome. Leave it out."
            raise fault("outcome", Code.NOT_ALLOWED, message)
        elif self.reason is None:
            raise fault("reason", Code.MISSING, f"Say why the event is {self.status}.")
        return self


class ResolutionRead(Recorded, Resolution):
    """A recorded resolution."""

    model_config = ConfigDict(strict=False, extra="ignore")

    standing: bool = Field(description="No later resolution has replaced it.")
