"""Whether the service can do its work."""

import asyncio

from fastapi import APIRouter, Request

from forecast_ledger.api import problems
from forecast_ledger.api.service import service_of
from forecast_ledger.records.refusals import Unavailable

router = APIRouter(tags=["Health"], responses=problems.documented(Unavailable))


@router.get("/healthz")
async def check_health(request: Request) -> dict[str, str]:
    """Answers 200 when the database does."""
    await asyncio.to_thread(service_of(request).database.ping)
    return {"status": "ok"}
