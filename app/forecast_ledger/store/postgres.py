"""PostgreSQL: binary COPY in, packed arrays out."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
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
from forecast_ledger.store.database import (
    LOCK_TIMEOUT_SECONDS,
    Database,
    Query,
    Statement,
    dtype_of,
)
from forecast_ledger.store.schema import Instant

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
_MIGRATION_LOCK = int.from_bytes(b"fcledger")
_NOW = sa.select(sa.func.clock_timestamp(type_=Instant))


class Postgres(Database):
    outages = (psycopg.OperationalError, psycopg.InterfaceError, psycopg.InternalError)
    parallel_reads = 2

    def __init__(self, url: str) -> None:
        # Two pools, so that readers cannot take every connection from the writers.
        self._writers = _engine(url, "READ COMMITTED")
        self._readers = _engine(url, "AUTOCOMMIT")

    def _transaction(self) -> AbstractContextManager[sa.Connection]:
        return self._writers.begin()

    def _connection(self) -> AbstractContextManager[sa.Connection]:
        return self._readers.connect()

    @contextmanager
    def migrating(self) -> Iterator[sa.Connection]:
        with self.writing() as connection:
            # Wait for another process's migration however long it takes, but not for a table.
            connection.exec_driver_sql("SET LOCAL lock_timeout = 0")
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{LOCK_TIMEOUT_SECONDS}s'")
            yield connection

    def now(self, connection: sa.Connection) -> int:
        return int(self.run(connection, _NOW, {})[0][0])

    def run(
        self, connection: sa.Connection, statement: Statement, values: Mapping[str, Any]
    ) -> Sequence[Sequence[Any]]:
        with _driver(connection) as driver:
            if statement not in (known := connection.info):
                known[statement] = _Prepared(driver.cursor(binary=True), statement, connection)
            prepared: _Prepared = known[statement]
            return prepared.run(values)

    def insert(self, connection: sa.Connection, table: sa.Table, rows: Rows) -> None:
        kinds = [type(table.c[name].type) for name in rows]
        columns = [
            [None if at is None else at - _WIRE_EPOCH for at in values]
            if kind is Instant
            else values
            for kind, values in zip(kinds, rows.values(), strict=True)
        ]
        statement = f"COPY {table.name} ({', '.join(rows)}) FROM STDIN (FORMAT binary)"
        with _driver(connection) as driver, driver.cursor().copy(statement.encode()) as copy:
            copy.set_types([_WIRE_TYPES[kind] for kind in kinds])
            for row in zip(*columns, strict=True):
                copy.write_row(row)

    def read(self, connection: sa.Connection, query: Query) -> Rows:
        # Building Python objects would take far longer than the query does. So a row's numbers
        # come as one string of bytes, and if rows have nothing else, all of them do.
        dtypes = {column.name: dtype_of(column) for column in query.selected_columns}
        columns = query.subquery().c
        numeric = {name: np.dtype(dtype) for name, dtype in dtypes.items() if dtype}
        others = [name for name in dtypes if name not in numeric]
        fields: list[sa.ColumnElement[Any]] = [
            sa.Function(_SENDERS[type(columns[name].type)], columns[name]) for name in numeric
        ]
        numbers = reduce(lambda left, right: left.op("||")(right), fields or [_NO_BYTES])
        if not others:
            numbers = sa.func.coalesce(sa.func.string_agg(numbers, _NO_BYTES), _NO_BYTES)
        packed = sa.select(numbers, *(columns[name] for name in others))
        compiled = packed.compile(connection, compile_kwargs={"render_postcompile": True})
        with _driver(connection) as driver:
            found = driver.execute(str(compiled).encode(), compiled.params, binary=True).fetchall()

        rows: Rows = {name: [row[place] for row in found] for place, name in enumerate(others, 1)}
        if numeric:
            layout = [(name, dtype.newbyteorder(">")) for name, dtype in numeric.items()]
            table = np.frombuffer(b"".join([row[0] for row in found]), layout)
            rows |= {name: table[name].astype(dtype) for name, dtype in numeric.items()}
        for name in (name for name in dtypes if isinstance(columns[name].type, Instant)):
            if name in numeric:
                rows[name] += _WIRE_EPOCH
            else:
                rows[name] = [at and to_micros(at) for at in rows[name]]
        return rows

    def where_in(self, query: Query, key: sa.Column[Any]) -> Query:
        # Not IN: for a study newer than its statistics, the planner would read all of its rows.
        keys = sa.func.unnest(sa.cast(sa.bindparam("keys"), sa.ARRAY(key.type)))
        wanted = keys.table_valued("key").render_derived()
        found = query.where(key == wanted.c.key).limit(1).lateral()
        return sa.select(found).select_from(wanted.join(found, sa.true()))

    def close(self) -> None:
        self._writers.dispose()
        self._readers.dispose()


class _Prepared:
    """A statement with a cursor of its own, which takes a third of the time SQLAlchemy would."""

    def __init__(
        self, cursor: psycopg.Cursor[Any], statement: Statement, connection: sa.Connection
    ) -> None:
        compiled = statement.compile(connection)
        assert isinstance(compiled, sa.sql.compiler.SQLCompiler)
        self._cursor, self._sql, self._constants = cursor, str(compiled).encode(), compiled.params
        self._instants = [name for name, b in compiled.binds.items() if isinstance(b.type, Instant)]
        self._has_rows = statement.is_select
        cursor.adapters.register_loader("timestamptz", _InstantLoader)
        cursor.adapters.register_dumper(list, ListBinaryDumper)

    def run(self, values: Mapping[str, Any]) -> list[Sequence[Any]]:
        instants = {name: from_micros(values[name]) for name in self._instants}
        self._cursor.execute(self._sql, {**self._constants, **values, **instants})
        return self._cursor.fetchall() if self._has_rows else []


class _InstantLoader(Loader):
    format = psycopg.pq.Format.BINARY

    def load(self, data: Buffer) -> int:
        return int.from_bytes(data, signed=True) + _WIRE_EPOCH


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


def _engine(url: str, isolation_level: str) -> sa.Engine:
    engine = sa.create_engine(
        sa.make_url(url).set(drivername="postgresql+psycopg"),
        isolation_level=isolation_level,
        pool_size=4,
        max_overflow=4,
        pool_timeout=LOCK_TIMEOUT_SECONDS,
        hide_parameters=True,
        connect_args={
            "client_encoding": "utf8",
            "connect_timeout": 5,
            # A database that vanishes without a word must not hold a study's queue for hours.
            "keepalives_idle": 10,
            "keepalives_interval": 5,
            "tcp_user_timeout": LOCK_TIMEOUT_SECONDS * 1000,
        },
    )

    @sa.event.listens_for(engine, "connect")
    def configure(driver: psycopg.Connection[Any], _: object) -> None:
        # COPY picks dumpers by type, and would otherwise get one written in Python for bytes.
        driver.adapters.register_dumper(bytes, BytesBinaryDumper)
        driver.execute(
            f"SET lock_timeout = '{LOCK_TIMEOUT_SECONDS}s';"
            "SET idle_in_transaction_session_timeout = '60s';"
            "SET timezone = 'UTC';"
            "SET jit = off;"
            # Rows are read in the order of their key. Stale statistics must not make that a sort.
            "SET enable_sort = off;"
            # A reply must not come before the commit is on disk, whatever the server's default.
            "SELECT set_config('synchronous_commit', 'on', false)"
            " WHERE current_setting('synchronous_commit') = 'off'".encode()
        )
        driver.commit()

    return engine
