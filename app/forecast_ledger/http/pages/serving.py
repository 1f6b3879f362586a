"""Runs the function that writes a page of a study, in the reader's turn."""

from collections.abc import Callable

from fastapi import Response

from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.http.pages.browsers import html_reply, svg_reply, visit_of
from forecast_ledger.http.pages.frame import StudyVisit
from forecast_ledger.http.reading import ReadRequest
from forecast_ledger.ledger.entries.registry import BATCH_TYPES
from forecast_ledger.records.asked.queries import View
from forecast_ledger.service.permissions import has_role


def study_visit(reader: ReadRequest) -> StudyVisit:
    opened, key = reader.opened, reader.key
    may_send = [name for name, write in BATCH_TYPES.items() if has_role(opened, key, write.role)]
    here = visit_of(reader.request).here
    return StudyVisit(here, key, reader.fetch, reader.revoked_keys, may_send)


async def page_reply(
    reader: ReadRequest,
    view: View,
    page: Callable[[Scope, StudyVisit], str],
    *,
    frameable: bool = False,
) -> Response:
    visit = study_visit(reader)
    return await reader.result(
        view, lambda scope: html_reply(page(scope, visit), frameable=frameable)
    )


async def chart_reply(reader: ReadRequest, view: View, draw: Callable[[Scope], str]) -> Response:
    return await reader.result(view, lambda scope: svg_reply(draw(scope)))
