"""Lets a script on any site read a public study.

The origin that is allowed is `*`, with which browsers send no cookie, and no request may name a
key. So another site sees only what anyone could.
"""

from fastapi import Request, Response
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_ANY_SITE = {"Access-Control-Allow-Origin": "*", "Access-Control-Expose-Headers": "ETag, Link"}
_PREFLIGHT = _ANY_SITE | {
    "Access-Control-Allow-Headers": "If-None-Match",
    "Access-Control-Max-Age": "7200",
}


class CrossOrigin:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_allowed(message: Message) -> None:
            study = scope.get("study")
            if message["type"] == "http.response.start" and study and study.visibility == "public":
                MutableHeaders(scope=message).update(_ANY_SITE)
            await send(message)

        method = scope.get("method")
        if method == "OPTIONS" and _asks_to_read_a_study(Request(scope)):
            await Response(status_code=204, headers=_PREFLIGHT)(scope, receive, send)
        else:
            await self._app(scope, receive, send_allowed if method in ("GET", "HEAD") else send)


def _asks_to_read_a_study(preflight: Request) -> bool:
    """Whether the study is public is decided when the read itself comes."""
    method = preflight.headers.get("access-control-request-method")
    return method == "GET" and preflight.scope["path"].startswith("/v1/studies/")
