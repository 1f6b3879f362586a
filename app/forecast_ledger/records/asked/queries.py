"""What a reader can ask for. These are the query parameters of the HTTP interface.

Each is also a keyword of the client and an option of a command, whose help is its description.
"""

from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, WrapValidator
from pydantic_core import PydanticCustomError

from forecast_ledger.records import limits
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import TAG_FILTER_PATTERN, Distinct, Name, Slug, TagName, Text
from forecast_ledger.records.scores import Score
from forecast_ledger.records.sent.events import EventState
from forecast_ledger.records.sent.plans import Bins, Clip, Matching
from forecast_ledger.records.sent.resolutions import Status
from forecast_ledger.records.times import Duration, Instant

OriginState = Literal["excluded", "void", "open", "disputed", "pending", "unmatched", "scored"]
Variance = Literal["ewc", "hln", "bartlett"]
Binning = Literal["equal_width", "quantile", "exact"]
TagFilter = Annotated[str, Field(max_length=2 * limits.NAME_LENGTH + 1, pattern=TAG_FILTER_PATTERN)]


def _one_fault(value: object, parse: Callable[[object], object]) -> object:
    """A plain union would report one error for each of its members."""
    try:
        return parse(value)
    except ValidationError:
        message = "Send a number above 0 and below 0.5, such as 1e-6. For no clip, send none."
        raise PydanticCustomError(Code.INVALID_NUMBER, message) from None


OneEvent = Annotated[Name | None, Field(description="Only this event.")]
Tags = Annotated[
    list[TagFilter],
    Field(
        max_length=100,
        description="`name:value`. An event must match one of the values given for each name.",
    ),
]
OtherClip = Annotated[Clip | Literal["none"], WrapValidator(_one_fault)]


class Query(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Tabular(Query):
    format: Literal["json", "csv"] = "json"


class Paged(Tabular):
    cursor: str | None = Field(None, max_length=200, description="The `next` of the last page.")
    limit: int | None = Field(
        None, ge=1, le=limits.PAGE, description="By default 100 rows as JSON, and all as CSV."
    )


class AsOfQuery(Query):
    """A moment in a study's past. With neither field, it is now."""

    position: int | None = Field(None, ge=0, description="As of this entry and its time.")
    at: Instant | None = Field(
        None, description="As of this instant, such as 2027-07-01T06:00:00Z."
    )


class View(AsOfQuery):
    """Which origins a result is about, and under which plan."""

    plan: int = Field(1, ge=1, description="The number of the plan.")
    lead_time: Duration | None = Field(
        None, description="Such as P7D. By default, the plan's first."
    )
    tag: Tags = []
    model_version: list[Name] = Field(
        [], max_length=100, description="Use only forecasts of these versions."
    )
    since: Instant | None = Field(None, description="Use only origins from this instant on.")
    until: Instant | None = Field(None, description="Use only origins up to this instant.")
    exploratory: bool = Field(
        False, description="Also use what was recorded after the board became final."
    )
    primary_score: Score | None = Field(None, description="What if this score ranked?")
    clip: OtherClip | None = Field(None, description="What if this were the clip, or `none`?")
    benchmark: Text | None = Field(
        None,
        description="What if this were the benchmark? `uniform`, `base_rate`, a probability, "
        "`A=0.2,B=0.8`, a model, or JSON as in a plan.",
    )
    matching: Matching | None = Field(None, description="What if this were the matching?")
    min_coverage: float | None = Field(
        None, ge=0, le=1, description="What if a model needed this coverage to be ranked?"
    )


class LeaderboardQuery(View):
    format: Literal["json", "csv", "markdown"] = "json"
    by: TagName | None = Field(None, description="Also give a board for each value of this tag.")


class ComparisonQuery(View):
    a: Name = Field(description="A model, or `@benchmark`.")
    b: Name
    score: Score | None = Field(None, description="By default, the plan's primary score.")
    variance: Variance = Field(
        "ewc", description="`hln` and `bartlett` are the two variants of R's `dm.test`."
    )
    scope: Literal["board", "pair"] = Field(
        "board", description="The board's origins, or all that both really forecast."
    )


class ConditionalQuery(View):
    a: Name = Field(description="A model, or `@benchmark`.")
    b: Name
    covariate: Annotated[list[Name], Distinct] = Field(
        [], max_length=5, description="By default, the covariates that the plan names."
    )
    variance: Literal["ewc", "bartlett"] = Field(
        "ewc", description="`bartlett` is the classical chi-square test, which is not centred."
    )
    scope: Literal["board", "pair"] = Field(
        "board", description="The board's origins, or all that both really forecast."
    )


class SensitivityQuery(View):
    pass


class PairsQuery(View, Tabular):
    pass


class CalibrationQuery(View):
    model: Name = Field(description="A model, or `@benchmark`.")
    score: Score | None = Field(
        None, description="By default `brier` in a study with labels, otherwise the primary score."
    )
    binning: Binning = "equal_width"
    bins: Bins | None = Field(None, description="By default, as many as the plan says.")
    scope: Literal["board", "own"] | None = Field(
        None,
        description="The board's origins, or all resolved ones that the model forecast. By "
        "default the board's, unless the model's gaps are filled there.",
    )
    outcome: Name | None = Field(None, description="Give curves for this label alone.")
    series: TagFilter | None = Field(
        None, description="Of a quantity: give the fan of the events with this `name:value` tag."
    )


class LossesQuery(View, Paged):
    event: OneEvent = None
    model: Name | None = Field(None, description="One model, ranked or not, or `@benchmark`.")
    unranked: bool = Field(False, description="Also list the models that are not ranked.")


class OriginsQuery(View, Paged):
    event: OneEvent = None
    state: Literal[OriginState, "unsettled"] | None = Field(
        None, description="`unsettled`: overdue, disputed, voided after the origin, or known early."
    )
    missing: list[Name] = Field(
        [], max_length=100, description="Only closed origins at which one of these has no forecast."
    )


class EventsQuery(AsOfQuery, Paged):
    event: OneEvent = None
    model: Name | None = Field(None, description="Only events that this model has forecast.")
    state: Literal[EventState, "overdue", "owed"] | None = Field(
        None,
        description="`overdue`: past due with no outcome. `owed`: `model` has yet to forecast it.",
    )
    tag: Tags = []
    since: Instant | None = Field(None, description="Only events that close from this instant on.")
    until: Instant | None = Field(None, description="Only events that close up to this instant.")


class ForecastsQuery(AsOfQuery, Paged):
    event: OneEvent = None
    model: Name | None = Field(None, description="Only this model.")
    state: EventState | None = Field(None, description="The state of the forecast's event.")


class ResolutionsQuery(AsOfQuery, Paged):
    event: OneEvent = None
    state: Status | None = Field(None, description="The resolution's own status.")


class KeysQuery(Paged):
    study: Slug | None = None
