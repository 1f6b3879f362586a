"""Keeps addresses right behind a proxy that serves the ledger under a path, such as `/ledger`.

The proxy removes that path from each request and names it in `X-Forwarded-Prefix`. Routes and
templates write addresses from the root, and this puts the path back in front of them.
"""

import re

from fastapi import Request
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_PREFIX = re.compile(r"(/[A-Za-z0-9_~-][A-Za-z0-9._~-]*)*")
_ADDRESS = re.compile(rb'\s(?:href|src|action)="(?=/(?!/))')
"""Templates escape quotes in users' text, so this is found only in real attributes."""


def prefix_of(request: Request) -> str:
    """Such as `/ledger`. It is empty if there is no proxy, or if the header is not a plain path."""
    prefix = request.headers.get("x-forwarded-prefix", "").removesuffix("/")
    return prefix if _PREFIX.fullmatch(prefix) else ""


class SubPath:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and (prefix := prefix_of(Request(scope))):
            send = _PrefixedReply(Request(scope), prefix, send)
        await self._app(scope, receive, send)


class _PrefixedReply:
    def __init__(self, request: Request, prefix: str, send: Send) -> None:
        self._request, self._prefix, self._send = request, prefix, send
        self._page_start: Message | None = None

    async def __call__(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            message["headers"] = [
                (name, self._header(name, value.decode("latin-1")).encode("latin-1"))
                for name, value in message["headers"]
            ]
            if MutableHeaders(scope=message).get("content-type", "").startswith("text/html"):
                self._page_start = message  # Its length is about to change.
                return
        elif start := self._page_start:
            self._page_start = None
            message["body"] = _ADDRESS.sub(rb"\g<0>" + self._prefix.encode(), message["body"])
            MutableHeaders(scope=start)["content-length"] = str(len(message["body"]))
            await self._send(start)
        await self._send(message)

    def _header(self, name: bytes, value: str) -> str:
        if name == b"location":
            path = value.removeprefix(str(self._request.base_url).removesuffix("/"))
            return self._prefix + path if path.startswith("/") else value
        if name == b"link":
            return value.replace("</", f"<{self._prefix}/")
        if name == b"set-cookie":
            return value.replace("; Path=/", f"; Path={self._prefix}/")
        return value
