"""The forms that write. Each goes through `StudyWriter`, as the API does.

A form is first tried as a dry run and shown back for confirmation. That page carries a new
idempotency key, so however often it is submitted, it appends one entry and gets one receipt.
"""

import secrets
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Query, Request, Response

from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.http import access
from forecast_ledger.http.pages.account import sessions
from forecast_ledger.http.pages.browsers import html_reply, sign_in_page, visit_of
from forecast_ledger.http.pages.events.event import find_event
from forecast_ledger.http.pages.forms.actions import ACTIONS, Action, Subject
from forecast_ledger.http.pages.forms.fields import Form, Typed
from forecast_ledger.http.pages.forms.posted import posted_form
from forecast_ledger.http.pages.frame import framed
from forecast_ledger.http.pages.links import embedded
from forecast_ledger.http.pages.serving import study_visit
from forecast_ledger.http.reading import Reader, ReadRequest, open_reader
from forecast_ledger.http.state import holder_of, service_of
from forecast_ledger.ledger.entries.registry import BATCH_TYPES
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.records.asked import queries
from forecast_ledger.records.batches import BatchOptions
from forecast_ledger.records.fields import Name
from forecast_ledger.records.receipts import Receipt
from forecast_ledger.records.refusals import Forbidden, NotFound, Refusal, Unauthenticated
from forecast_ledger.service.load.budgets import Charge
from forecast_ledger.service.writes import StudyWriter

router = APIRouter(include_in_schema=False)

_CONFIRMED, _CHANGE = "confirmed", "change"
"""The names of the confirmation page's buttons. The first carries the idempotency key."""


class EventQuery(queries.Query):
    event: Name


class _FormRequest:
    """One request to one action's form."""

    def __init__(self, action: Action, reader: ReadRequest, writer: StudyWriter, event: str):
        self._action, self._reader, self._writer, self._event = action, reader, writer, event

    async def respond(self, typed: Typed | None) -> Response:
        """`typed` is None when the form is first opened."""
        form, page = await self._reader.analyse(
            queries.AsOfQuery(), partial(self._prepare, typed=typed)
        )
        step: dict[str, Any] = {"step": "edit"}
        status = 200
        if typed is not None and _CHANGE not in typed:
            try:
                step = await self._send(form)
            except Refusal as refusal:
                form.refused(refusal)
                status = refusal.status
        return await self._reader.run(lambda: html_reply(page(form=form, **step), status))

    def _prepare(self, snapshot: Snapshot, typed: Typed | None) -> tuple[Form, Callable[..., str]]:
        action, visit = self._action, study_visit(self._reader)
        number, event = find_event(snapshot, visit, self._event)
        subject = Subject(snapshot, number, self._writer.key, typed or ())
        form = Form(action.fields(subject), action.defaults(subject) if typed is None else typed)
        frame = framed(Scope.of(snapshot, queries.View()), visit)
        return form, partial(frame, "form", action=action, event=event)

    async def _send(self, form: Form) -> dict[str, Any]:
        record = {"event": self._event, **form.record()}
        body, once = orjson.dumps(record), form.typed.get(_CONFIRMED, [None])[0]
        options = BatchOptions(dry_run=not once)
        accepted = await self._writer.submit(
            body, lambda: dict(record), options=options, idempotency_key=once
        )
        receipt = Receipt.model_validate_json(accepted.receipt)
        if not once:
            once = secrets.token_urlsafe()
            return {"step": "confirm", "record": record, "receipt": receipt, "once": once}
        files = {"receipt.json": accepted.receipt, "forecast.json": body} if receipt.seed else {}
        links = {name: embedded(text.decode(), "application/json") for name, text in files.items()}
        return {"step": "done", "record": record, "receipt": receipt, "files": links}


async def _form_request(action: Action, reader: ReadRequest, event: str) -> _FormRequest:
    if reader.key is None:
        raise Unauthenticated("Sign in first.")
    study, entry_type = reader.opened.study.id, BATCH_TYPES[action.entry_type]
    writer = await StudyWriter.open(reader.service, reader.key, study, entry_type)
    return _FormRequest(action, reader, writer, event)


async def _sign_in_again(request: Request, why: str, status: int) -> Response:
    """Whoever signs in is shown what was typed, and confirms it for themselves."""
    typed = await posted_form(request)
    kept = {name: typed[name] for name in typed if name not in (_CONFIRMED, "key", "next")}
    return sign_in_page(request, visit_of(request).here, why, status, kept)


def _add_routes(action: Action) -> None:
    path = f"/studies/{{study}}/{action.name}"

    @router.get(path)
    async def open_form(reader: Reader, query: Annotated[EventQuery, Query()]) -> Response:
        return await (await _form_request(action, reader, query.event)).respond(None)

    @router.post(path)
    async def submit_form(
        request: Request, study: str, query: Annotated[EventQuery, Query()]
    ) -> Response:
        sessions.require_own_page(request)
        if await access.reading_key(request) is None:
            return await _sign_in_again(request, "expired", 401)
        try:
            asked = await _form_request(action, await open_reader(request, study), query.event)
        except (Forbidden, NotFound) as refusal:
            return await _sign_in_again(request, "unfit", refusal.status)
        with Charge(service_of(request).body_budget, holder_of(request)) as charge:
            return await asked.respond(await posted_form(request, charge))


for _action in ACTIONS:
    _add_routes(_action)
