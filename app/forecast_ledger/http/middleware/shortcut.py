"""Takes requests straight to the few operations that are called thousands of times a second."""

from collections.abc import Sequence

from fastapi import Request
from fastapi.routing import APIRoute
from starlette.routing import BaseRoute, compile_path
from starlette.types import ASGIApp, Receive, Scope, Send

from forecast_ledger.http import problems
from forecast_ledger.records.refusals import Refusal


class Shortcut:
    """Goes round FastAPI, whose layers and routing cost more than recording one forecast does.

    The routes given here must take only the request, and return a response. They stay in the
    application too, which documents them.
    """

    def __init__(self, app: ASGIApp, *, prefix: str, routes: Sequence[BaseRoute]) -> None:
        self._app = app
        self._routes = [
            (route.methods or (), compile_path(prefix + route.path)[0], route)
            for route in routes
            if isinstance(route, APIRoute)
        ]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        for methods, pattern, route in self._routes:
            if scope.get("method") in methods and (match := pattern.match(scope["path"])):
                scope["route"], scope["path_params"] = route, match.groupdict()
                request = Request(scope, receive)
                try:
                    response = await route.endpoint(request)
                except Refusal as refusal:
                    response = problems.describe(refusal)
                except Exception as error:
                    await (await problems.unexpected(request, error))(scope, receive, send)
                    raise  # For uvicorn to log, as FastAPI would.
                await response(scope, receive, send)
                return
        await self._app(scope, receive, send)
