"""Making, listing and revoking keys."""

import asyncio
import re

from forecast_ledger.records.refusals import Forbidden, NotFound
from forecast_ledger.records.sent.keys import Key, KeyCreate, KeyIssued
from forecast_ledger.service import permissions
from forecast_ledger.service.context import Service
from forecast_ledger.store import keys, studies


def require_manager(key: Key) -> None:
    if key.role not in ("admin", "organiser"):
        raise Forbidden("This key may not manage keys. Use an organiser's or an admin's.")


async def make_key(service: Service, key: Key, wanted: KeyCreate) -> KeyIssued:
    require_manager(key)
    if wanted.study is not None:
        opened = await permissions.visible_study(service, key, wanted.study)
        permissions.require_role(opened, key, "organiser", to="make keys")
    elif key.role != "admin":
        raise Forbidden("Only an admin may make a key for no particular study. Name your study.")
    return await asyncio.to_thread(keys.issue, service.database, wanted)


async def list_keys(
    service: Service, key: Key, *, study: str | None, offset: int, limit: int | None
) -> list[Key]:
    managed = await _managed_studies(service, key)
    if study is not None:
        managed = [study] if managed is None or study in managed else []
    return await asyncio.to_thread(
        keys.page, service.database, studies=managed, offset=offset, limit=limit
    )


async def revoke_key(service: Service, key: Key, id: str) -> None:
    """Any key may revoke itself."""
    if id != key.id:
        managed = await _managed_studies(service, key)
        well_formed = re.fullmatch(r"[0-9a-f]{16}", id)
        target = await asyncio.to_thread(keys.by_id, service.database, id) if well_formed else None
        if target is None or not (managed is None or target.study in managed):
            raise NotFound("This key manages no key with that id. GET /v1/keys lists them.")
    await asyncio.to_thread(keys.revoke, service.database, id)


async def _managed_studies(service: Service, key: Key) -> list[str] | None:
    """The studies whose keys an organiser manages, or None for an admin, who manages all."""
    require_manager(key)
    if key.role == "admin":
        return None
    if key.study is not None:
        return [key.study]
    return await asyncio.to_thread(studies.owned_by, service.database, key)
