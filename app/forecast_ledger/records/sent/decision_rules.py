"""A decision rule: how a model's forecasts become trades. It is locked with its plan."""

from datetime import timedelta
from typing import Literal, Self

from pydantic import Field, model_validator

from forecast_ledger.records import limits
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import BENCHMARK, ModelId, Name, Record, fault
from forecast_ledger.records.times import Duration


class DecisionRule(Record):
    """Trades contracts that pay 1, where a forecast beats a quote by more than a margin."""

    id: Name
    model: Name = Field(description="Whose forecasts it follows: a model, a pool or `@benchmark`.")
    market: ModelId = Field(description="The model whose `bid` and `ask` it trades at.")
    margin: float = Field(ge=0, lt=1, description="The edge, after the cost, must exceed this.")
    cost: float = Field(ge=0, lt=1, description="For each contract traded. A contract pays 1.")
    stake: float = Field(
        1.0, ge=1 / limits.MAGNITUDE, le=limits.MAGNITUDE, description="Contracts in each trade."
    )
    capital: float | None = Field(
        None,
        gt=0,
        le=limits.MAGNITUDE,
        description="The most that open trades may be able to lose. By default, there is no limit.",
    )
    sides: Literal["both", "buy", "sell"] = "both"
    delay: Duration = Field(
        timedelta(0), description="The forecast is taken this long before the origin and its quote."
    )
    max_quote_age: Duration | None = Field(
        None,
        description="Older quotes are ignored. By default, the plan's `max_age` or `period`.",
    )
    comparator: Name | None = Field(
        None, description="Another rule of the plan to test it against, besides not trading."
    )

    @model_validator(mode="after")
    def _names_a_forecaster(self) -> Self:
        if self.model.startswith("@") and self.model != BENCHMARK:
            raise fault("model", Code.INVALID_TEXT, f"Name a model, a pool or {BENCHMARK}.")
        return self
