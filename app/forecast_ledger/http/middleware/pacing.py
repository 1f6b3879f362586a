"""Keeps every request that is not a write from using up the event loop or the memory."""

from fastapi import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from forecast_ledger.http import problems
from forecast_ledger.http.state import holder_of, service_of
from forecast_ledger.records.refusals import Unavailable
from forecast_ledger.service.load.budgets import Charge

_UNCOUNTED_BYTES = 64 * 1024
"""A reply this short fits in the connection's own buffers."""


class Paced:
    """Middleware, so that a route which is added later is covered too."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            await service_of(request := Request(scope, receive)).admission.wait()
            if request.method == "GET":  # The reply to anything else must never be replaced.
                send = _CountedReply(request, send)
        await self._app(scope, receive, send)


class _CountedReply:
    """Counts a long reply against its reader until it has been read, or sends 503 in its place."""

    def __init__(self, request: Request, send: Send) -> None:
        self._request, self._send = request, send
        self._start: Message | None = None

    async def __call__(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            if int(dict(message["headers"]).get(b"content-length", 0)) > _UNCOUNTED_BYTES:
                self._start = message
                return
        elif self._start:
            await self._send_counted(self._start, message)
            return
        await self._send(message)

    async def _send_counted(self, start: Message, body: Message) -> None:
        request, budget = self._request, service_of(self._request).reply_budget
        with Charge(budget, holder_of(request)) as charge:
            try:
                charge.grow_to(min(len(body["body"]), budget.shares.key))
            except Unavailable as refusal:
                reply = problems.describe(refusal, request)
                await reply(request.scope, request.receive, self._send)
                return
            await self._send(start)
            await self._send({**body, "more_body": True})
            await self._send({"type": "http.response.body"})  # Waits until the rest has gone out.
