"""API keys. Only their digests are stored."""

import secrets
from collections.abc import Collection, Sequence
from functools import cache
from hashlib import sha256
from typing import Any

import orjson
import sqlalchemy as sa

from forecast_ledger.records.sent.keys import Key, KeyCreate, KeyIssued
from forecast_ledger.records.times import from_micros
from forecast_ledger.store.db.database import Database, Select
from forecast_ledger.store.db.schema import keys

_BY_DIGEST = sa.select(keys).where(keys.c.digest == sa.bindparam("wanted"))


def new_secret() -> str:
    return f"fl_{secrets.token_urlsafe(32)}"


def digest_of(secret: str) -> bytes:
    # Secrets are long and random, so a slow hash would add nothing.
    return sha256(secret.encode()).digest()


def issue(database: Database, request: KeyCreate, *, secret: str | None = None) -> KeyIssued:
    secret = secret or new_secret()
    with database.writing() as connection:
        row = {
            **request.model_dump(),
            "id": secrets.token_hex(8),
            "digest": digest_of(secret),
            "models": request.models and orjson.dumps(request.models).decode(),
            "created_at": database.now(connection),
        }
        stored = connection.execute(keys.insert().returning(keys), row).one()
    return KeyIssued(**_key(stored).model_dump(), key=secret)


def by_secret(database: Database, secret: str) -> Key | None:
    """The key with this secret, revoked or not."""
    with database.reading() as connection:
        found = database.run(connection, _BY_DIGEST, {"wanted": digest_of(secret)})
    return _key(found[0]) if found else None


def by_id(database: Database, key_id: str) -> Key | None:
    with database.reading() as connection:
        row = connection.execute(sa.select(keys).where(keys.c.id == key_id)).first()
    return None if row is None else _key(row)


def page(
    database: Database, *, studies: Collection[str] | None, offset: int, limit: int | None
) -> list[Key]:
    """The keys of these studies, or every key, oldest first."""
    query = sa.select(keys).order_by(keys.c.created_at, keys.c.id).offset(offset).limit(limit)
    if studies is not None:
        query = query.where(keys.c.study.in_(studies))
    with database.reading() as connection:
        return [_key(row) for row in connection.execute(query)]


def valid_admins(database: Database, *, label: str | None = None) -> list[str]:
    """The ids of the admin keys that are not revoked, or of those among them with this label."""
    query = sa.select(keys.c.id).filter_by(role="admin", revoked_at=None)
    with database.reading() as connection:
        return list(connection.scalars(query.filter_by(label=label) if label else query))


def revoked_by(database: Database, at: int) -> list[str]:
    """The ids of the keys that had been revoked by an instant."""
    with database.reading() as connection:
        return list(connection.scalars(sa.select(keys.c.id).where(keys.c.revoked_at <= at)))


def revoke(database: Database, key_id: str) -> None:
    with database.writing() as connection:
        active = keys.update().where(keys.c.id == key_id, keys.c.revoked_at.is_(None))
        connection.execute(active, {"revoked_at": database.now(connection)})


def valid_among(
    database: Database, connection: sa.Connection, key_ids: Collection[str]
) -> set[str]:
    """Which of these keys exist and are not revoked. A restored database may lack some."""
    found = database.run(connection, _valid(database), {"keys": list(key_ids)}) if key_ids else ()
    return {key_id for (key_id,) in found}


@cache
def _valid(database: Database) -> Select:
    return database.where_in(sa.select(keys.c.id).where(keys.c.revoked_at.is_(None)), keys.c.id)


def _key(values: Sequence[Any]) -> Key:
    row = dict(zip(keys.c.keys(), values, strict=True))
    return Key(
        id=row["id"],
        role=row["role"],
        study=row["study"],
        models=row["models"] and orjson.loads(row["models"]),
        label=row["label"],
        created_at=from_micros(row["created_at"]),
        revoked_at=row["revoked_at"] and from_micros(row["revoked_at"]),
    )
