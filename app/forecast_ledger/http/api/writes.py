"""One route for each type of entry that is sent in batches."""

from fastapi import APIRouter, Request, Response

from forecast_ledger.http import problems
from forecast_ledger.http.api import openapi
from forecast_ledger.http.bodies import UnsupportedEncoding
from forecast_ledger.http.writing import receipt_reply, submit
from forecast_ledger.ledger.entries.registry import BATCH_TYPES
from forecast_ledger.ledger.entries.write import BatchWrite
from forecast_ledger.records.batches import BATCHES, Batch
from forecast_ledger.records.receipts import Receipt
from forecast_ledger.records.refusals import Conflict, Forbidden, TooLarge

router = APIRouter(tags=["Writing"])


def _add_route(entry_type: type[BatchWrite], batch: Batch) -> None:
    parameters = [openapi.STUDY, openapi.DRY_RUN, openapi.IDEMPOTENCY_KEY, *openapi.CELL_OPTIONS]
    parameters += [openapi.LATE] if batch.name == "forecasts" else []

    @router.post(
        f"/studies/{{study}}/{entry_type.kind}",
        name=batch.operation,
        description=batch.description,
        status_code=201,
        response_model=Receipt,
        response_description="The rows are stored.",
        responses={
            200: {"model": Receipt, "description": "Nothing was new, or it was a dry run."},
            **problems.documented(Forbidden, Conflict, TooLarge, UnsupportedEncoding),
        },
        openapi_extra={
            "parameters": parameters,
            **openapi.json_body(entry_type.record, batch.example, many=True),
        },
    )
    async def send(request: Request) -> Response:
        _, accepted = await submit(request, entry_type)
        return receipt_reply(accepted)


for _name, _entry_type in BATCH_TYPES.items():
    _add_route(_entry_type, BATCHES[_name])
