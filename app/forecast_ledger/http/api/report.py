"""A study's report."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.http import problems
from forecast_ledger.http.api import openapi
from forecast_ledger.http.pages.browsers import html_reply
from forecast_ledger.http.pages.report import report_page
from forecast_ledger.http.reading import Reader
from forecast_ledger.http.replies import json_reply, markdown_reply
from forecast_ledger.present.sections.report import document
from forecast_ledger.records.asked.queries import View
from forecast_ledger.records.log import CannotSign
from forecast_ledger.records.results.reports import Report

router = APIRouter()

_RESPONSES = openapi.UNCHANGED | problems.documented(CannotSign)
_RESPONSES[200] = {"content": {"text/markdown": {}, "text/html": {}}}


class ReportQuery(View):
    format: Literal["json", "markdown", "html"] = "json"


@router.get("/studies/{study}/report", response_model=Report, responses=_RESPONSES)
async def get_report(reader: Reader, query: Annotated[ReportQuery, Query()]) -> Response:
    """The board, and all that is needed to judge it and to reproduce it."""

    def reply(scope: Scope) -> Response:
        found = reader.report(scope)
        if query.format == "json":
            return json_reply(found)
        if query.format == "html":
            return html_reply(report_page(scope, found))
        return markdown_reply(document(found))

    return await reader.result(query, reply)
