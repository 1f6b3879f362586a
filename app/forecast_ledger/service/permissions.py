"""Who is asking, and what they may do."""

import asyncio
import re

from forecast_ledger.records.fields import SLUG_PATTERN
from forecast_ledger.records.refusals import Forbidden, NotFound, Unauthenticated
from forecast_ledger.records.sent.keys import Key, Role
from forecast_ledger.service.context import Service
from forecast_ledger.store import keys, studies
from forecast_ledger.store.append.open_study import OpenStudy
from forecast_ledger.store.studies import Registration

SEND_A_KEY = "Send a key in the header `Authorization: Bearer KEY`."
_SLUG = re.compile(SLUG_PATTERN)


async def authenticate(service: Service, secret: str) -> Key:
    """The key with this secret, checked against the database now."""
    key = await asyncio.to_thread(keys.by_secret, service.database, secret)
    if key is None or key.revoked_at:
        service.known_keys.pop(keys.digest_of(secret), None)
        raise Unauthenticated("This key is unknown or revoked. Ask the organiser for a new one.")
    service.known_keys[keys.digest_of(secret)] = key
    return key


def remembered(service: Service, secret: str) -> Key | None:
    """The key that this secret had when it was last checked. It may have been revoked since."""
    return service.known_keys.get(keys.digest_of(secret))


async def visible_study(service: Service, key: Key | None, study: str) -> OpenStudy:
    """A private study that the key cannot see is refused exactly as an unknown one is."""
    opened = await service.study_cache.open(study) if _SLUG.fullmatch(study) else None
    if opened and (role_in(opened.registration, key) or await _is_public(service, opened)):
        return opened
    if key is None:
        raise Unauthenticated(f"No public study has this id. {SEND_A_KEY}")
    raise NotFound("This key can see no study with this id. Check the id and the key.")


async def _is_public(service: Service, opened: OpenStudy) -> bool:
    if opened.registration.current.visibility == "private":
        await read_notices(service, opened)
    return opened.registration.current.visibility == "public"


async def read_notices(service: Service, opened: OpenStudy) -> None:
    """Brings `opened.registration` up to date with the notices, whichever process took them."""
    found = await asyncio.to_thread(studies.find, service.database, opened.study.id)
    opened.registration = found or opened.registration


def role_in(registration: Registration, key: Key | None) -> Role | None:
    if key and (
        key.role == "admin" or key.study == registration.study.id or key.id == registration.owner
    ):
        return key.role
    return None


def has_role(opened: OpenStudy, key: Key | None, role: Role) -> bool:
    """An admin, and the study's organisers, may do whatever any role may."""
    return role_in(opened.registration, key) in ("admin", "organiser", role)


def require_role(opened: OpenStudy, key: Key, role: Role, *, to: str) -> None:
    if not has_role(opened, key, role):
        raise Forbidden(f"This key may not {to}. Use a key of this study with the role {role}.")
