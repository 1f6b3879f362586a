"""The pages and charts of a study. None is part of the OpenAPI document."""

from functools import partial
from typing import Annotated
from urllib.parse import parse_qs

from fastapi import APIRouter, Query, Response
from fastapi.responses import RedirectResponse

from forecast_ledger.http.pages import drawings, study_pages
from forecast_ledger.http.pages.events import event, listing
from forecast_ledger.http.pages.events.listing import EventsView
from forecast_ledger.http.pages.forms import readers
from forecast_ledger.http.pages.forms.view import submitted_view
from forecast_ledger.http.pages.links import address
from forecast_ledger.http.pages.serving import chart_reply, page_reply, study_visit
from forecast_ledger.http.reading import Reader
from forecast_ledger.records.asked.queries import AsOfQuery, CalibrationQuery, ComparisonQuery, View
from forecast_ledger.records.fields import Name, TagName

router = APIRouter(include_in_schema=False)


class StudyView(View):
    by: TagName | None = None


class EventView(View):
    event: Name


class ReliabilityView(CalibrationQuery):
    label: Name | None = None


class MurphyView(View):
    a: Name
    b: Name
    label: Name | None = None


@router.get("/studies/{study}")
async def study_page(reader: Reader, view: Annotated[StudyView, Query()]) -> Response:
    return await page_reply(reader, view, partial(study_pages.study_page, by=view.by))


@router.get("/studies/{study}/view")
async def change_view(reader: Reader) -> Response:
    typed, visit = parse_qs(reader.request.url.query), study_visit(reader)
    return await reader.analyse(AsOfQuery(), lambda now: submitted_view(now, visit, typed))


@router.get("/studies/{study}/model")
async def model_page(reader: Reader, query: Annotated[CalibrationQuery, Query()]) -> Response:
    return await page_reply(reader, query, partial(study_pages.model_page, query=query))


@router.get("/studies/{study}/pair")
async def pair_page(reader: Reader, query: Annotated[ComparisonQuery, Query()]) -> Response:
    return await page_reply(reader, query, partial(study_pages.pair_page, query=query))


@router.get("/studies/{study}/events")
async def events_page(reader: Reader, view: Annotated[EventsView, Query()]) -> Response:
    return await page_reply(reader, view, partial(listing.events_page, view=view))


@router.get("/studies/{study}/search")
async def search_events(reader: Reader) -> Response:
    """Turns the form into an address, without its blanks."""
    typed = parse_qs(reader.request.url.query)
    typed["tag"] = list(map(readers.tag, typed.get("tag", ())))
    return RedirectResponse(address(f"/studies/{reader.opened.study.id}/events", typed), 303)


@router.get("/studies/{study}/event")
async def event_page(reader: Reader, view: Annotated[EventView, Query()]) -> Response:
    return await page_reply(reader, view, partial(event.event_page, id=view.event))


@router.get("/studies/{study}/charts/skill")
async def skill_chart(reader: Reader, view: Annotated[View, Query()]) -> Response:
    return await chart_reply(reader, view, drawings.skill)


@router.get("/studies/{study}/charts/net")
async def net_chart(reader: Reader, view: Annotated[View, Query()]) -> Response:
    return await chart_reply(reader, view, drawings.net)


@router.get("/studies/{study}/charts/reliability")
async def reliability_chart(reader: Reader, view: Annotated[ReliabilityView, Query()]) -> Response:
    query = CalibrationQuery.model_construct(None, **dict(view))
    return await chart_reply(
        reader, view, partial(drawings.reliability, query=query, label=view.label)
    )


@router.get("/studies/{study}/charts/parts")
async def parts_chart(reader: Reader, view: Annotated[View, Query()]) -> Response:
    return await chart_reply(reader, view, drawings.score_parts)


@router.get("/studies/{study}/charts/calibration/{name}")
async def quantity_chart(
    reader: Reader, name: str, query: Annotated[CalibrationQuery, Query()]
) -> Response:
    return await chart_reply(reader, query, partial(drawings.diagram, query=query, name=name))


@router.get("/studies/{study}/charts/running-total")
async def total_chart(reader: Reader, query: Annotated[ComparisonQuery, Query()]) -> Response:
    return await chart_reply(reader, query, partial(drawings.running_total, query=query))


@router.get("/studies/{study}/charts/running-mean")
async def mean_chart(reader: Reader, query: Annotated[ComparisonQuery, Query()]) -> Response:
    return await chart_reply(reader, query, partial(drawings.running_mean, query=query))


@router.get("/studies/{study}/charts/murphy")
async def murphy_chart(reader: Reader, view: Annotated[MurphyView, Query()]) -> Response:
    draw = partial(drawings.murphy, pair=(view.a, view.b), label=view.label)
    return await chart_reply(reader, view, draw)
