"""Rows to and from PostgreSQL in its binary forms, straight through the driver."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import reduce
from typing import Any

import numpy as np
import psycopg
import sqlalchemy as sa
from psycopg.abc import Buffer
from psycopg.adapt import Loader
from psycopg.types.array import ListBinaryDumper
from psycopg.types.string import BytesBinaryDumper

from forecast_ledger.ledger.columns import Rows
from forecast_ledger.records.times import from_micros, to_micros
from forecast_ledger.store.db.database import Select, Statement, dtypes_of
from forecast_ledger.store.db.schema import Instant

# On the wire, a timestamptz is a count of microseconds from here.
_WIRE_EPOCH = to_micros(datetime(2000, 1, 1, tzinfo=UTC))
_WIRE_TYPES = {
    sa.Text: "text",
    sa.Integer: "int4",
    sa.BigInteger: "int8",
    Instant: "int8",
    sa.Double: "float8",
    sa.Boolean: "bool",
    sa.LargeBinary: "bytea",
}
_SENDERS = {
    sa.Integer: "int4send",
    sa.BigInteger: "int8send",
    Instant: "timestamptz_send",
    sa.Double: "float8send",
}
_NO_BYTES: sa.ColumnElement[Any] = sa.literal_column("''::bytea")


def register_adapters(driver: psycopg.Connection[Any]) -> None:
    driver.adapters.register_loader("timestamptz", _InstantLoader)
    driver.adapters.register_dumper(list, ListBinaryDumper)
    # COPY picks dumpers by type, and would otherwise get one written in Python for bytes.
    driver.adapters.register_dumper(bytes, BytesBinaryDumper)


def copy_in(connection: sa.Connection, table: sa.Table, rows: Rows) -> None:
    kinds = [type(table.c[name].type) for name in rows]
    columns = [
        [None if at is None else at - _WIRE_EPOCH for at in values] if kind is Instant else values
        for kind, values in zip(kinds, rows.values(), strict=True)
    ]
    statement = f"COPY {table.name} ({', '.join(rows)}) FROM STDIN (FORMAT binary)"
    with _driver(connection) as driver, driver.cursor().copy(statement.encode()) as copy:
        copy.set_types([_WIRE_TYPES[kind] for kind in kinds])
        for row in zip(*columns, strict=True):
            copy.write_row(row)


class Compiled:
    """A statement compiled once and run on the driver, without SQLAlchemy's cost per call."""

    def __init__(self, statement: Statement, dialect: sa.Dialect) -> None:
        compiled = statement.compile(dialect=dialect)
        assert isinstance(compiled, sa.sql.compiler.SQLCompiler)
        self._sql, self._constants = str(compiled).encode(), compiled.params
        self._instants = [name for name, b in compiled.binds.items() if isinstance(b.type, Instant)]
        self._has_rows = statement.is_select

    def run(
        self, connection: sa.Connection, values: Mapping[str, Any], *, keep_cursor: bool
    ) -> list[Sequence[Any]]:
        """A cursor that is kept need not look up its adapters again, but holds its last rows."""
        instants = {name: from_micros(values[name]) for name in self._instants}
        with _driver(connection) as driver:
            if (cursor := connection.info.get(self)) is None:
                cursor = driver.cursor(binary=True)
                if keep_cursor:
                    connection.info[self] = cursor
            cursor.execute(self._sql, {**self._constants, **values, **instants})
            return cursor.fetchall() if self._has_rows else []


class _InstantLoader(Loader):
    format = psycopg.pq.Format.BINARY

    def load(self, data: Buffer) -> int:
        return int.from_bytes(data, signed=True) + _WIRE_EPOCH


class Packed:
    """A query whose numeric columns arrive as bytes for numpy, with no Python object for each.

    Each row's numbers are one `bytea`. If the rows hold only numbers, the whole result is one.
    """

    def __init__(self, query: Select, dialect: sa.Dialect) -> None:
        dtypes = dtypes_of(query)
        columns = query.subquery().c
        self._numeric = {name: np.dtype(dtype) for name, dtype in dtypes.items() if dtype}
        self._others = [name for name in dtypes if name not in self._numeric]
        self._instants = [name for name in self._numeric if isinstance(columns[name].type, Instant)]
        numbers = _as_bytes([columns[name] for name in self._numeric])
        if not self._others:
            numbers = sa.func.coalesce(sa.func.string_agg(numbers, sa.null()), _NO_BYTES)
        packed = sa.select(numbers, *(columns[name] for name in self._others))
        self._compiled = Compiled(packed, dialect)

    def read(self, connection: sa.Connection, values: Mapping[str, Any]) -> Rows:
        found = self._compiled.run(connection, values, keep_cursor=False)
        rows = {name: [row[place] for row in found] for place, name in enumerate(self._others, 1)}
        if not self._numeric:
            return rows
        layout = [(name, dtype.newbyteorder(">")) for name, dtype in self._numeric.items()]
        table = np.frombuffer(b"".join([row[0] for row in found]), layout)
        arrays = {name: table[name].astype(dtype) for name, dtype in self._numeric.items()}
        for name in self._instants:
            arrays[name] += _WIRE_EPOCH
        return {**rows, **arrays}


def _as_bytes(columns: list[sa.ColumnElement[Any]]) -> sa.ColumnElement[Any]:
    """The columns' binary forms, concatenated."""
    fields: list[sa.ColumnElement[Any]] = [
        sa.Function(_SENDERS[type(column.type)], column) for column in columns
    ]
    return reduce(lambda left, right: left.op("||")(right), fields or [_NO_BYTES])


@contextmanager
def _driver(connection: sa.Connection) -> Iterator[psycopg.Connection[Any]]:
    driver = connection.connection.driver_connection
    assert isinstance(driver, psycopg.Connection)
    try:
        yield driver
    finally:
        # SQLAlchemy cannot see the errors of a cursor that is not its own.
        if driver.broken:
            connection.invalidate()
            connection.engine.dispose()  # After a restart, the pool's others are broken too.
