"""PostgreSQL: the database for many busy studies, or for servers on several machines."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cache, partial
from typing import Any

import psycopg
import sqlalchemy as sa

from forecast_ledger.ledger.columns import Rows
from forecast_ledger.store.db.database import (
    LOCK_TIMEOUT_SECONDS,
    Database,
    Read,
    Select,
    Statement,
)
from forecast_ledger.store.db.postgres_wire import Compiled, Packed, copy_in, register_adapters
from forecast_ledger.store.db.schema import Instant

_MIGRATION_LOCK = int.from_bytes(b"fcledger")
_NOW = sa.select(sa.func.clock_timestamp(type_=Instant))


class Postgres(Database):
    outages = (psycopg.OperationalError, psycopg.InterfaceError, psycopg.InternalError)
    parallel_reads = 2

    def __init__(self, url: str) -> None:
        # Two pools, so that readers cannot take every connection from the writers.
        self._writers = _engine(url, "READ COMMITTED")
        self._readers = _engine(url, "AUTOCOMMIT")
        self._compiled = cache(partial(Compiled, dialect=self._readers.dialect))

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
        return self._compiled(statement).run(connection, values, keep_cursor=True)

    def insert(self, connection: sa.Connection, table: sa.Table, rows: Rows) -> None:
        copy_in(connection, table, rows)

    def reader(self, query: Select) -> Read:
        return Packed(query, self._readers.dialect).read

    def where_in(self, query: Select, key: sa.Column[Any]) -> Select:
        # Not IN: for a study newer than its statistics, the planner would read all of its rows.
        keys = sa.func.unnest(sa.cast(sa.bindparam("keys"), sa.ARRAY(key.type)))
        wanted = keys.table_valued("key").render_derived()
        found = query.where(key == wanted.c.key).limit(1).lateral()
        return sa.select(found).select_from(wanted.join(found, sa.true()))

    def close(self) -> None:
        self._writers.dispose()
        self._readers.dispose()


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
        register_adapters(driver)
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
