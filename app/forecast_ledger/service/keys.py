"""Making, listing and revoking keys."""

import asyncio
import hmac
import re
from base64 import urlsafe_b64encode
from contextlib import suppress
from typing import NamedTuple

import orjson
from sqlalchemy.exc import IntegrityError

from forecast_ledger.records.log import CannotSign
from forecast_ledger.records.refusals import Forbidden, IdempotencyKeyReused, NotFound
from forecast_ledger.records.sent.keys import Key, KeyCreate, KeyIssued
from forecast_ledger.service import permissions
from forecast_ledger.service.context import Service
from forecast_ledger.store import keys, studies


def require_manager(key: Key) -> None:
    if key.role not in ("admin", "organiser"):
        raise Forbidden("This key may not manage keys. Use an organiser's or an admin's.")


class Retry(NamedTuple):
    """What makes two requests for a key the same request."""

    senders_secret: str
    idempotency_key: str


async def make_key(
    service: Service, key: Key, wanted: KeyCreate, retry: Retry | None = None
) -> KeyIssued:
    require_manager(key)
    if wanted.study is not None:
        opened = await permissions.visible_study(service, key, wanted.study)
        permissions.require_role(opened, key, "organiser", to="make keys")
    elif key.role != "admin":
        raise Forbidden("Only an admin may make a key for no particular study. Name your study.")
    if retry:
        # An operator who has lost the signing key still needs to replace other keys. The worst
        # that a retry can then do is leave a key whose secret no one has.
        with suppress(CannotSign):
            return await asyncio.to_thread(_issue_once, service, wanted, retry)
    return await asyncio.to_thread(keys.issue, service.database, wanted)


def _issue_once(service: Service, wanted: KeyCreate, retry: Retry) -> KeyIssued:
    """No secret is stored, so a retry must arrive at the same one again.

    That takes the ledger's signing key as well as the sender's secret. Otherwise whoever held a
    revoked key could work out the keys that it had made.
    """
    signing_key = service.signer.key.private_key().private_bytes_raw()
    derived = hmac.digest(signing_key, orjson.dumps(["forecast-ledger key", *retry]), "sha256")
    secret = f"fl_{urlsafe_b64encode(derived).decode().rstrip('=')}"
    while (made := keys.by_secret(service.database, secret)) is None:
        with suppress(IntegrityError):  # A simultaneous retry has just made it.
            keys.issue(service.database, wanted, secret=secret)
    if made.model_dump(include=set(KeyCreate.model_fields)) != wanted.model_dump():
        raise IdempotencyKeyReused(
            "This Idempotency-Key was first used to make a different key. Use a new one."
        )
    return KeyIssued(**made.model_dump(), key=secret)


def list_keys(
    service: Service, key: Key, *, study: str | None, offset: int, limit: int | None
) -> list[Key]:
    """The keys that `key` manages, oldest first. It blocks."""
    managed = _managed_studies(service, key)
    if study is not None:
        managed = [study] if managed is None or study in managed else []
    return keys.page(service.database, studies=managed, offset=offset, limit=limit)


async def revoke_key(service: Service, key: Key, id: str) -> None:
    """Any key may revoke itself."""
    if id != key.id:
        managed = await asyncio.to_thread(_managed_studies, service, key)
        well_formed = re.fullmatch(r"[0-9a-f]{16}", id)
        target = await asyncio.to_thread(keys.by_id, service.database, id) if well_formed else None
        if target is None or not (managed is None or target.study in managed):
            raise NotFound("This key manages no key with that id. GET /v1/keys lists them.")
    await asyncio.to_thread(keys.revoke, service.database, id)


def _managed_studies(service: Service, key: Key) -> list[str] | None:
    """The studies whose keys an organiser manages, or None for an admin, who manages all."""
    require_manager(key)
    if key.role == "admin":
        return None
    if key.study is not None:
        return [key.study]
    return studies.owned_by(service.database, key)
