"""Registering studies, and reading their definitions back."""

import asyncio

from forecast_ledger.ledger import regrets
from forecast_ledger.ledger.entries.plans import StudyWrite
from forecast_ledger.ledger.state import Ledger
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.refusals import Conflict, Forbidden
from forecast_ledger.records.results.registrations import Registered
from forecast_ledger.records.sent.keys import Key
from forecast_ledger.records.sent.studies import StudyCreate, StudyRead, StudySummary
from forecast_ledger.records.times import to_micros
from forecast_ledger.service import permissions
from forecast_ledger.service.context import Service
from forecast_ledger.store import studies
from forecast_ledger.store.append.open_study import OpenStudy


def require_registrar(key: Key) -> None:
    if key.role not in ("admin", "organiser") or key.study is not None:
        raise Forbidden("Registering a study takes an admin key, or an organiser's with no study.")


async def register_study(
    service: Service, key: Key, registration: StudyCreate
) -> tuple[Registered, bool]:
    """The study, and whether it is new. To register the same one again is no fault."""
    require_registrar(key)
    write = StudyWrite(registration)
    created = await asyncio.to_thread(studies.register, service.database, write, sent_by=key.id)
    opened = await service.study_cache.open(write.study.id)
    assert opened is not None
    message = "Another study has this id, and a study cannot change. Choose another id."
    taken = Conflict.about("id", Code.ALREADY_DEFINED, message)
    if not permissions.role_in(opened.registration, key):
        raise taken
    study = await describe(service, opened)
    if not write.repeats(opened.ledger.study, study.plan):
        raise taken
    notes = regrets.of_plan(Ledger(write.study), study.plan, to_micros(study.registered_at))
    return Registered(**dict(study), notes=list(notes)), created


def list_studies(
    service: Service, key: Key | None, *, offset: int, limit: int | None
) -> list[StudySummary]:
    """The studies that a key, or a reader with none, may see, oldest first. It blocks."""
    found = studies.visible_to(service.database, key, offset=offset, limit=limit)
    return [registration.summary() for registration in found]


async def describe(service: Service, opened: OpenStudy) -> StudyRead:
    head = await opened.head()
    if head.rows["notices"]:
        await permissions.read_notices(service, opened)
    plans = opened.ledger.plans.locked[: head.rows["plans"]]
    return StudyRead(
        **dict(opened.registration.summary()),
        plan=plans[0],
        plans=plans,
        counts={
            name: head.rows[name] for name in ("entries", "events", "forecasts", "resolutions")
        },
        log=await asyncio.to_thread(service.signer.identity, opened.study.id),
    )
