"""Signing a browser in with a key, and out again."""

import asyncio
import re

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from forecast_ledger.http.pages.account import sessions
from forecast_ledger.http.pages.browsers import sign_in_page
from forecast_ledger.http.pages.forms.posted import posted_form
from forecast_ledger.http.state import service_of
from forecast_ledger.store import keys

router = APIRouter(include_in_schema=False)

_STUDY_PAGE = re.compile(r"(/v1)?/studies/[!-~]+")


@router.get("/sign-in")
async def ask_for_a_key(request: Request, next: str = "/") -> Response:
    return sign_in_page(request, next, None, 200)


@router.post("/sign-in")
async def sign_in(request: Request) -> Response:
    """Any other fields are those of a form whose session ran out, and a 307 sends them on."""
    sessions.require_own_page(request)
    typed = await posted_form(request)
    wanted, secret = typed.pop("next", ["/"])[0], typed.pop("key", [""])[0]
    key = await asyncio.to_thread(keys.by_secret, service_of(request).database, secret.strip())
    if key is None or key.revoked_at:
        return sign_in_page(request, wanted, "bad", 401, typed)
    if _STUDY_PAGE.fullmatch(wanted):
        response = RedirectResponse(wanted, 307 if typed else 303)
    else:
        response = RedirectResponse("/", 303)
    await sessions.begin(request, response, key)
    return response


@router.post("/sign-out")
async def sign_out(request: Request) -> Response:
    sessions.require_own_page(request)
    response = RedirectResponse("/", 303)
    if "sec-fetch-site" in request.headers:  # Browsers send that, and heed this, only over HTTPS.
        response.headers["Clear-Site-Data"] = '"cache"'  # Downloads. Pages are never stored.
    sessions.end(response)
    return response
