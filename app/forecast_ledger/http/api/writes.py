"""One route for each type of entry that is sent in batches."""

from typing import Any, NamedTuple

from fastapi import APIRouter, Request, Response

from forecast_ledger.http import problems
from forecast_ledger.http.api import openapi
from forecast_ledger.http.bodies import UnsupportedEncoding
from forecast_ledger.http.writing import receipt_reply, submit
from forecast_ledger.ledger.entries.registry import BATCH_TYPES
from forecast_ledger.ledger.entries.write import BatchWrite
from forecast_ledger.records.receipts import Receipt
from forecast_ledger.records.refusals import Conflict, Forbidden, TooLarge

router = APIRouter(tags=["Writing"])


class _Operation(NamedTuple):
    name: str
    description: str
    example: dict[str, Any]


_OPERATIONS = {
    "forecasts": _Operation(
        "submit_forecasts",
        "Records one forecast or an array of them, all or none.",
        {
            "event": "2099-07-01",
            "model": "emos",
            "probability": 0.7,
            "model_version": "1.4",
            "data_version": "ens-0630",
        },
    ),
    "events": _Operation(
        "define_events",
        "Records one event or an array of them, all or none. Exact repeats are skipped.",
        {
            "id": "2099-07-01",
            "question": "Rain on 1 July?",
            "closes_at": "2099-07-01T06:00:00Z",
            "resolves_at": "2099-07-02T06:00:00Z",
            "tags": {"site": "airport"},
            "covariates": {"humidity": 0.7},
        },
    ),
    "resolutions": _Operation(
        "resolve_events",
        "Records outcomes, voids, disputes and corrections, all or none.",
        {"event": "2099-07-01", "outcome": True, "source": "Airport gauge"},
    ),
}


def _add_route(entry_type: type[BatchWrite], operation: _Operation) -> None:
    parameters = [openapi.STUDY, openapi.DRY_RUN, openapi.IDEMPOTENCY_KEY, *openapi.CELL_OPTIONS]

    @router.post(
        f"/studies/{{study}}/{entry_type.kind}",
        name=operation.name,
        description=operation.description,
        status_code=201,
        response_model=Receipt,
        response_description="The rows are stored.",
        responses={
            200: {"model": Receipt, "description": "Nothing was new, or it was a dry run."},
            **problems.documented(Forbidden, Conflict, TooLarge, UnsupportedEncoding),
        },
        openapi_extra={
            "parameters": parameters,
            **openapi.json_body(entry_type.record, operation.example, many=True),
        },
    )
    async def send(request: Request) -> Response:
        _, accepted = await submit(request, entry_type)
        return receipt_reply(accepted)


for _name, _entry_type in BATCH_TYPES.items():
    _add_route(_entry_type, _OPERATIONS[_name])
