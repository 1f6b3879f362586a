"""Registering studies and finding them."""

from dataclasses import dataclass

import orjson
import sqlalchemy as sa

from forecast_ledger.ledger.appending import append
from forecast_ledger.ledger.entries.plans import StudyWrite
from forecast_ledger.ledger.state import Ledger
from forecast_ledger.records.sent.keys import Key
from forecast_ledger.records.sent.studies import Study, StudySummary
from forecast_ledger.records.times import from_micros
from forecast_ledger.store import heads
from forecast_ledger.store.append.committing import store_entries
from forecast_ledger.store.db.database import Database
from forecast_ledger.store.db.schema import entries, studies

_JSON_FIELDS = ("outcomes", "resolution_rule")
_REGISTRATIONS = sa.select(
    studies, entries.c.sent_by, entries.c.recorded_at, entries.c.manifest
).join(entries, sa.and_(entries.c.study == studies.c.id, entries.c.position == 0))


@dataclass(frozen=True)
class Registration:
    """A study and its first entry."""

    study: Study
    owner: str
    """The id of the key that registered it."""
    recorded_at: int
    manifest: bytes

    def summary(self) -> StudySummary:
        return StudySummary(
            **dict(self.study),
            pre_registered=self.study.live,
            registered_at=from_micros(self.recorded_at),
        )


def register(database: Database, write: StudyWrite, *, sent_by: str) -> bool:
    """Stores a study with its first plan. Returns False if its id is taken."""
    study, ledger = write.study, Ledger(write.study)
    row = study.model_dump(exclude_none=True)
    row |= {name: orjson.dumps(row[name]).decode() for name in _JSON_FIELDS if name in row}
    try:
        with database.writing() as connection:
            connection.execute(studies.insert(), row)
            first = append(ledger, write, now=database.now(connection), sent_by=sent_by)
            assert first is not None
            store_entries(database, connection, study.id, [first])
            heads.create(connection, study.id, ledger.head)
    except sa.exc.IntegrityError:
        return False
    return True


def find(database: Database, study: str) -> Registration | None:
    with database.reading() as connection:
        row = connection.execute(_REGISTRATIONS.where(studies.c.id == study)).mappings().first()
    return None if row is None else _registration(row)


def visible_to(
    database: Database, key: Key | None, *, offset: int, limit: int | None
) -> list[Registration]:
    """The studies that a key, or a reader with none, may see, oldest first."""
    query = _REGISTRATIONS.order_by(entries.c.recorded_at, studies.c.id).offset(offset).limit(limit)
    public = studies.c.visibility == "public"
    if key is None:
        query = query.where(public)
    elif key.role != "admin":
        query = query.where(public | (studies.c.id == key.study) | (entries.c.sent_by == key.id))
    with database.reading() as connection:
        return [_registration(row) for row in connection.execute(query).mappings()]


def owned_by(database: Database, key: Key) -> list[str]:
    query = _REGISTRATIONS.with_only_columns(studies.c.id).where(entries.c.sent_by == key.id)
    with database.reading() as connection:
        return list(connection.scalars(query))


def _registration(row: sa.RowMapping) -> Registration:
    fields = {column.name: row[column.name] for column in studies.c}
    fields |= {name: orjson.loads(row[name]) for name in _JSON_FIELDS if row[name]}
    return Registration(Study(**fields), row["sent_by"], row["recorded_at"], row["manifest"])
