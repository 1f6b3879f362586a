"""The list of studies.

Each card asks for its own summary when it comes into view. So the list never waits for a large
study to be loaded, and each summary counts against its own study's share of the server. A reader
who runs no script can ask for the list with its summaries, and wait for them.
"""

from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse

from forecast_ledger.analysis.board.leaderboard import leaderboard
from forecast_ledger.analysis.listings import event_states
from forecast_ledger.analysis.listings.owed import Owed
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.http import access
from forecast_ledger.http.pages.browsers import html_reply, visit_of
from forecast_ledger.http.pages.events.listing import LAST_PAGE
from forecast_ledger.http.pages.frame import StudyVisit, framed
from forecast_ledger.http.pages.serving import page_reply, study_visit
from forecast_ledger.http.reading import Reader, ReadRequest, in_turn
from forecast_ledger.http.state import service_of
from forecast_ledger.present import claims
from forecast_ledger.present.html.rendering import render
from forecast_ledger.records.asked.queries import View
from forecast_ledger.records.sent.keys import Key
from forecast_ledger.records.times import from_micros
from forecast_ledger.service import permissions, studies

router = APIRouter(include_in_schema=False)

STUDIES_A_PAGE = 50


@router.get("/")
async def studies_page(
    request: Request, page: Annotated[int, Query(ge=1, le=LAST_PAGE)] = 1, summaries: bool = False
) -> Response:
    key, offset = await access.reading_key(request), (page - 1) * STUDIES_A_PAGE
    found = await in_turn(
        request,
        lambda: studies.list_studies(
            service_of(request), key, offset=offset, limit=STUDIES_A_PAGE + 1
        ),
    )
    if page > 1 and not found:
        return RedirectResponse("/", 303)
    shown, more = found[:STUDIES_A_PAGE], bool(found[STUDIES_A_PAGE:])
    written = {each.id: await _summary_of(request, key, each.id) for each in shown if summaries}
    values = {"studies": shown, "page": page, "more": more, "summaries": written}
    return await in_turn(
        request, lambda: html_reply(render("studies", visit=visit_of(request), **values))
    )


async def _summary_of(request: Request, key: Key | None, study: str) -> str:
    service = service_of(request)
    opened = await permissions.visible_study(service, key, study)
    reader = ReadRequest(service, opened, key, request)
    visit = study_visit(reader)
    return await reader.analyse(View(), lambda now: _summary(Scope.of(now, View()), visit))


@router.get("/studies/{study}/summary")
async def study_summary(reader: Reader) -> Response:
    return await page_reply(reader, View(), _summary)


def _summary(scope: Scope, visit: StudyVisit) -> str:
    snapshot, board = scope.snapshot, leaderboard(scope)
    running = snapshot.study.live and not scope.final and snapshot.abandoned_at is None
    deadlines = Owed(snapshot).upcoming().times
    return framed(scope, visit)(
        "summary",
        board=board,
        headline=claims.of_board(board).headline,
        deadline=from_micros(deadlines[0]) if running and len(deadlines) else None,
        overdue=int(np.count_nonzero(event_states.overdue(snapshot))) if running else 0,
    )
