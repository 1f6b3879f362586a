"""Listing what was recorded."""

from collections.abc import Callable
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Response

from forecast_ledger.analysis.listings import recorded
from forecast_ledger.http.api import decisions, openapi
from forecast_ledger.http.reading import Reader
from forecast_ledger.http.replies import Cursor, listing_reply
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.records.queries import EventsQuery, ForecastsQuery, ResolutionsQuery
from forecast_ledger.records.results.listings import Listing
from forecast_ledger.records.selection import Selection
from forecast_ledger.records.sent.events import EventRead
from forecast_ledger.records.sent.forecasts import ForecastRead
from forecast_ledger.records.sent.resolutions import ResolutionRead

router = APIRouter(tags=["Listings"], responses=openapi.CSV)
router.include_router(decisions.router)


@router.get("/studies/{study}/events", response_model=Listing[EventRead])
async def list_events(reader: Reader, query: Annotated[EventsQuery, Query()]) -> Response:
    """Events and where they stand, including what a model owes and what is overdue."""
    return await _list(reader, query, partial(recorded.events, query=query))


@router.get("/studies/{study}/forecasts", response_model=Listing[ForecastRead])
async def list_forecasts(reader: Reader, query: Annotated[ForecastsQuery, Query()]) -> Response:
    """Forecasts as they were sent. Those that are sealed from this key have no probabilities."""
    key_id = reader.key.id if reader.key else None
    return await _list(reader, query, partial(recorded.forecasts, query=query, reader=key_id))


@router.get("/studies/{study}/resolutions", response_model=Listing[ResolutionRead])
async def list_resolutions(reader: Reader, query: Annotated[ResolutionsQuery, Query()]) -> Response:
    """Every resolution, including those that were corrected."""
    return await _list(reader, query, partial(recorded.resolutions, query=query))


async def _list(
    reader: Reader,
    query: EventsQuery | ForecastsQuery | ResolutionsQuery,
    select: Callable[..., Selection],
) -> Response:
    def reply(snapshot: Snapshot) -> Response:
        selection, labels = (
            select(snapshot, fetch=reader.fetch),
            {"pre_registered": snapshot.study.live},
        )
        return listing_reply(reader.request, query, selection, as_of=snapshot.moment, labels=labels)

    return await reader.analyse(Cursor.of(query).pin(query), reply)
