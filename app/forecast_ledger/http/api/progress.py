"""Following a study as it runs: what has changed, and what needs attention."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from forecast_ledger.analysis.board.changes import changes
from forecast_ledger.analysis.report.status import status
from forecast_ledger.http.api import openapi
from forecast_ledger.http.reading import Reader
from forecast_ledger.http.replies import result_reply
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.present.sections.changes import columns as change_columns
from forecast_ledger.present.sections.status import columns as status_columns
from forecast_ledger.records.results.changes import Changes, ChangesQuery
from forecast_ledger.records.results.statuses import Status, StatusQuery

router = APIRouter(responses=openapi.CSV)


@router.get("/studies/{study}/changes", response_model=Changes, responses=openapi.UNCHANGED)
async def get_changes(reader: Reader, query: Annotated[ChangesQuery, Query()]) -> Response:
    """Each model's rank then and now, and the causes that add up to the change in its score."""
    return await reader.result(
        query, lambda scope: result_reply(changes(scope, query), query.format, change_columns)
    )


@router.get("/studies/{study}/status", response_model=Status)
async def get_status(reader: Reader, query: Annotated[StatusQuery, Query()]) -> Response:
    """Who owes what, the next deadline, and what is overdue or disputed and holds up a claim."""

    def reply(snapshot: Snapshot) -> Response:
        found = status(snapshot, query, reader.revoked_keys(snapshot))
        return result_reply(found, query.format, status_columns)

    return await reader.analyse(query, reply)
