"""A study's head row: the lock, the clock and the count of its rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from forecast_ledger.ledger.state import Head
from forecast_ledger.ledger.tables import TABLES
from forecast_ledger.store.db.database import Database, Select
from forecast_ledger.store.db.schema import entries, heads

_COLUMNS = (*TABLES, "frontier", "recorded_at", "clock")
_OF_STUDY = heads.c.study == sa.bindparam("id")
_READ = sa.select(*(heads.c[name] for name in _COLUMNS)).where(_OF_STUDY)
_SIZES = sa.select(heads.c.study, heads.c.entries)
_LOCK = _READ.with_for_update()
_UPDATE = heads.update().where(_OF_STUDY).values({name: sa.bindparam(name) for name in _COLUMNS})
_TIME_OF_ENTRY = sa.select(entries.c.recorded_at).where(
    entries.c.study == sa.bindparam("id"), entries.c.position == sa.bindparam("at")
)


def create(connection: sa.Connection, study: str, head: Head) -> None:
    connection.execute(heads.insert(), {"study": study, **_values(head)})


def read(database: Database, study: str) -> Head:
    """The last committed head. It waits for no writer. An unknown study has an empty one."""
    with database.reading() as connection:
        return within(database, connection, study)


def within(database: Database, connection: sa.Connection, study: str) -> Head:
    return _head(database, connection, _READ, study)


def with_rows(database: Database, least: int) -> dict[str, Head]:
    """The heads of the studies that have so many rows in some table."""
    large = sa.or_(*(heads.c[name] >= least for name in TABLES))
    query = sa.select(heads.c.study, *_READ.selected_columns).where(large)
    with database.reading() as connection:
        return {study: _of_row(row) for study, *row in connection.execute(query)}


def read_with_time(database: Database, study: str) -> Head:
    """The last committed head, with its clock moved up to the present but not stored."""
    with database.reading() as connection:
        head = within(database, connection, study)
        return replace(head, clock=max(head.clock, database.now(connection)))


def sizes(database: Database) -> dict[str, int]:
    """How many entries each study has."""
    with database.reading() as connection:
        return {row[0]: row[1] for row in database.run(connection, _SIZES, {})}


def lock(database: Database, connection: sa.Connection, study: str) -> Head:
    """Waits for the study's other writers, and keeps them out until the transaction ends."""
    return _head(database, connection, _LOCK, study)


def advance(database: Database, connection: sa.Connection, study: str, head: Head) -> None:
    database.run(connection, _UPDATE, {"id": study, **_values(head)})


def extends(connection: sa.Connection, study: str, head: Head, earlier: Head) -> bool:
    """Whether the stored log still holds an earlier one. After a restore it may not."""
    if head.size == earlier.size:
        return head.frontier == earlier.frontier
    last = {"id": study, "at": earlier.size - 1}
    return not earlier.size or connection.scalar(_TIME_OF_ENTRY, last) == earlier.recorded_at


def _head(database: Database, connection: sa.Connection, query: Select, study: str) -> Head:
    found = database.run(connection, query, {"id": study})
    return _of_row(found[0]) if found else Head()


def _of_row(row: Sequence[Any]) -> Head:
    *counts, frontier, recorded_at, clock = row
    return Head(dict(zip(TABLES, counts, strict=True)), frontier, recorded_at, clock)


def _values(head: Head) -> dict[str, Any]:
    values = (*map(head.rows.get, TABLES), head.frontier, head.recorded_at, head.clock)
    return dict(zip(_COLUMNS, values, strict=True))
