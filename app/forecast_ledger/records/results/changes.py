"""How a board has changed since an earlier moment, and why."""

from typing import Literal

from pydantic import Field

from forecast_ledger.records.asked.queries import Tabular, View
from forecast_ledger.records.fields import Number, Reply
from forecast_ledger.records.results.common import AsOf, Result
from forecast_ledger.records.times import Instant

Cause = Literal["new_outcomes", "corrections", "voids", "matching", "forecasts"]


class ChangesQuery(View, Tabular):
    from_position: int | None = Field(None, ge=0, description="Since this entry and its time.")
    from_at: Instant | None = Field(
        None, description="Since this instant. By default, a week before the latest entry."
    )


class Mover(Reply):
    """One event's part in the change of a score."""

    event: str
    cause: Cause
    change: float


class ModelChange(Reply):
    model: str
    rank_then: int | None = Field(description="Null if it had no rank.")
    rank_now: int | None
    score_then: Number | None = Field(description="Its primary score on the board.")
    score_now: Number | None
    change: float | None = Field(description="Below 0 is better. It needs two finite scores.")
    causes: dict[Cause, float] | None = Field(description="They add up to `change`.")
    events: list[Mover] = Field(description="The five that moved its score most.")


class Changes(Result):
    """The board now, against the same view at an earlier moment."""

    since: AsOf
    scored_then: int
    scored_now: int
    origins: dict[Cause, int] = Field(description="How many origins each cause accounts for.")
    newly_ranked: list[str] = Field(description="Under `intersection`, their gaps leave the board.")
    no_longer_ranked: list[str]
    benchmark: ModelChange
    models: list[ModelChange] = Field(description="Each that was ranked then, or is now.")
