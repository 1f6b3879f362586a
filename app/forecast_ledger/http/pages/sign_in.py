"""Signing a browser in with a key, and out again."""

import asyncio
import re
from urllib.parse import parse_qsl

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from forecast_ledger.http.pages import sessions
from forecast_ledger.http.pages.browsers import html_reply, visit_of
from forecast_ledger.http.state import service_of
from forecast_ledger.present.html.rendering import render
from forecast_ledger.records.refusals import TooLarge
from forecast_ledger.store import keys

router = APIRouter(include_in_schema=False)

_FORM_BYTES = 64 * 1024
_STUDY_PAGE = re.compile(r"(/v1)?/studies/[!-~]+")


@router.get("/sign-in")
async def sign_in_page(request: Request, next: str = "/") -> Response:
    return html_reply(render("sign_in", visit=visit_of(request), next=next, why=None))


@router.post("/sign-in")
async def sign_in(request: Request) -> Response:
    sessions.require_own_page(request)
    form = await _form(request)
    wanted = form.get("next", "/")
    database = service_of(request).database
    key = await asyncio.to_thread(keys.by_secret, database, form.get("key", "").strip())
    if key is None or key.revoked_at:
        return html_reply(render("sign_in", visit=visit_of(request), next=wanted, why="bad"), 401)
    response = RedirectResponse(wanted if _STUDY_PAGE.fullmatch(wanted) else "/", 303)
    await sessions.begin(request, response, key)
    return response


@router.post("/sign-out")
async def sign_out(request: Request) -> Response:
    sessions.require_own_page(request)
    response = RedirectResponse("/", 303, {"Clear-Site-Data": '"cache"'})
    sessions.end(response)
    return response


async def _form(request: Request) -> dict[str, str]:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > _FORM_BYTES:
            raise TooLarge("The form is too large to be a key. Paste just the key.")
    return dict(parse_qsl(body.decode("latin-1")))
