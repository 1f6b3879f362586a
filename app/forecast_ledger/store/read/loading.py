"""Reads a study's committed rows back into its state."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import nullcontext
from functools import cache
from operator import itemgetter

import sqlalchemy as sa

from forecast_ledger.ledger.columns import Rows
from forecast_ledger.ledger.state import Head, Ledger
from forecast_ledger.ledger.tables import TableName
from forecast_ledger.scoring.arrays import Ints
from forecast_ledger.store.db import schema
from forecast_ledger.store.db.database import Database, Read

_CHUNK_ROWS = 50_000
_CHUNK_ROWS_WITH_TEXT = 10_000
_CHUNK_NUMBERS, _FEWEST_CHUNK_ROWS = 250_000, 200
_CHUNKS_AHEAD = 4
_Chunk = tuple[TableName, range]
_PRICED = -1
"""Stands in for the probability of a binary forecast that was sent as odds or as a quote."""
_PROBABILITY = sa.func.coalesce(
    schema.forecasts.c.probability, sa.literal_column(str(_PRICED)), type_=sa.Double
).label("probability")
"""A column with no nulls can be read as an array."""


class Damaged(Exception):
    """A study's rows do not match its head, which only tampering or a bad restore can cause."""


def rows_behind(ledger: Ledger, head: Head, tables: Iterable[TableName]) -> int:
    return sum(max(head.rows[name] - len(ledger.tables[name]), 0) for name in tables)


def catch_up(
    database: Database,
    ledger: Ledger,
    head: Head,
    tables: Iterable[TableName],
    *,
    within: sa.Connection | None = None,
) -> None:
    """Extends these tables, in this order, as far as `head`, perhaps `within` a transaction."""
    chunks = [
        (name, range(start, min(start + step, head.rows[name])))
        for name in tables
        for step in [_chunk_rows(ledger, name)]
        for start in range(len(ledger.tables[name]), head.rows[name], step)
    ]

    def read(chunk: _Chunk) -> tuple[TableName, Rows]:
        name, numbers = chunk
        values = {"id": ledger.study.id, "first": numbers[0], "last": numbers[-1]}
        with nullcontext(within) if within else database.reading() as connection:
            rows = _reader(database, name, _columns(ledger, name))(connection, values)
            if "probability" in rows and (rows["probability"] == _PRICED).any():
                rows |= _reader(database, name, ("probabilities",))(connection, values)
        if len(rows["position"]) != len(numbers):
            raise Damaged(f"Study '{ledger.study.id}' has lost rows of the table {name}.")
        return name, rows

    with ThreadPoolExecutor(database.parallel_reads, thread_name_prefix="load") as readers:
        is_large = not within and sum(len(numbers) for _, numbers in chunks) > _CHUNK_ROWS
        for name, rows in _a_few_ahead(readers, read, chunks) if is_large else map(read, chunks):
            ledger.tables[name].extend(rows)


def _a_few_ahead(
    readers: Executor, read: Callable[[_Chunk], tuple[TableName, Rows]], chunks: Iterable[_Chunk]
) -> Iterator[tuple[TableName, Rows]]:
    """Like `Executor.map`, but only a few parts ahead, since rows as text take much more memory."""
    started = deque[Future[tuple[TableName, Rows]]]()
    for chunk in chunks:
        started.append(readers.submit(read, chunk))
        if len(started) > _CHUNKS_AHEAD:
            yield started.popleft().result()
    while started:
        yield started.popleft().result()


def _chunk_rows(ledger: Ledger, name: TableName) -> int:
    if name != "forecasts":
        return _CHUNK_ROWS_WITH_TEXT
    if ledger.kind.scalar:
        return _CHUNK_ROWS
    widest = int(ledger.events.width.values.max(initial=1))
    return min(_CHUNK_ROWS, max(_CHUNK_NUMBERS // widest, _FEWEST_CHUNK_ROWS))


def _columns(ledger: Ledger, name: TableName) -> tuple[str, ...]:
    # A forecast of one number has text only if it is priced, and any other has nothing but text.
    unused = "probabilities" if ledger.kind.scalar else "probability"
    return tuple(column for column in ledger.tables[name].COLUMNS if column != unused)


@cache
def _reader(database: Database, name: TableName, columns: tuple[str, ...]) -> Read:
    stored = schema.metadata.tables[name]
    number = stored.primary_key.columns[1]
    query = sa.select(*(_PROBABILITY if c == "probability" else stored.c[c] for c in columns))
    run = number.between(sa.bindparam("first"), sa.bindparam("last"))
    return database.reader(query.where(stored.c.study == sa.bindparam("id"), run).order_by(number))


def fetch(
    database: Database, study: str, name: TableName, columns: Sequence[str], numbers: Ints
) -> Rows:
    """Some columns, which may hold text or nulls, of rows whose numbers are in ascending order."""
    if not len(numbers):
        return {column: [] for column in columns}
    table, first, last = schema.metadata.tables[name], int(numbers[0]), int(numbers[-1])
    with database.reading() as connection:
        if last - first + 1 == len(numbers):
            run = {"id": study, "first": first, "last": last}
            return _reader(database, name, tuple(columns))(connection, run)
        query = sa.select(table.c.number, *(table.c[column] for column in columns))
        scattered = database.where_in(query.where(table.c.study == study), table.c.number)
        found = connection.execute(scattered, {"keys": numbers.tolist()})
        _, *values = zip(*sorted(found, key=itemgetter(0)), strict=True)
    return dict(zip(columns, map(list, values), strict=True))
