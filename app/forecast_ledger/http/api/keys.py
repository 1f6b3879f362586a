"""Making, listing and revoking keys."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from forecast_ledger.http import access, problems
from forecast_ledger.http.api import openapi
from forecast_ledger.http.bodies import UnsupportedEncoding
from forecast_ledger.http.reading import in_turn
from forecast_ledger.http.replies import Cursor, json_reply, page_limit, records_reply
from forecast_ledger.http.state import service_of
from forecast_ledger.http.writing import idempotency_key, read_document
from forecast_ledger.records.asked.queries import KeysQuery
from forecast_ledger.records.refusals import Forbidden, TooLarge
from forecast_ledger.records.results.listings import Page
from forecast_ledger.records.sent.keys import Key, KeyCreate, KeyIssued
from forecast_ledger.service import keys

router = APIRouter(tags=["Keys"], responses=problems.documented(Forbidden))


@router.post(
    "/keys",
    status_code=201,
    response_model=KeyIssued,
    responses=problems.documented(TooLarge, UnsupportedEncoding),
    openapi_extra=openapi.json_body(
        KeyCreate, {"role": "model", "study": "rain", "models": ["emos"]}
    )
    | {"parameters": [openapi.IDEMPOTENCY_KEY]},
)
async def make_key(request: Request) -> Response:
    """Makes a key. Its secret is in this reply alone: only its digest is stored."""
    key = await access.required_key(request)
    keys.require_manager(key)  # Before the body is read.
    wanted = await read_document(request, key, KeyCreate)
    secret, once = access.secret_of(request), idempotency_key(request)
    retry = keys.Retry(secret, once) if secret and once else None
    issued = await keys.make_key(service_of(request), key, wanted, retry)
    response = json_reply(issued, 201)
    response.headers["Cache-Control"] = "no-store"
    return response


@router.get("/keys", response_model=Page[Key], responses=openapi.CSV)
async def list_keys(request: Request, query: Annotated[KeysQuery, Query()]) -> Response:
    """The keys of the organiser's studies, or for an admin all keys, without their secrets."""
    key, limit = await access.required_key(request), page_limit(query)

    def reply() -> Response:
        found = keys.list_keys(
            service_of(request),
            key,
            study=query.study,
            offset=Cursor.of(query).offset,
            limit=limit and limit + 1,
        )
        return records_reply(request, query, Key, found)

    return await in_turn(request, reply)


@router.delete("/keys/{id}", status_code=204)
async def revoke_key(request: Request, id: str) -> None:
    """Revokes a key at once, in every process. What it sent stays. Any key may revoke itself."""
    await keys.revoke_key(service_of(request), await access.required_key(request), id)
