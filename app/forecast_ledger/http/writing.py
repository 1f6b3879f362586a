"""What every operation that appends to a study goes through."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import TypeVar

from fastapi import Request, Response
from pydantic import BaseModel

from forecast_ledger.http import access, csv_bodies
from forecast_ledger.http.bodies import read_body
from forecast_ledger.http.headers import header
from forecast_ledger.http.replies import JsonReply
from forecast_ledger.ledger.entries.write import Write
from forecast_ledger.ledger.state import Ledger
from forecast_ledger.records import limits
from forecast_ledger.records.queries import Query, WriteOptions
from forecast_ledger.records.refusals import Forbidden, Invalid, NotFound, TooLarge
from forecast_ledger.records.sent.keys import Key, Role
from forecast_ledger.records.validation import validate
from forecast_ledger.service.body_quotas import BodyQuota
from forecast_ledger.service.context import service_of
from forecast_ledger.service.parsing import Parts, parse_json
from forecast_ledger.store.append.committing import Submission
from forecast_ledger.store.append.idempotency import Accepted, IdempotencyRecord
from forecast_ledger.store.append.open_study import OpenStudy
from forecast_ledger.tables.rows import RowKind

Document = TypeVar("Document", bound=BaseModel)

Prepare = Callable[[Ledger, Key, object], Write]
"""Makes a write from a parsed body."""


async def submit(
    request: Request,
    prepare: Prepare,
    *,
    role: Role,
    to: str,
    limit: int = limits.BODY_BYTES,
    table: RowKind | None = None,
) -> tuple[OpenStudy, Accepted]:
    """`table` is what the rows are, if they may come as CSV."""
    # The key may come from memory, because the write's own transaction checks it again.
    key = await access.remembered_key(request)
    try:
        opened = await access.visible_study(request, key, request.scope["path_params"]["study"])
        access.require_role(opened, key, role, to=to)
        with BodyQuota(service_of(request).body_budget, key.id) as hold:
            if table and _is_csv(request):
                body = await read_body(request, limit=limits.CSV_BYTES, hold=hold, is_json=False)
                return opened, await _submit_csv(request, opened, key, body.data, prepare, table)
            body = await read_body(request, limit=limit, hold=hold)
            query = request.scope["query_string"]
            dry_run = bool(query and validate(WriteOptions, dict(request.query_params)).dry_run)
            parse = partial(parse_json, body)
            return opened, await _submit(request, opened, key, body.data, parse, prepare, dry_run)
    except (Forbidden, Invalid, NotFound, TooLarge):
        await access.required_key(request)  # A revoked key must learn nothing from a refusal.
        raise


def receipt_reply(accepted: Accepted) -> Response:
    return JsonReply(accepted.receipt, 200 if accepted.position is None else 201)


async def _submit_csv(
    request: Request, opened: OpenStudy, key: Key, body: bytes, prepare: Prepare, kind: RowKind
) -> Accepted:
    options = csv_bodies.csv_options(request)
    # Even a small table takes milliseconds, and the first loads a library: too long for the loop.
    read = partial(csv_bodies.read_csv, body, kind, options, key, binary=opened.study.binary)
    rows = await service_of(request).parse(body, read, slow=True)
    # Under other options the same bytes are other rows, and so not a retry.
    meant = options.model_dump_json(exclude={"dry_run"}).encode() + body
    with csv_bodies.naming_lines(rows.lines):
        return await _submit(
            request, opened, key, meant, lambda: rows.records, prepare, options.dry_run
        )


async def _submit(
    request: Request,
    opened: OpenStudy,
    key: Key,
    body: bytes,
    parse: Callable[[], object],
    prepare: Prepare,
    dry_run: bool,
) -> Accepted:
    service, idempotency_key = service_of(request), _idempotency_key(request)
    is_bulk = len(body) > limits.PROMPT_BODY_BYTES

    def make() -> Submission:
        parsed = parse()
        if is_bulk and isinstance(parsed, Parts):
            parsed = Parts(service.parsing.between(parsed.lists))
        write, attempt = prepare(opened.ledger, key, parsed), None
        if idempotency_key:
            attempt = IdempotencyRecord.of(
                sent_by=key.id, path=write.kind, idempotency_key=idempotency_key, body=body
            )
        return Submission(write, key.id, dry_run, attempt)

    if not opened.ledger.head.size:
        await opened.head()
    known_events = len(opened.ledger.events)
    try:
        submission = await service.parse(body, make)
    except Invalid as refusal:
        # Another process may have registered the events that this one does not know yet.
        unknown = any(fault.code == "unknown_event" for fault in refusal.faults)
        if not unknown or (await opened.head()).rows["events"] == known_events:
            raise
        submission = await service.parse(body, make)
    with nullcontext() if is_bulk else service.writers:
        return await opened.submit(submission)


def _is_csv(request: Request) -> bool:
    media_type = (header(request, b"content-type") or "").partition(";")[0]
    return media_type.strip().lower() in ("text/csv", "text/tab-separated-values")


def _idempotency_key(request: Request) -> str | None:
    value = header(request, b"idempotency-key")
    if value is not None and not 0 < len(value) <= limits.IDEMPOTENCY_KEY_LENGTH:
        message = f"Send 1 to {limits.IDEMPOTENCY_KEY_LENGTH} characters, such as a UUID."
        raise Invalid.about("Idempotency-Key", "invalid_text", message)
    return value


async def read_document(request: Request, key: Key, kind: type[Document]) -> Document:
    """The body of a request that holds one record, and belongs to no existing study."""
    validate(Query, dict(request.query_params))
    with BodyQuota(service_of(request).body_budget, key.id) as hold:
        body = await read_body(request, limit=limits.DOCUMENT_BYTES, hold=hold)
    return validate(kind, parse_json(body))
