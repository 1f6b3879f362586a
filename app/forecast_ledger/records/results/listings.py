"""Pages of a listing, and the rows of origins and losses."""

from typing import Any, Generic, TypeVar

from pydantic import Field, create_model

from forecast_ledger.records.asked.queries import OriginState
from forecast_ledger.records.fields import Number, Reply
from forecast_ledger.records.results.common import AsOf, Exclusion
from forecast_ledger.records.scores import SCORES
from forecast_ledger.records.times import ReplyInstant

Item = TypeVar("Item")


class Page(Reply, Generic[Item]):
    """Part of a listing."""

    items: list[Item]
    next: str | None = Field(description="Send this as `cursor` to get the next page.")


class Listing(Page[Item], Generic[Item]):
    """Part of a listing about a study. All its pages are as of the moment of the first."""

    pre_registered: bool
    as_of: AsOf


class ViewListing(Listing[Item], Generic[Item]):
    """Part of a listing of origins or losses."""

    exploratory: bool
    final: bool


class OriginRow(Reply):
    """What became of one origin."""

    event: str
    origin: ReplyInstant
    state: OriginState
    excluded_by: Exclusion | None
    missing: list[str] = Field(
        description="If it is resolved: the ranked models, and `@benchmark`, with no forecast."
    )


class _ScoredForecast(Reply):
    event: str
    origin: ReplyInstant
    model: str
    probability: float | None = None
    probabilities: dict[str, float] | None = Field(None, description="Divided by their sum.")
    quantiles: dict[str, float] | None = None
    samples: list[float] | None = Field(None, description="In ascending order.")
    value: float | None = None
    filled: bool = Field(description="The model had no forecast, so this is the benchmark's.")
    model_version: str | None
    data_version: str | None
    issued_at: ReplyInstant | None
    position: int | None = Field(description="The entry that holds the forecast.")
    weight: float
    outcome: bool | float | str


_LOSSES: dict[str, Any] = dict.fromkeys(SCORES, (Number | None, None))
_WithLosses = create_model("_WithLosses", __base__=_ScoredForecast, **_LOSSES)


class LossRow(_WithLosses):
    """One model's forecast at one scored origin, and its loss under each of the study's scores."""

    clipped: bool
    ranked: bool = Field(description="If not, these are the model's own origins, not the board's.")
    tags: dict[str, str]
