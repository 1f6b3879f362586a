"""Goes through a study's rows of one table in order, in chunks that are quick to work through."""

from collections.abc import Iterator
from functools import cache

import numpy as np
import sqlalchemy as sa

from forecast_ledger.ledger.columns import Rows
from forecast_ledger.records.log import Unsound
from forecast_ledger.store.db.database import Database, Read

UNREADABLE = (ValueError, TypeError, LookupError, ArithmeticError, AttributeError)
"""The errors that reading a stored value of the wrong type or range may raise."""

_CHUNK_BYTES = 240_000
_ROW_BYTES = 160
"""The assumed size of a row, without its texts."""
_FIRST_CHUNK_ROWS, _CHUNK_GROWTH = 10, 10


class StudyCursor:
    """Reads one table of a study in chunks, and holds no connection between them."""

    def __init__(self, database: Database, table: sa.Table, study: str, stop: int) -> None:
        self._database, self._key, self._stop = database, table.primary_key.columns[1], stop
        columns = [column for column in table.c if column.name != "study"]
        self._read, self._bounds = _reader(database, table), {"id": study, "last": stop - 1}
        self._texts = [c.name for c in columns if isinstance(c.type, sa.Text | sa.LargeBinary)]
        self._rows: Rows = {column.name: [] for column in columns}
        self._chunk = _FIRST_CHUNK_ROWS
        self._next_key = self._at = self._held = 0

    def ready(self) -> Iterator[None]:
        """Fetches a chunk if the last is used up, yielding before and after to allow a pause."""
        if self._at == self._held and self._next_key < self._stop:
            yield
            self._fetch()
            yield

    def take(self, most: int) -> Rows:
        """The next rows, as far as the chunk goes."""
        start, self._at = self._at, min(self._at + most, self._held)
        return {name: values[start : self._at] for name, values in self._rows.items()}

    def run_of(self, column: str, value: int) -> int:
        """How many of the next rows of the chunk have this value."""
        end, values = self._at, self._rows[column]
        while end < self._held and values[end] == value:
            end += 1
        return end - self._at

    def _fetch(self) -> None:
        try:
            wanted = {**self._bounds, "first": self._next_key, "most": self._chunk}
            with self._database.reading() as connection:
                rows = self._read(connection, wanted)
            size = sum(sum(map(len, filter(None, rows[name]))) for name in self._texts)
        except UNREADABLE:
            message = f"The table {self._key.table.name} holds a value of the wrong type."
            raise Unsound("rows_altered", message) from None
        keys = rows[self._key.name]
        self._next_key = int(keys[-1]) + 1 if len(keys) == self._chunk else self._stop
        self._rows = {n: v.tolist() if isinstance(v, np.ndarray) else v for n, v in rows.items()}
        self._at, self._held = 0, len(keys)
        # The next rows are likely to be as wide as these.
        fitting = _CHUNK_BYTES // (_ROW_BYTES + size // self._chunk)
        self._chunk = min(fitting + 1, self._chunk * _CHUNK_GROWTH)


@cache
def _reader(database: Database, table: sa.Table) -> Read:
    key = table.primary_key.columns[1]
    query = sa.select(*(column for column in table.c if column.name != "study")).where(
        table.c.study == sa.bindparam("id"),
        key.between(sa.bindparam("first"), sa.bindparam("last")),
    )
    return database.reader(query.order_by(key).limit(sa.bindparam("most")))
