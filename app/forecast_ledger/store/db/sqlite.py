"""SQLite: the embedded database, in one file that several processes may share."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import sqlalchemy as sa
from filelock import FileLock

from forecast_ledger.ledger.columns import Rows
from forecast_ledger.store.db.database import (
    LOCK_TIMEOUT_SECONDS,
    Database,
    Read,
    Select,
    Statement,
    dtypes_of,
)

_ROWS_PER_STATEMENT = 250
_BOOLEANS = {0: False, 1: True}
_Run = Callable[[sa.Connection, Mapping[str, Any]], sqlite3.Cursor]


class Sqlite(Database):
    has_one_lock = True

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path, self._compiled = path, cache(self._compile)
        # SQLite waits for its lock by sleeping, so this process's threads queue here instead.
        self._turn = threading.Lock()
        self._engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(path)),
            pool_size=8,
            max_overflow=-1,
            hide_parameters=True,
            connect_args={"isolation_level": None, "timeout": LOCK_TIMEOUT_SECONDS},
        )

        @sa.event.listens_for(self._engine, "connect")
        def configure(driver: sqlite3.Connection, _: object) -> None:
            driver.executescript(
                "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON"
            )

    def _is_outage(self, error: BaseException | None) -> bool:
        return isinstance(error, sqlite3.OperationalError)

    def _is_full_disk(self, error: BaseException | None) -> bool:
        return getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL

    def _first_engines(self) -> Sequence[sa.Engine]:
        return [self._engine] * 2

    @contextmanager
    def _transaction(self) -> Iterator[sa.Connection]:
        if not self._turn.acquire(timeout=LOCK_TIMEOUT_SECONDS):
            raise sqlite3.OperationalError("database is locked")
        try:
            with self._engine.begin() as connection:
                # SQLite has no row locks: this takes the whole database's, for every study.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                yield connection
        finally:
            self._turn.release()

    def _connection(self) -> AbstractContextManager[sa.Connection]:
        return self._engine.connect()

    @contextmanager
    def migrating(self) -> Iterator[sa.Connection]:
        # Switching to WAL fails at once if another process is doing the same, hence the file lock.
        with FileLock(f"{self.path}.lock"):
            if not self.path.exists():
                self.path.touch(mode=0o600)  # It holds sealed forecasts.
            with self.writing() as connection:
                yield connection
            with self.reading() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL").all()

    def _read_clock(self, connection: sa.Connection) -> int:
        # An embedded database's clock is the host's, which SQL would round to milliseconds.
        return time.time_ns() // 1000

    @contextmanager
    def rewinding_heads(self) -> Iterator[sa.Connection]:
        with self.writing() as connection:
            trigger = "SELECT sql FROM sqlite_master WHERE name = 'heads_no_update'"
            definition = connection.exec_driver_sql(trigger).scalar_one()
            connection.exec_driver_sql("DROP TRIGGER heads_no_update")
            yield connection
            connection.exec_driver_sql(definition)

    def end_stalled_transactions(self) -> int:
        return 0  # The lock is on a local file, and goes with the process that held it.

    def copy_to(self, path: Path) -> None:
        """Writes the database as of one moment to an empty file, and holds up no writer."""
        with self.reading() as connection:
            connection.exec_driver_sql("VACUUM INTO ?", (str(path),))

    def run(
        self, connection: sa.Connection, statement: Statement, values: Mapping[str, Any]
    ) -> Sequence[Sequence[Any]]:
        return self._compiled(statement)(connection, values).fetchall()

    def insert(self, connection: sa.Connection, table: sa.Table, rows: Rows) -> None:
        # Not `executemany`: it lets go of the interpreter for each row, and would then wait for
        # any busy thread each time, with the database locked.
        start, marks = (
            f"INSERT INTO {table.name} ({', '.join(rows)}) VALUES ",
            ",".join("?" * len(rows)),
        )
        tuples = zip(*rows.values(), strict=True)
        while some := list(islice(tuples, _ROWS_PER_STATEMENT)):
            statement = start + ",".join([f"({marks})"] * len(some))
            _driver(connection).execute(statement, list(chain.from_iterable(some)))

    def reader(self, query: Select) -> Read:
        dtypes = dtypes_of(query)
        if not all(dtypes.values()):
            return self._reader_by_row(query)
        # Whole numbers come quicker as one text a column: a million forecasts take 0.45 s, and
        # 0.67 s by row. SQLite would round the other numbers if it wrote them as text.
        whole = [c for c in query.subquery().c if not isinstance(c.type, sa.Double)]
        joined = self._compile(sa.select(*map(sa.func.group_concat, whole)))
        others = {
            str(column.name): self._compile(query.with_only_columns(column))
            for column in query.selected_columns
            if isinstance(column.type, sa.Double)
        }

        def read(connection: sa.Connection, values: Mapping[str, Any]) -> Rows:
            texts = zip(whole, joined(connection, values).fetchone(), strict=True)
            rows = {c.name: np.fromstring(text or "", dtypes[c.name], sep=",") for c, text in texts}
            return rows | {
                name: np.fromiter(chain.from_iterable(run(connection, values)), np.float64)
                for name, run in others.items()
            }

        return read if whole else self._reader_by_row(query)

    def _reader_by_row(self, query: Select) -> Read:
        dtypes, run = dtypes_of(query), self._compile(query)
        layout = [(name, dtype or object) for name, dtype in dtypes.items()]
        flags = [str(c.name) for c in query.selected_columns if isinstance(c.type, sa.Boolean)]

        def read(connection: sa.Connection, values: Mapping[str, Any]) -> Rows:
            table = np.fromiter(run(connection, values), layout)
            rows = {name: table[name] if dtypes[name] else table[name].tolist() for name in dtypes}
            # Any value but 0 and 1 is passed on unchanged, for an audit to find.
            return rows | {name: [_BOOLEANS.get(v, v) for v in rows[name]] for name in flags}

        return read

    def _compile(self, statement: Statement) -> _Run:
        """To be run on the driver, which saves 3 microseconds of a single forecast's 43."""
        compiled = statement.compile(self._engine)
        assert isinstance(compiled, sa.sql.compiler.SQLCompiler)
        sql, constants, order = str(compiled), compiled.params, compiled.positiontup or ()

        def run(connection: sa.Connection, values: Mapping[str, Any]) -> sqlite3.Cursor:
            if compiled.post_compile_params:
                expanded = compiled.construct_expanded_state(values)
                return _driver(connection).execute(
                    expanded.statement, expanded.positional_parameters
                )
            return _driver(connection).execute(sql, [values.get(n, constants[n]) for n in order])

        return run

    def where_in(self, query: Select, key: sa.Column[Any]) -> Select:
        return query.where(key.in_(sa.bindparam("keys")))

    def close(self) -> None:
        self._engine.dispose()


def _driver(connection: sa.Connection) -> sqlite3.Connection:
    driver = connection.connection.driver_connection
    assert isinstance(driver, sqlite3.Connection)
    return driver
