"""`ETag` and `If-None-Match`, as in RFC 9110, section 13.1.2."""

import re
from hashlib import sha256

from fastapi import Request, Response

from forecast_ledger.http.replies import HEADERS

_TAG = re.compile(r'"[^"]*"|\*')


def tag_of(content: bytes) -> str:
    return f'"{sha256(content).hexdigest()[:32]}"'


def kept_by(request: Request) -> set[str]:
    """The tags that the reader has, weak or not, or `*` for any."""
    return set(_TAG.findall(",".join(request.headers.getlist("if-none-match"))))


def tagged(response: Response, tag: str, kept: set[str]) -> Response:
    """The response with its tag, or 304 if the reader has it."""
    if tag in kept or "*" in kept:
        return unchanged(tag, response.headers["Cache-Control"])
    response.headers["ETag"] = f"W/{tag}"
    return response


def unchanged(tag: str, caching: str = HEADERS["Cache-Control"]) -> Response:
    headers = HEADERS | {"ETag": f"W/{tag}", "Cache-Control": caching}
    return Response(status_code=304, headers=headers)
