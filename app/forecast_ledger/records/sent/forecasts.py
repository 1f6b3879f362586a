"""A forecast: what one model expects of one event."""

from pydantic import Field

from forecast_ledger.records.fields import (
    ModelId,
    Name,
    Probabilities,
    Probability,
    Record,
    Reply,
    Text,
)
from forecast_ledger.records.sent.prices import PRICE_FIELDS, Odds, Quoted
from forecast_ledger.records.sent.quantities import QUANTITY_FIELDS, Quantiles, Quantity, Samples
from forecast_ledger.records.times import Instant, ReplyInstant

VALUE_FIELDS = ("probability", "probabilities", *QUANTITY_FIELDS, *PRICE_FIELDS, "withdrawn")
"""What a forecast may be sent as."""


class Forecast(Record):
    """What one model expects of one event. To update it, send another."""

    event: Name
    model: ModelId = Field(description="May be left out when the key has one model.")
    probability: Probability | None = Field(None, description="Of yes, in a binary study.")
    probabilities: Probabilities | None = Field(None, description="By label, if there are labels.")
    quantiles: Quantiles | None = Field(None, description="By level, in a quantile study.")
    samples: Samples | None = Field(None, description="Draws, in a sample study.")
    value: Quantity | None = Field(None, description="In a point study.")
    odds: Odds | None = Field(
        None, description="Instead, decimal odds by label, or for `yes` and `no`."
    )
    bid: Quoted | None = Field(
        None, description="Instead, with `ask`: a quote for a contract that pays 1."
    )
    ask: Quoted | None = Field(None, description="Like `bid`, a number if binary, else by label.")
    withdrawn: bool | None = Field(
        None, description="Instead, true: the model has no forecast of the event from now on."
    )
    rationale: Text | None = Field(None, description="Why. It is sealed with the forecast.")
    model_version: Name
    data_version: Name
    data_cutoff: Instant | None = Field(None, description="The time of the newest data used.")
    issued_at: Instant | None = Field(
        None, description="In a retrospective study only. By default, the event's `closes_at`."
    )


class ForecastRead(Reply):
    """A recorded forecast. While it is sealed, only the key that sent it sees its values."""

    event: str
    model: str
    sealed: bool
    probability: float | None = None
    probabilities: dict[str, float] | None = None
    quantiles: dict[str, float] | None = None
    samples: list[float] | None = None
    value: float | None = None
    odds: dict[str, float] | None = None
    bid: float | dict[str, float] | None = None
    ask: float | dict[str, float] | None = None
    withdrawn: bool | None = None
    rationale: str | None = None
    model_version: str
    data_version: str
    data_cutoff: ReplyInstant | None
    issued_at: ReplyInstant
    position: int
    recorded_at: ReplyInstant
    sent_by: str = Field(description="The id of the key that sent it.")
