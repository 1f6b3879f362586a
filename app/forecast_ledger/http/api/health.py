"""Whether the service can do its work, and how it is doing."""

import os

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import REGISTRY, CollectorRegistry, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

from forecast_ledger.http import access, problems
from forecast_ledger.http.reading import in_turn
from forecast_ledger.http.state import service_of
from forecast_ledger.records.refusals import Unauthenticated, Unavailable
from forecast_ledger.service.operating.health import check_writable

router = APIRouter(tags=["Health"], responses=problems.documented(Unavailable))


@router.get("/healthz")
async def check_health(request: Request) -> dict[str, str]:
    """Answers 200 when a write can be committed, and otherwise 503."""
    await check_writable(service_of(request).database)
    return {"status": "ok"}


@router.get(
    "/metrics", response_class=PlainTextResponse, responses=problems.documented(Unauthenticated)
)
async def get_metrics(request: Request) -> Response:
    """Prometheus metrics of all this server's workers, for any valid key. They name no study."""
    await access.required_key(request)
    return await in_turn(request, _metrics)


def _metrics() -> Response:
    registry = REGISTRY
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        registry = CollectorRegistry()
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return PlainTextResponse(generate_latest(registry), media_type="text/plain; version=0.0.4")
