"""Counts and times every request, and logs those that an operator should know of."""

import logging
from functools import cache
from time import perf_counter

from prometheus_client import Counter, Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from forecast_ledger.api import problems

logger = logging.getLogger(__name__)

_SLOW_SECONDS = 2
_REQUESTS = Counter("ledger_requests", "Requests answered.", ["operation", "status"])
_SECONDS = Histogram("ledger_request_seconds", "How long requests took.", ["operation"])


class Observed:
    """An accepted write is not logged: the ledger itself is the record of that."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, status = perf_counter(), 0

        async def noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, noting_status)
        except Exception:
            if not status:
                await problems.internal_error()(scope, receive, noting_status)
            raise  # uvicorn logs it, and drops the connection if half a reply has gone out.
        finally:
            _record(scope, status, perf_counter() - started)


def _record(scope: Scope, status: int, seconds: float) -> None:
    operation = getattr(scope.get("route"), "name", "unknown")
    requests, times = _series(operation, status)
    requests.inc()
    times.observe(seconds)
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
def _series(operation: str, status: int) -> tuple[Counter, Histogram]:
    return _REQUESTS.labels(operation, status), _SECONDS.labels(operation)
