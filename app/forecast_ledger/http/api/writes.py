"""Sending events, forecasts and resolutions."""

from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from forecast_ledger.http import problems
from forecast_ledger.http.api import openapi
from forecast_ledger.http.writing import receipt_reply, submit
from forecast_ledger.ledger.entries.events import EventWrite
from forecast_ledger.ledger.entries.forecasts import ForecastWrite
from forecast_ledger.ledger.entries.resolutions import ResolutionWrite
from forecast_ledger.ledger.state import Ledger
from forecast_ledger.records.receipts import Receipt
from forecast_ledger.records.refusals import Conflict, Forbidden, TooLarge
from forecast_ledger.records.sent.events import Event
from forecast_ledger.records.sent.forecasts import Forecast
from forecast_ledger.records.sent.keys import Key
from forecast_ledger.records.sent.resolutions import Resolution
from forecast_ledger.service.batches import valid_columns

router = APIRouter(tags=["Writing"])


def _described(record: type[BaseModel], example: dict[str, Any]) -> dict[str, Any]:
    parameters = [openapi.STUDY, openapi.DRY_RUN, openapi.IDEMPOTENCY_KEY, *openapi.CELL_OPTIONS]
    return {
        "status_code": 201,
        "response_model": Receipt,
        "response_description": "The rows are stored.",
        "responses": {
            200: {"model": Receipt, "description": "Nothing was new, or it was a dry run."},
            **problems.documented(Forbidden, Conflict, TooLarge),
        },
        "openapi_extra": {
            "parameters": parameters,
            **openapi.json_body(record, example, many=True),
        },
    }


_FORECAST = {
    "event": "2099-07-01",
    "model": "emos",
    "probability": 0.7,
    "model_version": "1.4",
    "data_version": "ens-0630",
}
_EVENT = {
    "id": "2099-07-01",
    "question": "Rain on 1 July?",
    "closes_at": "2099-07-01T06:00:00Z",
    "resolves_at": "2099-07-02T06:00:00Z",
    "tags": {"site": "airport"},
    "covariates": {"humidity": 0.7},
}
_RESOLUTION = {"event": "2099-07-01", "outcome": True, "source": "Airport gauge"}


@router.post("/studies/{study}/forecasts", **_described(Forecast, _FORECAST))
async def submit_forecasts(request: Request) -> Response:
    """Records one forecast or an array of them, all or none."""
    _, accepted = await submit(
        request, _forecasts, role="model", to="send forecasts", table="forecasts"
    )
    return receipt_reply(accepted)


@router.post("/studies/{study}/events", **_described(Event, _EVENT))
async def define_events(request: Request) -> Response:
    """Records one event or an array of them, all or none. Exact repeats are skipped."""
    _, accepted = await submit(
        request, _events, role="organiser", to="define events", table="events"
    )
    return receipt_reply(accepted)


@router.post("/studies/{study}/resolutions", **_described(Resolution, _RESOLUTION))
async def resolve_events(request: Request) -> Response:
    """Records outcomes, voids, disputes and corrections, all or none."""
    _, accepted = await submit(
        request, _resolutions, role="resolver", to="resolve events", table="resolutions"
    )
    return receipt_reply(accepted)


def _events(ledger: Ledger, key: Key, parsed: object) -> EventWrite:
    return EventWrite(ledger, valid_columns(Event, parsed))


def _resolutions(ledger: Ledger, key: Key, parsed: object) -> ResolutionWrite:
    return ResolutionWrite(ledger, valid_columns(Resolution, parsed))


def _forecasts(ledger: Ledger, key: Key, parsed: object) -> ForecastWrite:
    return ForecastWrite(ledger, valid_columns(Forecast, parsed, key.models))
