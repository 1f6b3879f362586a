"""PostgreSQL: binary COPY in, packed arrays out."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, datetime
from typing import Any

import numpy as np
import psycopg
import sqlalchemy as sa

from forecast_ledger.ledger.columns import Rows
from forecast_ledger.records.times import to_micros
from forecast_ledger.store.database import LOCK_TIMEOUT_SECONDS, Database, dtype_of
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
_ARRAY_HEADER_BYTES = 20
_MIGRATION_LOCK = int.from_bytes(b"fcledger")
_NOW = sa.select(sa.func.clock_timestamp(type_=Instant))


class Postgres(Database):
    outages = (psycopg.OperationalError, psycopg.InterfaceError, psycopg.InternalError)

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
        return connection.execute(_NOW).scalar_one()

    def insert(self, connection: sa.Connection, table: sa.Table, rows: Rows) -> None:
        kinds = [type(table.c[name].type) for name in rows]
        columns = [
            [None if at is None else at - _WIRE_EPOCH for at in values]
            if kind is Instant
            else values
            for kind, values in zip(kinds, rows.values(), strict=True)
        ]
        statement = f"COPY {table.name} ({', '.join(rows)}) FROM STDIN (FORMAT binary)"
        with _cursor(connection) as cursor, cursor.copy(statement.encode()) as copy:
            copy.set_types([_WIRE_TYPES[kind] for kind in kinds])
            for row in zip(*columns, strict=True):
                copy.write_row(row)

    def read(self, connection: sa.Connection, query: sa.Select[*tuple[Any, ...]]) -> Rows:
        dtypes = [dtype_of(column) for column in query.selected_columns]
        columns = list(query.subquery().c)
        arrays = sa.select(
            *(
                sa.func.array_send(sa.func.array_agg(column))
                if dtype
                else sa.func.array_agg(column)
                for column, dtype in zip(columns, dtypes, strict=True)
            )
        ).compile(connection, compile_kwargs={"render_postcompile": True})
        with _cursor(connection) as cursor:
            [found] = cursor.execute(str(arrays).encode(), arrays.params, binary=True)
        return {
            column.name: _unpack(packed, dtype, instants=isinstance(column.type, Instant))
            for column, dtype, packed in zip(columns, dtypes, found, strict=True)
        }

    def close(self) -> None:
        self._writers.dispose()
        self._readers.dispose()


def _unpack(packed: Any, dtype: type[np.number[Any]] | None, *, instants: bool) -> Any:
    if dtype is None:
        return [at and to_micros(at) for at in packed or []] if instants else packed or []
    # Each element is its length and then its value, both big-endian.
    layout = np.dtype([("length", ">i4"), ("value", np.dtype(dtype).newbyteorder(">"))])
    body = memoryview(packed or b"")[_ARRAY_HEADER_BYTES:]
    values = np.frombuffer(body, layout)["value"].astype(dtype)
    return values + _WIRE_EPOCH if instants else values


@contextmanager
def _cursor(connection: sa.Connection) -> Iterator[psycopg.Cursor[Any]]:
    driver = connection.connection.driver_connection
    assert isinstance(driver, psycopg.Connection)
    try:
        with driver.cursor() as cursor:
            yield cursor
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
        connect_args={"connect_timeout": 5, "client_encoding": "utf8"},
    )

    @sa.event.listens_for(engine, "connect")
    def configure(driver: psycopg.Connection[Any], _: object) -> None:
        driver.execute(
            f"SET lock_timeout = '{LOCK_TIMEOUT_SECONDS}s';"
            "SET idle_in_transaction_session_timeout = '60s';"
            "SET timezone = 'UTC';"
            "SET jit = off;"
            # A reply must not come before the commit is on disk, whatever the server's default.
            "SELECT set_config('synchronous_commit', 'on', false)"
            " WHERE current_setting('synchronous_commit') = 'off'".encode()
        )
        driver.commit()

    return engine
