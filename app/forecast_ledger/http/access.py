"""Who is asking, and what they may do."""

import asyncio
import re

from fastapi import Request

from forecast_ledger.http.headers import header
from forecast_ledger.http.pages import sessions
from forecast_ledger.records.fields import SLUG_PATTERN
from forecast_ledger.records.refusals import Forbidden, NotFound, Unauthenticated
from forecast_ledger.records.sent.keys import Key, Role
from forecast_ledger.service.context import service_of
from forecast_ledger.store import keys
from forecast_ledger.store.append.open_study import OpenStudy
from forecast_ledger.store.studies import Registration

_SLUG = re.compile(SLUG_PATTERN)
_SEND_A_KEY = "Send a key in the header `Authorization: Bearer KEY`."


async def optional_key(request: Request) -> Key | None:
    """The request's key, checked against the database now."""
    secret = _secret(request)
    if secret is None:
        return None
    service = service_of(request)
    key = await asyncio.to_thread(keys.by_secret, service.database, secret)
    if key is None or key.revoked_at:
        service.known_keys.pop(keys.digest_of(secret), None)
        raise Unauthenticated("This key is unknown or revoked. Ask the organiser for a new one.")
    service.known_keys[keys.digest_of(secret)] = key
    request.scope["key_id"] = key.id
    return key


async def reading_key(request: Request) -> Key | None:
    """The request's key, or else the one that its browser signed in with. Only for reading."""
    key = await optional_key(request) or await sessions.signed_in_key(request)
    if key:
        request.scope["key_id"] = key.id
    return key


async def required_key(request: Request) -> Key:
    key = await optional_key(request)
    if key is None:
        raise Unauthenticated(_SEND_A_KEY)
    return key


async def remembered_key(request: Request) -> Key:
    """The request's key, perhaps from memory. The caller must check that it is not revoked."""
    secret = _secret(request)
    known = service_of(request).known_keys.get(keys.digest_of(secret)) if secret else None
    if known is None:
        return await required_key(request)
    request.scope["key_id"] = known.id
    return known


def _secret(request: Request) -> str | None:
    authorization = header(request, b"authorization")
    if authorization is None:
        return None
    scheme, _, secret = authorization.partition(" ")
    if scheme.lower() != "bearer" or not secret.strip():
        raise Unauthenticated(_SEND_A_KEY)
    return secret.strip()


async def visible_study(request: Request, key: Key | None, study: str) -> OpenStudy:
    """A private study that the key cannot see is refused exactly as an unknown one is."""
    opened = await service_of(request).study_cache.open(study) if _SLUG.fullmatch(study) else None
    if opened and (opened.study.visibility == "public" or role_in(opened.registration, key)):
        return opened
    if key is None:
        raise Unauthenticated(f"No public study has this id. {_SEND_A_KEY}")
    raise NotFound("This key can see no study with this id. Check the id and the key.")


def role_in(registration: Registration, key: Key | None) -> Role | None:
    if key and (
        key.role == "admin" or key.study == registration.study.id or key.id == registration.owner
    ):
        return key.role
    return None


def require_role(opened: OpenStudy, key: Key, role: Role, *, to: str) -> None:
    """An admin, and the study's organisers, may do whatever any role may."""
    if role_in(opened.registration, key) not in ("admin", "organiser", role):
        raise Forbidden(f"This key may not {to}. Use a key of this study with the role {role}.")
