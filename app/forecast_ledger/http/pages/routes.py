"""The pages for people. They only read, and are not part of the OpenAPI document."""

import re
from collections.abc import Callable
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import Field

from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.http import access
from forecast_ledger.http.pages import drawings, event_pages, study_pages
from forecast_ledger.http.pages.browsers import html_reply, svg_reply, visit_of
from forecast_ledger.http.pages.links import address
from forecast_ledger.http.reading import Reader, in_turn
from forecast_ledger.http.state import service_of
from forecast_ledger.present.html.rendering import render
from forecast_ledger.records.fields import Name
from forecast_ledger.records.queries import CalibrationQuery, ComparisonQuery, View
from forecast_ledger.records.sent.events import EventState
from forecast_ledger.service import studies

router = APIRouter(include_in_schema=False)

STUDIES_A_PAGE = 50
_LAST_PAGE = 10**6
_TIME_FIELD = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?")


class EventsView(View):
    state: EventState | None = None
    page: int = Field(1, ge=1, le=_LAST_PAGE)


class EventView(View):
    event: Name


class ReliabilityView(CalibrationQuery):
    label: Name | None = None


class MurphyView(View):
    a: Name
    b: Name
    label: Name | None = None


@router.get("/")
async def studies_page(
    request: Request, page: Annotated[int, Query(ge=1, le=_LAST_PAGE)] = 1
) -> Response:
    key, offset = await access.reading_key(request), (page - 1) * STUDIES_A_PAGE

    def reply() -> Response:
        found = studies.list_studies(
            service_of(request), key, offset=offset, limit=STUDIES_A_PAGE + 1
        )
        shown, more = found[:STUDIES_A_PAGE], found[STUDIES_A_PAGE:]
        return html_reply(
            render("studies", visit=visit_of(request), studies=shown, page=page, more=bool(more))
        )

    return await in_turn(request, reply)


@router.get("/studies/{study}")
async def study_page(reader: Reader, view: Annotated[View, Query()]) -> Response:
    return await _page(reader, view, study_pages.study_page)


@router.get("/studies/{study}/view")
async def change_view(reader: Reader) -> Response:
    """Turns the form into an address. Its blanks are dropped, and its times are UTC."""
    given: dict[str, list[str]] = {}
    for name, value in reader.request.query_params.multi_items():
        if name in ("at", "since", "until") and (time := _TIME_FIELD.fullmatch(value)):
            value += "Z" if time[1] else ":00Z"
        if value and (name, value) != ("plan", "1"):
            given.setdefault(name, []).append(value)
    return RedirectResponse(address(f"/studies/{reader.opened.study.id}", given), 303)


@router.get("/studies/{study}/model")
async def model_page(reader: Reader, query: Annotated[CalibrationQuery, Query()]) -> Response:
    return await _page(reader, query, partial(study_pages.model_page, query=query))


@router.get("/studies/{study}/pair")
async def pair_page(reader: Reader, query: Annotated[ComparisonQuery, Query()]) -> Response:
    return await _page(reader, query, partial(study_pages.pair_page, query=query))


@router.get("/studies/{study}/events")
async def events_page(reader: Reader, view: Annotated[EventsView, Query()]) -> Response:
    page = partial(event_pages.events_page, fetch=reader.fetch, state=view.state, page=view.page)
    return await _page(reader, view, page)


@router.get("/studies/{study}/event")
async def event_page(reader: Reader, view: Annotated[EventView, Query()]) -> Response:
    page = partial(event_pages.event_page, fetch=reader.fetch, id=view.event)
    return await _page(reader, view, page)


@router.get("/studies/{study}/charts/skill")
async def skill_chart(reader: Reader, view: Annotated[View, Query()]) -> Response:
    return await _chart(reader, view, drawings.skill)


@router.get("/studies/{study}/charts/net")
async def net_chart(reader: Reader, view: Annotated[View, Query()]) -> Response:
    return await _chart(reader, view, drawings.net)


@router.get("/studies/{study}/charts/reliability")
async def reliability_chart(reader: Reader, view: Annotated[ReliabilityView, Query()]) -> Response:
    query = CalibrationQuery.model_construct(None, **dict(view))
    return await _chart(reader, view, partial(drawings.reliability, query=query, label=view.label))


@router.get("/studies/{study}/charts/running-total")
async def total_chart(reader: Reader, query: Annotated[ComparisonQuery, Query()]) -> Response:
    return await _chart(reader, query, partial(drawings.running_total, query=query))


@router.get("/studies/{study}/charts/running-mean")
async def mean_chart(reader: Reader, query: Annotated[ComparisonQuery, Query()]) -> Response:
    return await _chart(reader, query, partial(drawings.running_mean, query=query))


@router.get("/studies/{study}/charts/murphy")
async def murphy_chart(reader: Reader, view: Annotated[MurphyView, Query()]) -> Response:
    draw = partial(drawings.murphy, pair=(view.a, view.b), label=view.label)
    return await _chart(reader, view, draw)


async def _page(
    reader: Reader, view: View, page: Callable[[Scope, study_pages.Visit], str]
) -> Response:
    visit = visit_of(reader.request)
    return await reader.result(view, lambda scope: html_reply(page(scope, visit)))


async def _chart(reader: Reader, view: View, draw: Callable[[Scope], str]) -> Response:
    return await reader.result(view, lambda scope: svg_reply(draw(scope)))
