"""Replies for a browser: pages, charts and refusals."""

import re
from collections.abc import Mapping

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from forecast_ledger.http.pages.frame import Visit
from forecast_ledger.http.replies import HEADERS
from forecast_ledger.present.html.assets import page_policy
from forecast_ledger.present.html.rendering import render
from forecast_ledger.records.refusals import Problem

_TRACKER = re.compile(r"utm_\w+|fbclid|gclid|mc_[ce]id")
"""What newsletters and social sites add to a link that is shared through them."""


def html_reply(page: str, status: int = 200, *, frameable: bool = False) -> Response:
    return Response(page, status, _headers(frameable), "text/html")


def svg_reply(chart: str) -> Response:
    return Response(chart, 200, _headers(), "image/svg+xml")


def visit_of(request: Request) -> Visit:
    query = request.scope["query_string"].decode("latin-1")
    return Visit(request.scope["path"] + (f"?{query}" if query else ""), request.scope.get("key"))


def sign_in_page(
    request: Request, wanted: str, why: str | None, status: int, typed: Mapping[str, object] = {}
) -> Response:
    """`typed` is a form that is sent on to `wanted` once the reader has signed in."""
    page = render("sign_in", visit=visit_of(request), next=wanted, why=why, typed=typed)
    return html_reply(page, status)


def wants_page(request: Request) -> bool:
    """The API answers even a browser with a problem, unless it was asked for HTML."""
    in_api = request.scope["path"].startswith("/v1/")
    for_people = not in_api or request.query_params.get("format") == "html"
    return for_people and "text/html" in request.headers.get("accept", "")


def problem_page(request: Request, problem: Problem) -> Response:
    """A study that is private and one that does not exist get the same page."""
    visit, study = visit_of(request), request.scope.get("study")
    if problem.status == 401:
        return sign_in_page(request, visit.here, "role" if study else "private", 401)
    if problem.status == 404 and "study" in request.path_params and not study:
        return sign_in_page(request, visit.here, "other", 404)
    fields = [fault.field or "" for fault in problem.errors]
    if fields and all(_TRACKER.fullmatch(f) and f in request.query_params for f in fields):
        url = request.url.remove_query_params(fields)
        return RedirectResponse(str(url.replace(scheme="", netloc="")), 303)
    return html_reply(render("problem", visit=visit, problem=problem, study=study), problem.status)


def _headers(frameable: bool = False) -> dict[str, str]:
    return HEADERS | {
        # Back would show a stored page even after its key was revoked or its reader signed out.
        "Cache-Control": "no-store",
        "Content-Security-Policy": page_policy(frameable),
        "Referrer-Policy": "same-origin",
    }
