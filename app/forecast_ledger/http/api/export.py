"""A study as one file, for the offline verifier."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query, Response

from forecast_ledger.http import problems
from forecast_ledger.http.downloads import Download
from forecast_ledger.http.reading import Reader
from forecast_ledger.http.replies import HEADERS
from forecast_ledger.ledger.schedule import sealed_from
from forecast_ledger.proofs.export import MEDIA_TYPE, write_export
from forecast_ledger.records.log import CannotSign
from forecast_ledger.records.queries import AsOfQuery
from forecast_ledger.store import heads
from forecast_ledger.store.read.log_reading import StoredEntry, read_log

router = APIRouter(tags=["Proofs"])


@router.get(
    "/studies/{study}/export",
    response_class=Response,
    responses={200: {"content": {MEDIA_TYPE: {}}}, **problems.documented(CannotSign)},
)
async def export_study(reader: Reader, query: Annotated[AsOfQuery, Query()]) -> Response:
    """The log and its records, signed. Forecasts of open events stay sealed, whoever asks."""
    service, study = reader.service, reader.opened.study
    size, at = await reader.analyse(query, lambda snapshot: (snapshot.position + 1, snapshot.at))
    header = await asyncio.to_thread(service.signer.export_header, study.id, size, at)
    head = await asyncio.to_thread(heads.read, service.database, study.id)
    stored = read_log(service.database, study, head, size=size, sealed_from=sealed_from(study, at))
    items = (item.opening if isinstance(item, StoredEntry) else item for item in stored)
    name = {"Content-Disposition": f'attachment; filename="{study.id}.jsonl"'}
    return Download(reader.request, write_export(header, items), HEADERS | name, MEDIA_TYPE)
