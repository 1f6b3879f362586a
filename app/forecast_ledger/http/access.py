"""Finds the key that a request was sent with."""

from fastapi import Request

from forecast_ledger.http.pages.account import sessions
from forecast_ledger.http.state import service_of
from forecast_ledger.records.refusals import Unauthenticated
from forecast_ledger.records.sent.keys import Key
from forecast_ledger.service import permissions

_PROXY_SCHEMES = ("basic", "digest", "negotiate", "ntlm")
"""A proxy that asks for a password passes its header on. That is no key, and no fault."""


async def optional_key(request: Request) -> Key | None:
    """The request's key, checked against the database now."""
    secret = secret_of(request)
    if secret is None:
        return None
    return _noted(request, await permissions.authenticate(service_of(request), secret))


async def reading_key(request: Request) -> Key | None:
    """The request's key, or else the one that its browser signed in with.

    The API takes it only for reading. The pages' own forms also write with it.
    """
    key = await optional_key(request) or await sessions.signed_in_key(request)
    return key and _noted(request, key)


async def required_key(request: Request) -> Key:
    key = await optional_key(request)
    if key is None:
        raise Unauthenticated(permissions.SEND_A_KEY)
    return key


async def remembered_key(request: Request) -> Key:
    """The request's key, perhaps from memory. The caller must check that it is not revoked."""
    secret = secret_of(request)
    known = permissions.remembered(service_of(request), secret) if secret else None
    return _noted(request, known) if known else await required_key(request)


def _noted(request: Request, key: Key) -> Key:
    # For the pages, for the server's log, and for the key's share of each budget.
    request.scope["key"], request.scope["key_id"] = key, key.id
    return key


def secret_of(request: Request) -> str | None:
    authorization = request.headers.get("authorization")
    if authorization is None:
        return None
    scheme, _, secret = authorization.partition(" ")
    if scheme.lower() in _PROXY_SCHEMES:
        return None
    if scheme.lower() != "bearer" or not secret.strip():
        raise Unauthenticated(permissions.SEND_A_KEY)
    return secret.strip()
