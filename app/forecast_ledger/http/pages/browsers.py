"""Replies for a browser: pages, charts and refusals."""

import re

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from forecast_ledger.http.pages.study_pages import Visit
from forecast_ledger.http.replies import HEADERS
from forecast_ledger.present.html.assets import page_policy
from forecast_ledger.present.html.rendering import render
from forecast_ledger.records.refusals import Problem

_TRACKER = re.compile(r"utm_\w+|fbclid|gclid|mc_[ce]id")
"""What newsletters and social sites add to a link that is shared through them."""


def html_reply(page: str, status: int = 200) -> Response:
    return Response(page, status, _headers(), "text/html")


def svg_reply(chart: str) -> Response:
    return Response(chart, 200, _headers(), "image/svg+xml")


def visit_of(request: Request) -> Visit:
    query = request.scope["query_string"].decode("latin-1")
    here = request.scope["path"] + (f"?{query}" if query else "")
    return Visit(here, signed_in="key_id" in request.scope)


def wants_page(request: Request) -> bool:
    """The API answers even a browser with a problem, unless it was asked for HTML."""
    in_api = request.scope["path"].startswith("/v1/")
    for_people = not in_api or request.query_params.get("format") == "html"
    return for_people and "text/html" in request.headers.get("accept", "")


def problem_page(request: Request, problem: Problem) -> Response:
    """A study that is private and one that does not exist get the same page."""
    visit = visit_of(request)
    if problem.status == 401:
        return html_reply(render("sign_in", visit=visit, next=visit.here, why="private"), 401)
    fields = [fault.field or "" for fault in problem.errors]
    if fields and all(_TRACKER.fullmatch(f) and f in request.query_params for f in fields):
        url = request.url.remove_query_params(fields)
        return RedirectResponse(str(url.replace(scheme="", netloc="")), 303)
    study = request.path_params.get("study") if problem.status == 422 else None
    return html_reply(render("problem", visit=visit, problem=problem, study=study), problem.status)


def _headers() -> dict[str, str]:
    return HEADERS | {"Content-Security-Policy": page_policy(), "Referrer-Policy": "same-origin"}
