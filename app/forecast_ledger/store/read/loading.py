"""Reads a study's committed rows back into its state."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import nullcontext
from operator import itemgetter

import sqlalchemy as sa

from forecast_ledger.ledger.columns import Rows
from forecast_ledger.ledger.state import Head, Ledger
from forecast_ledger.ledger.tables import TableName
from forecast_ledger.scoring.arrays import Ints
from forecast_ledger.store.db import schema
from forecast_ledger.store.db.database import Database
from forecast_ledger.store.read import chunks
from forecast_ledger.store.read.chunks import Chunk

_CHUNKS_AHEAD = 4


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
    wanted = [
        chunk
        for name in tables
        for chunk in chunks.chunks(ledger, name, len(ledger.tables[name]), head.rows[name])
    ]

    def read(chunk: Chunk) -> tuple[TableName, Rows]:
        with nullcontext(within) if within else database.reading() as connection:
            source = database, connection, ledger, chunk
            return chunk.table, chunks.packed(*source) or chunks.by_row(*source)

    with ThreadPoolExecutor(database.parallel_reads, thread_name_prefix="load") as readers:
        is_large = not within and sum(len(numbers) for _, numbers in wanted) > chunks.ROWS
        for name, rows in _a_few_ahead(readers, read, wanted) if is_large else map(read, wanted):
            ledger.tables[name].extend(rows)


def _a_few_ahead(
    readers: Executor, read: Callable[[Chunk], tuple[TableName, Rows]], wanted: Iterable[Chunk]
) -> Iterator[tuple[TableName, Rows]]:
    """Like `Executor.map`, but only a few parts ahead, since rows as text take much more memory."""
    started = deque[Future[tuple[TableName, Rows]]]()
    for chunk in wanted:
        started.append(readers.submit(read, chunk))
        if len(started) > _CHUNKS_AHEAD:
            yield started.popleft().result()
    while started:
        yield started.popleft().result()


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
            return chunks.run_reader(database, name, tuple(columns))(connection, run)
        query = sa.select(table.c.number, *(table.c[column] for column in columns))
        scattered = database.where_in(query.where(table.c.study == study), table.c.number)
        found = connection.execute(scattered, {"keys": numbers.tolist()})
        _, *values = zip(*sorted(found, key=itemgetter(0)), strict=True)
    return dict(zip(columns, map(list, values), strict=True))
