"""PostgreSQL: the database for many busy studies, or for servers on several machines."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

import psycopg
import sqlalchemy as sa
from psycopg.errors import DiskFull, ProgramLimitExceeded, ReadOnlySqlTransaction

from forecast_ledger.ledger.columns import Rows
from forecast_ledger.store.db.database import (
    LOCK_TIMEOUT_SECONDS,
    Database,
    Read,
    Select,
    Statement,
    UnusableDatabase,
)
from forecast_ledger.store.db.postgres_sessions import FOR_TRANSACTION, create_engine, is_pooled
from forecast_ledger.store.db.postgres_wire import Compiled, Packed, copy_in
from forecast_ledger.store.db.schema import Instant

_MIGRATION_LOCK = int.from_bytes(b"fcledger")
_NOW = sa.select(sa.func.clock_timestamp(type_=Instant))
STALL_SECONDS = 10
# No timeout ends these before PostgreSQL 17: a COPY that waits for its client is not idle, and it
# defers a statement timeout. TCP keepalives see only as far as the nearest proxy.
_WAITING_FOR_A_SERVER = sa.text("""
    SELECT pid, state_change, copying.bytes_processed
    FROM pg_stat_activity AS session LEFT JOIN pg_stat_progress_copy AS copying USING (pid)
    WHERE session.datname = current_database() AND usename = session_user
        AND application_name = current_setting('application_name') AND application_name <> ''
        AND xact_start IS NOT NULL
        AND (wait_event = 'ClientRead' OR wait_event = 'ClientWrite' AND backend_xid IS NOT NULL)
""")


class Postgres(Database):
    parallel_reads = 2

    def __init__(self, url: str) -> None:
        super().__init__()
        # Two pools, so that readers cannot take every connection from the writers.
        self._writers = create_engine(url, "READ COMMITTED")
        self._readers = create_engine(url, "AUTOCOMMIT")
        self._compiled = cache(partial(Compiled, dialect=self._readers.dialect))
        self._waiting: dict[tuple[Any, ...], float] = {}
        """Each transaction that is waiting for its client, and when it was first seen to."""

    def _is_outage(self, error: BaseException | None) -> bool:
        outages = (psycopg.OperationalError, psycopg.InterfaceError, psycopg.InternalError)
        return isinstance(error, outages) and not isinstance(error, ProgramLimitExceeded)

    def _is_full_disk(self, error: BaseException | None) -> bool:
        return isinstance(error, DiskFull)

    def _first_engines(self) -> Sequence[sa.Engine]:
        return [*[self._readers] * self.parallel_reads, self._writers]

    @contextmanager
    def _transaction(self) -> Iterator[sa.Connection]:
        try:
            with self._writers.begin() as connection:
                if is_pooled(connection):
                    connection.exec_driver_sql(FOR_TRANSACTION)
                yield connection
        except (ReadOnlySqlTransaction, sa.exc.InternalError) as error:
            # A session can stay read-only after the database is not, or be on a former primary.
            if isinstance(getattr(error, "orig", error), ReadOnlySqlTransaction):
                self.close()
            raise

    @contextmanager
    def _connection(self) -> Iterator[sa.Connection]:
        with self._readers.connect() as connection:
            if is_pooled(connection):  # It is rolled back when the connection is returned.
                connection.exec_driver_sql(
                    f"BEGIN ISOLATION LEVEL READ COMMITTED; {FOR_TRANSACTION}"
                )
            yield connection

    @contextmanager
    def migrating(self) -> Iterator[sa.Connection]:
        with self.writing() as connection:
            encoding = connection.exec_driver_sql("SHOW server_encoding").scalar_one()
            if encoding not in ("UTF8", "SQL_ASCII"):  # SQL_ASCII stores any bytes as they are.
                raise UnusableDatabase(
                    f"The database's encoding is {encoding}, which cannot hold all text. Make one "
                    "with `createdb --encoding UTF8 --template template0`, and move anything "
                    "that is stored to it with pg_dump and pg_restore."
                )
            # Wait for another process's migration however long it takes, but not for a table.
            connection.exec_driver_sql("SET LOCAL lock_timeout = 0")
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{LOCK_TIMEOUT_SECONDS}s'")
            yield connection

    def _read_clock(self, connection: sa.Connection) -> int:
        return int(self.run(connection, _NOW, {})[0][0])

    @contextmanager
    def rewinding_heads(self) -> Iterator[sa.Connection]:
        with self.writing() as connection:
            # Citus needs this to alter a trigger, and PostgreSQL alone ignores it.
            connection.exec_driver_sql("SET LOCAL citus.enable_unsafe_triggers = on")
            connection.exec_driver_sql("ALTER TABLE heads DISABLE TRIGGER no_update")
            yield connection
            connection.exec_driver_sql("ALTER TABLE heads ENABLE ALWAYS TRIGGER no_update")

    def end_stalled_transactions(self) -> int:
        with self.reading() as connection:
            # Any progress changes a session's row, so a slow COPY is not taken for a stalled one.
            rows, now = connection.execute(_WAITING_FOR_A_SERVER).all(), time.monotonic()
            self._waiting = {tuple(row): self._waiting.get(tuple(row), now) for row in rows}
            stalled = [
                row[0] for row, since in self._waiting.items() if now - since >= STALL_SECONDS
            ]
            for pid in stalled:
                connection.execute(sa.select(sa.func.pg_terminate_backend(pid)))
        return len(stalled)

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
