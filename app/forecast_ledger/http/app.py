"""Puts the HTTP interface together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from importlib.metadata import version

from fastapi import FastAPI
from starlette.types import ASGIApp

from forecast_ledger.http import problems
from forecast_ledger.http.api import (
    export,
    health,
    keys,
    listings,
    log,
    openapi,
    results,
    studies,
    writes,
)
from forecast_ledger.http.middleware.cross_origin import CrossOrigin
from forecast_ledger.http.middleware.observing import Observed
from forecast_ledger.http.middleware.pacing import Paced
from forecast_ledger.http.middleware.shortcut import Shortcut
from forecast_ledger.http.middleware.sub_path import SubPath
from forecast_ledger.http.pages import api_docs, routes, sharing, study_list
from forecast_ledger.http.pages.account import sign_in
from forecast_ledger.http.pages.forms import routes as forms
from forecast_ledger.records.refusals import Invalid, NotFound, Unauthenticated, Unavailable
from forecast_ledger.service.context import Service
from forecast_ledger.service.load.tuning import tune_process
from forecast_ledger.service.operating.packer import packer
from forecast_ledger.service.operating.settings import Settings
from forecast_ledger.service.operating.stamping import stamping
from forecast_ledger.service.operating.upkeep import upkeep


def create_server() -> ASGIApp:
    """What one server process runs. `startup.prepare` must have run."""
    return Observed(Shortcut(create_app(), prefix="/v1", routes=writes.router.routes))


def create_app() -> FastAPI:
    app = FastAPI(
        title="Forecast Ledger",
        summary="A pre-registered, append-only ledger that compares probability forecasts fairly.",
        version=version("forecast-ledger"),
        lifespan=_lifespan,
        generate_unique_id_function=lambda route: route.name,
        separate_input_output_schemas=False,
        # FastAPI's documentation pages load their scripts from another host: see `api_docs`.
        docs_url=None,
        redoc_url=None,
        openapi_url=None,  # `openapi.router` serves it, off the event loop.
    )
    refusals = problems.documented(Unauthenticated, NotFound, Invalid, Unavailable)
    for subject in (writes, results, listings, studies, log, export, keys):
        app.include_router(subject.router, prefix="/v1", responses=refusals)
    for subject in (health, openapi, api_docs, study_list, routes, sharing, forms, sign_in):
        app.include_router(subject.router)
    # Each middleware wraps those added before it. Writes meet only those in `create_server`.
    app.add_middleware(CrossOrigin)
    app.add_middleware(Paced)
    app.add_middleware(SubPath)
    problems.install(app)
    openapi.install(app)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[dict[str, Service]]:
    tune_process()
    with closing(Service(Settings())) as service:
        async with upkeep(service), stamping(service), packer(service):
            yield {"service": service}
