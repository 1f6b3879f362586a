"""Registering studies and finding them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import orjson
import sqlalchemy as sa

from forecast_ledger.ledger.appending import append
from forecast_ledger.ledger.entries.notices import after_notice
from forecast_ledger.ledger.entries.plans import StudyWrite
from forecast_ledger.ledger.state import Ledger
from forecast_ledger.records.sent.keys import Key
from forecast_ledger.records.sent.studies import Study, StudySummary
from forecast_ledger.records.times import from_micros
from forecast_ledger.store import heads
from forecast_ledger.store.append.committing import store_entries
from forecast_ledger.store.db.database import Database, Select
from forecast_ledger.store.db.schema import entries, notices, studies

_JSON_FIELDS = ("outcomes", "levels", "resolution_rule")
_STUDIES_AT_ONCE = 1_000
_REGISTRATIONS = sa.select(studies, entries.c.sent_by, entries.c.recorded_at).join(
    entries, sa.and_(entries.c.study == studies.c.id, entries.c.position == 0)
)
_NOTICES = sa.select(notices, entries.c.recorded_at).join(entries).order_by(notices.c.number)


@dataclass(frozen=True)
class Registration:
    """A study and its first entry."""

    study: Study
    owner: str
    """The id of the key that registered it."""
    recorded_at: int
    current: Study
    """The study as its notices had left it when this was read."""
    abandoned_at: int | None

    def summary(self) -> StudySummary:
        return StudySummary(
            **dict(self.current),
            pre_registered=self.study.live,
            registered_at=from_micros(self.recorded_at),
            abandoned_at=None if self.abandoned_at is None else from_micros(self.abandoned_at),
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
        found = _registrations(connection, _REGISTRATIONS.where(studies.c.id == study))
    return found[0] if found else None


def visible_to(
    database: Database, key: Key | None, *, offset: int, limit: int | None
) -> list[Registration]:
    """The studies that a key, or a reader with none, may see, oldest first."""
    query = _REGISTRATIONS.order_by(entries.c.recorded_at, studies.c.id).offset(offset).limit(limit)
    published = sa.exists().where(notices.c.study == studies.c.id, notices.c.kind == "publish")
    public = (studies.c.visibility == "public") | published
    if key is None:
        query = query.where(public)
    elif key.role != "admin":
        query = query.where(public | (studies.c.id == key.study) | (entries.c.sent_by == key.id))
    with database.reading() as connection:
        return _registrations(connection, query)


def owned_by(database: Database, key: Key) -> list[str]:
    query = _REGISTRATIONS.with_only_columns(studies.c.id).where(entries.c.sent_by == key.id)
    with database.reading() as connection:
        return list(connection.scalars(query))


def _registrations(connection: sa.Connection, query: Select) -> list[Registration]:
    rows, posted = connection.execute(query).mappings().all(), defaultdict(list)
    for start in range(0, len(rows), _STUDIES_AT_ONCE):
        ids = [row["id"] for row in rows[start : start + _STUDIES_AT_ONCE]]
        for notice in connection.execute(_NOTICES.where(notices.c.study.in_(ids))):
            posted[notice.study].append(notice)
    return [_registration(row, posted[row["id"]]) for row in rows]


def _registration(row: sa.RowMapping, posted: Sequence[sa.Row[Any]]) -> Registration:
    fields = {column.name: row[column.name] for column in studies.c if row[column.name] is not None}
    fields |= {name: orjson.loads(row[name]) for name in _JSON_FIELDS if row[name]}
    study = current = Study(**fields)
    for notice in posted:
        current = after_notice(current, notice.kind, notice.title, notice.description)
    abandoned_at = next((notice.recorded_at for notice in posted if notice.kind == "abandon"), None)
    first = row["sent_by"], row["recorded_at"]
    return Registration(study, *first, current, abandoned_at)
