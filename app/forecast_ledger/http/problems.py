"""Turns every failure into an RFC 9457 problem, or into a page for a browser."""

import re
from collections.abc import Iterator
from http import HTTPMethod, HTTPStatus
from typing import Any, cast

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic_core import ErrorDetails
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.routing import Match

from forecast_ledger.http.pages import browsers
from forecast_ledger.records import limits
from forecast_ledger.records.refusals import Fault, Problem, Refusal, TooLarge
from forecast_ledger.records.validation import refusal_of
from forecast_ledger.service.load.read_queue import ReaderLeft

MEDIA_TYPE = "application/problem+json"
_SPACE_FOR_PLUS = re.compile(r":\d\d(\.\d+)? \d\d:\d\d$")  # As a URL turns 06:00+01:00.
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    415: {"Accept-Encoding": "gzip"},
    503: {"Retry-After": "1"},
}


def install(app: FastAPI) -> None:
    @app.exception_handler(Refusal)
    async def refused(request: Request, refusal: Refusal) -> Response:
        return describe(refusal, request)

    @app.exception_handler(RequestValidationError)
    async def bad_parameter(request: Request, error: RequestValidationError) -> Response:
        details = [cast(ErrorDetails, {**item, "loc": item["loc"][1:2]}) for item in error.errors()]
        refusal = refusal_of(details)
        if any(_SPACE_FOR_PLUS.search(str(item["input"])) for item in details):
            refusal.detail += " In a URL, write + as %2B."
        return describe(refusal, request)

    @app.exception_handler(HTTPException)
    async def no_route(request: Request, error: HTTPException) -> Response:
        code = HTTPStatus(error.status_code).name.lower()
        detail = "There is no such operation. /openapi.json lists them."
        if error.status_code == HTTPStatus.METHOD_NOT_ALLOWED:
            detail += " Nothing that has been recorded can be changed or deleted."
        response = _problem(error.status_code, code, detail, [], request)
        if error.status_code == HTTPStatus.METHOD_NOT_ALLOWED:
            response.headers["Allow"] = ", ".join(_methods_allowed(request))
        return response

    @app.exception_handler(ReaderLeft)
    @app.exception_handler(ClientDisconnect)
    async def reader_left(request: Request, error: Exception) -> Response:
        return Response(status_code=499)  # Only the log sees it. nginx uses the same status.

    app.add_exception_handler(Exception, unexpected)


async def unexpected(request: Request, error: Exception) -> Response:
    detail = "The server failed, and its log says why. Please tell its operator."
    return _problem(500, "internal_error", detail, [], request)


def _methods_allowed(request: Request) -> Iterator[str]:
    """Starlette would name those of the first route with this path, and there may be several."""
    for method in HTTPMethod:
        asked = {"type": "http", "path": request.scope["path"], "method": method, "headers": []}
        if any(route.matches(dict(asked))[0] is Match.FULL for route in request.app.routes):
            yield method


def request_stalled() -> Response:
    detail = f"The request stalled for {limits.STALL_SECONDS} seconds. Send it again."
    return _problem(408, "request_timeout", detail, [])


def head_too_large() -> Response:
    detail = f"The request's URL and headers are over {limits.HEAD_BYTES >> 10} KiB. Send less."
    return _problem(431, TooLarge.code, detail, [])


def describe(refusal: Refusal, request: Request | None = None) -> Response:
    return _problem(refusal.status, refusal.code, refusal.detail, refusal.faults, request)


def _problem(
    status: int, code: str, detail: str, faults: list[Fault], request: Request | None = None
) -> Response:
    title = HTTPStatus(status).phrase
    problem = Problem(title=title, status=status, code=code, detail=detail, errors=faults)
    if request and browsers.wants_page(request):
        return browsers.problem_page(request, problem)
    return Response(problem.model_dump_json(), status, _HEADERS.get(status), MEDIA_TYPE)


def documented(*refusals: type[Refusal]) -> dict[int | str, dict[str, Any]]:
    """The OpenAPI responses for these refusals and their subclasses."""
    return {
        refusal.status: {
            "description": " ".join(
                f"`{kind.code}`: {kind.__doc__}"
                for kind in (refusal, *refusal.__subclasses__())
                if "code" in vars(kind)
            ),
            "content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}},
        }
        for refusal in refusals
    }
