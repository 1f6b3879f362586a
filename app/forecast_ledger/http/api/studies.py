"""Registering studies, locking plans, and reading both back."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from forecast_ledger.http import access, problems
from forecast_ledger.http.api import openapi
from forecast_ledger.http.bodies import UnsupportedEncoding
from forecast_ledger.http.reading import Reader, in_turn
from forecast_ledger.http.replies import Cursor, json_reply, page_limit, records_reply
from forecast_ledger.http.state import service_of
from forecast_ledger.http.writing import read_document, receipt_reply, submit
from forecast_ledger.ledger.entries.plans import PlanWrite
from forecast_ledger.records.asked import queries
from forecast_ledger.records.receipts import Receipt
from forecast_ledger.records.refusals import Conflict, Forbidden, TooLarge
from forecast_ledger.records.results.listings import Page
from forecast_ledger.records.results.registrations import Locked, Registered
from forecast_ledger.records.sent.plans import LockedPlan, Plan
from forecast_ledger.records.sent.studies import StudyCreate, StudyRead, StudySummary
from forecast_ledger.service import studies

router = APIRouter(tags=["Studies"])

_REFUSALS = problems.documented(Forbidden, Conflict, TooLarge, UnsupportedEncoding)
_PLAN = {
    "primary_score": "brier",
    "benchmark": {"kind": "uniform"},
    "clip": 1e-6,
    "covariates": ["humidity"],
}
_STUDY = {
    "id": "rain",
    "title": "Rain in Niamey",
    "resolution_rule": {"source": "Airport gauge", "criteria": "Over 0.2 mm from 06:00 to 06:00"},
    "plan": _PLAN,
}


@router.post(
    "/studies",
    status_code=201,
    response_model=Registered,
    responses={
        200: {"model": Registered, "description": "It was already registered."},
        **_REFUSALS,
    },
    openapi_extra=openapi.json_body(StudyCreate, _STUDY),
)
async def register_study(request: Request) -> Response:
    """Registers a study and locks its first plan. Neither can change afterwards."""
    key = await access.required_key(request)
    studies.require_registrar(key)  # Before the body is read.
    registration = await read_document(request, key, StudyCreate)
    study, created = await studies.register_study(service_of(request), key, registration)
    return json_reply(study, 201 if created else 200)


@router.get("/studies", response_model=Page[StudySummary], responses=openapi.CSV)
async def list_studies(request: Request, query: Annotated[queries.Paged, Query()]) -> Response:
    """The studies that the key may see, oldest first. With no key, the public ones."""
    key, limit = await access.optional_key(request), page_limit(query)

    def reply() -> Response:
        found = studies.list_studies(
            service_of(request), key, offset=Cursor.of(query).offset, limit=limit and limit + 1
        )
        return records_reply(request, query, StudySummary, found)

    return await in_turn(request, reply)


@router.get("/studies/{study}", response_model=StudyRead)
async def get_study(reader: Reader, query: Annotated[queries.Query, Query()]) -> Response:
    """A study's definition, its plans and how much it holds."""
    study = await studies.describe(reader.service, reader.opened)
    return await reader.run(lambda: json_reply(study))


@router.post(
    "/studies/{study}/plans",
    status_code=201,
    response_model=Locked,
    responses={200: {"model": Receipt, "description": "It was a dry run."}, **_REFUSALS},
    openapi_extra={
        "parameters": [openapi.STUDY, openapi.DRY_RUN, openapi.IDEMPOTENCY_KEY],
        **openapi.json_body(Plan, {**_PLAN, "primary_score": "log"}),
    },
)
async def lock_plan(request: Request) -> Response:
    """Locks a further plan. In a live study it counts only origins from now on."""
    opened, accepted = await submit(request, PlanWrite)
    if accepted.position is None:
        return receipt_reply(accepted)
    plans, notes = opened.ledger.plans, Receipt.model_validate_json(accepted.receipt).notes
    plan = plans.locked[plans.count_through(accepted.position) - 1]
    return json_reply(Locked(**dict(plan), notes=notes), 201)


@router.get("/studies/{study}/plans", response_model=Page[LockedPlan], responses=openapi.CSV)
async def list_plans(reader: Reader, query: Annotated[queries.Paged, Query()]) -> Response:
    """Every plan that the study has locked."""
    plans = (await studies.describe(reader.service, reader.opened)).plans[Cursor.of(query).offset :]
    return await reader.run(lambda: records_reply(reader.request, query, LockedPlan, plans))
