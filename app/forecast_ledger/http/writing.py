"""Reads the body and the options of a request that writes."""

from functools import partial
from typing import TypeVar, cast

from fastapi import Request, Response
from pydantic import BaseModel

from forecast_ledger.http import access, csv_bodies
from forecast_ledger.http.bodies import UnsupportedEncoding, read_body
from forecast_ledger.http.replies import JsonReply
from forecast_ledger.http.state import service_of
from forecast_ledger.ledger.entries.registry import BATCH_TYPES
from forecast_ledger.ledger.entries.write import Write
from forecast_ledger.records import limits
from forecast_ledger.records.asked.queries import Query
from forecast_ledger.records.batches import BatchOptions, RowKind
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.refusals import Forbidden, Invalid, NotFound, TooLarge
from forecast_ledger.records.sent.keys import Key
from forecast_ledger.records.validation import validate
from forecast_ledger.service.context import Effort
from forecast_ledger.service.load.budgets import Charge, Holder
from forecast_ledger.service.parsing import parse_json
from forecast_ledger.service.writes import StudyWriter
from forecast_ledger.store.append.idempotency import Accepted
from forecast_ledger.store.append.open_study import OpenStudy

Document = TypeVar("Document", bound=BaseModel)


async def submit(request: Request, entry_type: type[Write]) -> tuple[OpenStudy, Accepted]:
    # The key may come from memory, because the write's own transaction checks it again.
    key, service = await access.remembered_key(request), service_of(request)
    try:
        study = request.scope["path_params"]["study"]
        writer = await StudyWriter.open(service, key, study, entry_type)
        is_batch = entry_type.kind in BATCH_TYPES
        with Charge(service.body_budget, Holder(study, key.id)) as charge:
            if is_batch and _is_csv(request):
                body = await read_body(
                    request, limit=limits.CSV_BYTES, charge=charge, is_json=False
                )
                return writer.opened, await _submit_csv(request, writer, body.data)
            limit = limits.BODY_BYTES if is_batch else limits.DOCUMENT_BYTES
            body = await read_body(request, limit=limit, charge=charge)
            asked = request.scope["query_string"]
            return writer.opened, await writer.submit(
                body.data,
                partial(parse_json, body),
                options=validate(BatchOptions, dict(request.query_params)) if asked else None,
                idempotency_key=idempotency_key(request),
            )
    except (Forbidden, Invalid, NotFound, TooLarge, UnsupportedEncoding):
        await access.required_key(request)  # A revoked key must learn nothing from a refusal.
        raise


def receipt_reply(accepted: Accepted) -> Response:
    return JsonReply(accepted.receipt, 200 if accepted.position is None else 201)


async def _submit_csv(request: Request, writer: StudyWriter, body: bytes) -> Accepted:
    options, kind = csv_bodies.csv_options(request), cast(RowKind, writer.entry_type.kind)
    # Even a small table takes milliseconds, and the first loads a library: too long for the loop.
    rows = await writer.parse(
        max(Effort.of(body), Effort.MODERATE),
        lambda: csv_bodies.read_csv(body, kind, options, writer.key, writer.opened.ledger),
    )
    with csv_bodies.naming_lines(rows.lines):
        return await writer.submit(
            options.meaning() + body,
            lambda: rows.records,
            options=options,
            idempotency_key=idempotency_key(request),
        )


def _is_csv(request: Request) -> bool:
    media_type = request.headers.get("content-type", "").partition(";")[0]
    return media_type.strip().lower() in ("text/csv", "text/tab-separated-values")


def idempotency_key(request: Request) -> str | None:
    value = request.headers.get("idempotency-key")
    if value is not None and not 0 < len(value) <= limits.IDEMPOTENCY_KEY_LENGTH:
        message = f"Send 1 to {limits.IDEMPOTENCY_KEY_LENGTH} characters, such as a UUID."
        raise Invalid.about("Idempotency-Key", Code.INVALID_TEXT, message)
    return value


async def read_document(request: Request, key: Key, kind: type[Document]) -> Document:
    """The body of a request that holds one record, and belongs to no existing study."""
    validate(Query, dict(request.query_params))
    with Charge(service_of(request).body_budget, Holder(key.study, key.id)) as charge:
        body = await read_body(request, limit=limits.DOCUMENT_BYTES, charge=charge)
    return validate(kind, parse_json(body))
