"""Taking a board elsewhere: an export to verify, a badge, and a board to put in a frame."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from forecast_ledger.analysis.board.leaderboard import leaderboard
from forecast_ledger.analysis.report.reproduction import from_log
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.http.middleware.sub_path import prefix_of
from forecast_ledger.http.pages.frame import StudyVisit, framed
from forecast_ledger.http.pages.serving import chart_reply, page_reply
from forecast_ledger.http.reading import Reader
from forecast_ledger.present.charts.badge import badge
from forecast_ledger.present.html.rendering import ROWS
from forecast_ledger.present.sections import board as boards
from forecast_ledger.records.asked.queries import View

router = APIRouter(include_in_schema=False)


@router.get("/studies/{study}/share")
async def share_page(reader: Reader, view: Annotated[View, Query()]) -> Response:
    root = str(reader.request.base_url).removesuffix("/") + prefix_of(reader.request)

    def page(scope: Scope, visit: StudyVisit) -> str:
        key = reader.service.signer.identity(scope.snapshot.study.id).verifier_key
        command = from_log(scope, None, key).commands[-1]
        return framed(scope, visit)("share", root=root, verifier_key=key, command=command)

    return await page_reply(reader, view, page)


@router.get("/studies/{study}/badge.svg")
async def study_badge(reader: Reader, view: Annotated[View, Query()]) -> Response:
    def draw(scope: Scope) -> str:
        return badge(leaderboard(scope), abandoned=scope.snapshot.abandoned_at is not None)

    return await chart_reply(reader, view, draw)


@router.get("/studies/{study}/board")
async def board_for_a_frame(reader: Reader, view: Annotated[View, Query()]) -> Response:
    """The board alone. It has no form, so a site that frames it cannot steal a click."""

    def page(scope: Scope, visit: StudyVisit) -> str:
        board = leaderboard(scope)
        return framed(scope, visit)(
            "board", board=board, document=boards.document(board, most=ROWS)
        )

    public = reader.opened.registration.current.visibility == "public"
    return await page_reply(reader, view, page, frameable=public)
