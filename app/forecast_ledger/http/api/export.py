"""A study as one file, for the offline verifier."""

import re
import zlib
from contextlib import closing
from typing import Annotated

from fastapi import APIRouter, Query, Response

from forecast_ledger.http import problems
from forecast_ledger.http.downloads import Download
from forecast_ledger.http.reading import Reader
from forecast_ledger.http.replies import HEADERS
from forecast_ledger.proofs.export import MEDIA_TYPE
from forecast_ledger.records.asked.queries import AsOfQuery
from forecast_ledger.records.log import CannotSign
from forecast_ledger.service.context import Chunks

router = APIRouter(tags=["Proofs"])

_TAKES_GZIP = re.compile(r"(?:^|,)\s*gzip\b(?!\s*;\s*q=0\.?0*\s*(?:,|$))", re.IGNORECASE)


@router.get(
    "/studies/{study}/export",
    response_class=Response,
    responses={200: {"content": {MEDIA_TYPE: {}}}, **problems.documented(CannotSign)},
)
async def export_study(reader: Reader, query: Annotated[AsOfQuery, Query()]) -> Response:
    """The log and its records, signed. Forecasts of open events stay sealed, whoever asks."""
    headers = HEADERS | {
        "Content-Disposition": f'attachment; filename="{reader.opened.study.id}.jsonl"',
        "Vary": "Accept-Encoding",
    }
    chunks = await reader.export(query)
    if _TAKES_GZIP.search(reader.request.headers.get("accept-encoding", "")):
        chunks, headers["Content-Encoding"] = _gzipped(chunks), "gzip"
    return Download(reader.request, chunks, headers, MEDIA_TYPE)


def _gzipped(chunks: Chunks) -> Chunks:
    """Compresses an export. The size leaks nothing, since all its readers may see all of it."""
    # Salts do not compress, so the default level takes thrice as long to save another 5%.
    gzip = zlib.compressobj(level=1, wbits=zlib.MAX_WBITS | 16)
    with closing(chunks):
        yield from map(gzip.compress, chunks)
    yield gzip.flush()
