"""Counts and times every request, and logs those that an operator should know of."""

import logging
from collections.abc import Awaitable
from functools import cache
from time import perf_counter

from prometheus_client import Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send

logger = logging.getLogger(__name__)

_SLOW_SECONDS = 2
_SECONDS = Histogram("ledger_request_seconds", "How long requests took.", ["operation", "status"])


class Observed:
    """Middleware that times every request, and logs only the refused and the slow."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, status = perf_counter(), 0

        def noting_status(message: Message) -> Awaitable[None]:
            nonlocal status
            status = message.get("status", status)
            return send(message)

        try:
            await self._app(scope, receive, noting_status)
        finally:
            record(scope, status, perf_counter() - started)


def record(scope: Scope, status: int, seconds: float) -> None:
    operation = getattr(scope.get("route"), "name", "unknown")
    _series(operation, status).observe(seconds)
    if status >= 400 or seconds >= _SLOW_SECONDS:
        details = {
            "operation": operation,
            "study": scope.get("path_params", {}).get("study", "")[:64] or None,
            "key_id": scope.get("key_id"),
            "status": status,
            "seconds": round(seconds, 3),
        }
        level = logging.WARNING if status >= 500 else logging.INFO
        logger.log(level, "Refused" if status >= 400 else "Slow", extra={"details": details})


@cache
def _series(operation: str, status: int) -> Histogram:
    return _SECONDS.labels(operation, status)
