"""The types of entry that are sent as rows.

Routes, CSV columns, the client's loads and the commands all go by this list. `ledger/entries` has
each type's rules.
"""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, Literal, get_args

from pydantic import BaseModel, Field

from forecast_ledger.records.asked import queries
from forecast_ledger.records.fields import Name
from forecast_ledger.records.sent.amendments import Amendment, AmendmentRead
from forecast_ledger.records.sent.entrants import Entrant, EntrantRead
from forecast_ledger.records.sent.events import Event, EventRead
from forecast_ledger.records.sent.forecasts import Forecast, ForecastRead
from forecast_ledger.records.sent.notices import Notice, NoticeRead
from forecast_ledger.records.sent.resolutions import Resolution, ResolutionRead

RowKind = Literal["events", "forecasts", "resolutions", "amendments", "models", "notices"]


class BatchOptions(queries.Query):
    dry_run: bool = Field(False, description="Check the request and store nothing.")
    late: Literal["refuse", "skip"] = Field(
        "refuse",
        description="`skip` stores the punctual forecasts, and names the late ones in the receipt.",
    )


class AmendmentsQuery(queries.AsOfQuery, queries.Paged):
    event: queries.OneEvent = None


class ModelsQuery(queries.AsOfQuery, queries.Paged):
    model: Name | None = Field(None, description="Only this model.")


class NoticesQuery(queries.AsOfQuery, queries.Paged):
    pass


@dataclass(frozen=True)
class Batch:
    name: RowKind
    record: type[BaseModel]
    listed: type[BaseModel]
    """A row of its listing."""
    query: type[queries.Paged]
    """What its listing can be asked."""
    listing: str
    """What that holds."""
    operation: str
    """What the HTTP interface and the client call sending it."""
    description: str
    example: dict[str, Any]
    identity: tuple[str, ...]
    """The fields that no two rows of one request may share."""
    about: str
    """What two such rows are, given the first of those fields."""

    @cached_property
    def times(self) -> list[str]:
        return self._fields_of(datetime)

    @cached_property
    def flags(self) -> list[str]:
        return self._fields_of(bool)

    def _fields_of(self, kind: type) -> list[str]:
        fields = self.record.model_fields.items()
        return [name for name, field in fields if _types_in(field.annotation) == {kind}]


def _types_in(annotation: Any) -> set[type]:
    if isinstance(annotation, type):
        return {annotation} - {type(None)}
    return set().union(*map(_types_in, get_args(annotation)))


_EVENT = "2099-07-01"
_BATCHES = [
    Batch(
        "forecasts",
        Forecast,
        ForecastRead,
        queries.ForecastsQuery,
        "Forecasts as they were sent. Those that are sealed from this key have no values.",
        "submit_forecasts",
        "Records one forecast or an array of them, all or none.",
        {
            "event": _EVENT,
            "model": "emos",
            "probability": 0.7,
            "model_version": "1.4",
            "data_version": "ens-0630",
        },
        identity=("event", "model", "issued_at"),
        about="for '{}' at the same time",
    ),
    Batch(
        "events",
        Event,
        EventRead,
        queries.EventsQuery,
        "Events and where they stand, including what a model owes and what is overdue.",
        "define_events",
        "Records one event or an array of them, all or none. Exact repeats are skipped.",
        {
            "id": _EVENT,
            "question": "Rain on 1 July?",
            "closes_at": "2099-07-01T06:00:00Z",
            "resolves_at": "2099-07-02T06:00:00Z",
            "tags": {"site": "airport"},
            "covariates": {"humidity": 0.7},
        },
        identity=("id",),
        about="event '{}'",
    ),
    Batch(
        "resolutions",
        Resolution,
        ResolutionRead,
        queries.ResolutionsQuery,
        "Every resolution, including those that were corrected.",
        "resolve_events",
        "Records outcomes, voids, disputes and corrections, all or none.",
        {"event": _EVENT, "outcome": True, "source": "Airport gauge"},
        identity=("event",),
        about="for '{}'",
    ),
    Batch(
        "amendments",
        Amendment,
        AmendmentRead,
        AmendmentsQuery,
        "Every amendment, with its reason.",
        "amend_events",
        "Moves open events, mends their questions or adds notes to them, all or none.",
        {"event": _EVENT, "note": "The north gauge counts.", "reason": "There are two gauges"},
        identity=("event",),
        about="for '{}'",
    ),
    Batch(
        "models",
        Entrant,
        EntrantRead,
        ModelsQuery,
        "Each model, with its owner and when it entered and retired.",
        "describe_models",
        "Records who stands behind each of some models, or that it has retired.",
        {"model": "emos", "owner": "Met service", "url": "https://example.org/emos"},
        identity=("model",),
        about="about '{}'",
    ),
    Batch(
        "notices",
        Notice,
        NoticeRead,
        NoticesQuery,
        "Every notice, with its reason.",
        "post_notices",
        "Publishes a study, mends its title or description, or abandons it.",
        {"kind": "retitle", "title": "Rain in Niamey, 2099", "reason": "The year was missing"},
        identity=("kind",),
        about="'{}' notices",
    ),
]

BATCHES: dict[str, Batch] = {batch.name: batch for batch in _BATCHES}
TIME_FIELDS = {name for batch in _BATCHES for name in batch.times}
FLAG_FIELDS = {name for batch in _BATCHES for name in batch.flags}
