"""Keeps a packed copy of each whole chunk of rows, so that a large study loads quickly."""

from collections.abc import Iterator
from contextlib import suppress

import sqlalchemy as sa

from forecast_ledger.ledger.state import Head, Ledger
from forecast_ledger.ledger.tables import TABLES
from forecast_ledger.store import heads
from forecast_ledger.store.db.database import Database
from forecast_ledger.store.db.schema import packed_chunks
from forecast_ledger.store.read import chunks
from forecast_ledger.store.read.chunks import Chunk
from forecast_ledger.store.read.deadlines import live_deadlines

_MOST_BYTES = 4 << 20
"""Storing more would hold SQLite's one lock for too long. Such a chunk is marked by no bytes."""
_STORING_MICROSECONDS = 250_000
"""A generous estimate of how long storing that much holds the lock."""


def unpacked(database: Database, ledger: Ledger, head: Head) -> list[Chunk]:
    """Only the study's definition is taken from `ledger`, so it may be empty."""
    stored = _stored(database, ledger)
    return [chunk for key, chunk in _packable(ledger, head).items() if key not in stored]


def pack(database: Database, ledger: Ledger, head: Head, chunk: Chunk) -> bool:
    """False if it must wait, since storing it now could make a forecaster late.

    `head` is one that holds the chunk, and was read before this call.
    """
    study = ledger.study.id
    with database.reading() as connection:
        content = chunks.pack(chunks.by_row(database, connection, ledger, chunk))
    row = {"study": study, "of_table": chunk.table, "first_row": chunk.numbers[0]}
    row["content"] = content if len(content) <= _MOST_BYTES else b""
    held_up = live_deadlines(database).values() if database.has_one_lock else ()
    # Another server may have just packed it, or the database been restored since it was read.
    with suppress(sa.exc.IntegrityError), database.writing() as connection:
        now = database.now(connection)
        if any(deadlines.any_between(now, now + _STORING_MICROSECONDS) for deadlines in held_up):
            return False
        if heads.extends(connection, study, heads.within(database, connection, study), head):
            connection.execute(packed_chunks.insert(), row)
    return True


def wrongly_packed(database: Database, ledger: Ledger) -> Iterator[str]:
    """The tables of which a server would load something other than their rows."""
    stored = _stored(database, ledger)  # Before the head, so that new chunks are within it.
    packable = _packable(ledger, heads.read(database, ledger.study.id))
    for table, first in sorted(stored):
        if (table, first) not in packable:
            yield table
            continue
        with database.reading() as connection:
            source = database, connection, ledger, packable[table, first]
            copy, rows = chunks.packed(*source), chunks.by_row(*source)
        if copy and chunks.pack(copy) != chunks.pack(rows):
            yield table


def _packable(ledger: Ledger, head: Head) -> dict[tuple[str, int], Chunk]:
    every = (chunk for name in TABLES for chunk in chunks.chunks(ledger, name, 0, head.rows[name]))
    return {(c.table, c.numbers[0]): c for c in every if chunks.is_packable(ledger, c)}


def _stored(database: Database, ledger: Ledger) -> set[tuple[str, int]]:
    query = sa.select(packed_chunks.c.of_table, packed_chunks.c.first_row)
    with database.reading() as connection:
        found = connection.execute(query.filter_by(study=ledger.study.id))
        return {(table, first) for table, first in found}
