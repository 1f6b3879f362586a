"""Making, listing and revoking keys."""

import asyncio
import re
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from forecast_ledger.http import access, problems
from forecast_ledger.http.api import openapi
from forecast_ledger.http.replies import Cursor, json_reply, page_limit, records_reply
from forecast_ledger.http.writing import read_document
from forecast_ledger.records.queries import KeysQuery
from forecast_ledger.records.refusals import Forbidden, NotFound, TooLarge
from forecast_ledger.records.results.listings import Page
from forecast_ledger.records.sent.keys import Key, KeyCreate, KeyIssued
from forecast_ledger.service.context import service_of
from forecast_ledger.store import keys, studies

router = APIRouter(tags=["Keys"], responses=problems.documented(Forbidden))


@router.post(
    "/keys",
    status_code=201,
    response_model=KeyIssued,
    responses=problems.documented(TooLarge),
    openapi_extra=openapi.json_body(
        KeyCreate, {"role": "model", "study": "rain", "models": ["emos"]}
    ),
)
async def make_key(request: Request) -> Response:
    """Makes a key. Its secret is shown this once, and only its digest is stored."""
    key = await _manager(request)
    wanted = await read_document(request, key, KeyCreate)
    if wanted.study is not None:
        opened = await access.visible_study(request, key, wanted.study)
        access.require_role(opened, key, "organiser", to="make keys")
    elif key.role != "admin":
        raise Forbidden("Only an admin may make a key for no particular study. Name your study.")
    issued = await asyncio.to_thread(keys.issue, service_of(request).database, wanted)
    response = json_reply(issued, 201)
    response.headers["Cache-Control"] = "no-store"
    return response


@router.get("/keys", response_model=Page[Key], responses=openapi.CSV)
async def list_keys(request: Request, query: Annotated[KeysQuery, Query()]) -> Response:
    """The keys of the organiser's studies, or for an admin all keys, without their secrets."""
    managed, limit = await _studies_of(request, await _manager(request)), page_limit(query)
    if query.study is not None:
        managed = [query.study] if managed is None or query.study in managed else []
    found = await asyncio.to_thread(
        keys.page,
        service_of(request).database,
        studies=managed,
        offset=Cursor.of(query).offset,
        limit=limit and limit + 1,
    )
    return records_reply(request, query, Key, found)


@router.delete("/keys/{id}", status_code=204)
async def revoke_key(request: Request, id: str) -> None:
    """Revokes a key at once, in every process. What it sent stays. Any key may revoke itself."""
    key, database = await access.required_key(request), service_of(request).database
    if id != key.id:
        managed = await _studies_of(request, await _manager(request))
        well_formed = re.fullmatch(r"[0-9a-f]{16}", id)
        target = await asyncio.to_thread(keys.by_id, database, id) if well_formed else None
        if target is None or not (managed is None or target.study in managed):
            raise NotFound("This key manages no key with that id. GET /v1/keys lists them.")
    await asyncio.to_thread(keys.revoke, database, id)


async def _manager(request: Request) -> Key:
    key = await access.required_key(request)
    if key.role not in ("admin", "organiser"):
        raise Forbidden("This key may not manage keys. Use an organiser's or an admin's.")
    return key


async def _studies_of(request: Request, key: Key) -> list[str] | None:
    """The studies whose keys an organiser manages, or None for an admin, who manages all."""
    if key.role == "admin":
        return None
    if key.study is not None:
        return [key.study]
    return await asyncio.to_thread(studies.owned_by, service_of(request).database, key)
