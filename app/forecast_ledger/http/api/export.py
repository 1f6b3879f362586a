"""A study as one file, for the offline verifier."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from forecast_ledger.http import problems
from forecast_ledger.http.downloads import Download
from forecast_ledger.http.reading import Reader
from forecast_ledger.http.replies import HEADERS
from forecast_ledger.proofs.export import MEDIA_TYPE
from forecast_ledger.records.log import CannotSign
from forecast_ledger.records.queries import AsOfQuery

router = APIRouter(tags=["Proofs"])


@router.get(
    "/studies/{study}/export",
    response_class=Response,
    responses={200: {"content": {MEDIA_TYPE: {}}}, **problems.documented(CannotSign)},
)
async def export_study(reader: Reader, query: Annotated[AsOfQuery, Query()]) -> Response:
    """The log and its records, signed. Forecasts of open events stay sealed, whoever asks."""
    name = {"Content-Disposition": f'attachment; filename="{reader.opened.study.id}.jsonl"'}
    return Download(reader.request, await reader.export(query), HEADERS | name, MEDIA_TYPE)
