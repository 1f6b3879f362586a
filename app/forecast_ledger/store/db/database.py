"""What the store needs from a database beyond portable SQL."""

import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from typing import Any, ClassVar

import numpy as np
import sqlalchemy as sa

from forecast_ledger.ledger.columns import Rows
from forecast_ledger.records.refusals import Unavailable
from forecast_ledger.store.db.clock import ClockGuard
from forecast_ledger.store.db.schema import Instant, heads

logger = logging.getLogger(__name__)

LOCK_TIMEOUT_SECONDS = 30

Select = sa.Select[*tuple[Any, ...]]
Statement = Select | sa.Update
Read = Callable[[sa.Connection, Mapping[str, Any]], Rows]

VERSION_TABLE = "ledger_schema_version"

_ANY_HEAD = sa.select(heads.c.study).limit(1)
# A real write that changes nothing, and that no study's lock can hold up.
_PROBE = sa.text(f"UPDATE {VERSION_TABLE} SET version_num = version_num")
_FULL_DISK_SECONDS = 10


class UnusableDatabase(Exception):
    """The ledger cannot be kept in this database. The message says what to do."""


class Database(ABC):
    """PostgreSQL or SQLite. Whatever differs between them is in their two subclasses."""

    parallel_reads: ClassVar[int] = 1
    """How many connections a large load is worth spreading over."""
    has_one_lock: ClassVar[bool] = False
    """Whether a write to one study makes writes to all the others wait."""

    def __init__(self) -> None:
        self._clock = ClockGuard()
        self._full_until = 0.0

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """A transaction, which is durable once the block has been left without an error."""
        with self._reporting_outages(), self._transaction() as connection:
            yield connection

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """A connection on which each statement sees all that has been committed."""
        with self._reporting_outages(), self._connection() as connection:
            yield connection

    def now(self, connection: sa.Connection) -> int:
        """The database's time, in microseconds since the Unix epoch, unless its clock jumped."""
        return self._clock.checked(lambda: self._read_clock(connection))

    def check_writable(self) -> None:
        """Raises `Unavailable` unless a write can be committed now."""
        # A small write may still fit on a disk that has just refused a larger one.
        if time.monotonic() < self._full_until:
            raise Unavailable("The database's disk is full.")
        with self.writing() as connection:
            self.now(connection)
            connection.execute(_PROBE)

    def connect_ahead(self) -> None:
        """Opens the connections that the first request would wait for, and notes the time."""
        with suppress(Unavailable):
            with self._reporting_outages(), ExitStack() as held:
                for engine in self._first_engines():
                    held.enter_context(engine.connect())
            with self.reading() as connection:
                connection.execute(_ANY_HEAD).all()
                self.now(connection)

    @abstractmethod
    def run(
        self, connection: sa.Connection, statement: Statement, values: Mapping[str, Any]
    ) -> Sequence[Sequence[Any]]:
        """The rows, if any, of a statement that was built once and that most requests run."""

    @contextmanager
    def _reporting_outages(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            cause = error.orig if isinstance(error, sa.exc.DBAPIError) else error
            if not (isinstance(cause, sa.exc.TimeoutError) or self._is_outage(cause)):
                raise
            if self._is_full_disk(cause):
                self._full_until = time.monotonic() + _FULL_DISK_SECONDS
            logger.warning("The database is unavailable: %s", str(cause).partition("\n")[0])
            raise Unavailable(
                "The database is unavailable. Retry shortly. A write may have been stored: "
                "retry it with the same Idempotency-Key."
            ) from cause

    @abstractmethod
    def _is_outage(self, error: BaseException | None) -> bool:
        """Whether a driver's error means that the database is away, full or too busy."""

    @abstractmethod
    def _is_full_disk(self, error: BaseException | None) -> bool: ...

    @abstractmethod
    def _first_engines(self) -> Sequence[sa.Engine]:
        """The engine of each connection that is worth opening ahead of time."""

    @abstractmethod
    def _transaction(self) -> AbstractContextManager[sa.Connection]: ...

    @abstractmethod
    def _connection(self) -> AbstractContextManager[sa.Connection]: ...

    @abstractmethod
    def migrating(self) -> AbstractContextManager[sa.Connection]:
        """A transaction for changing the schema, which one process at a time can be in."""

    @abstractmethod
    def _read_clock(self, connection: sa.Connection) -> int: ...

    @abstractmethod
    def rewinding_heads(self) -> AbstractContextManager[sa.Connection]:
        """A transaction without the trigger that lets `heads` move only forwards."""

    @abstractmethod
    def end_stalled_transactions(self) -> int:
        """Frees the locks of servers that went silent while holding them. Returns how many.

        Call it every few seconds: it compares what it sees with what it saw before.
        """

    @abstractmethod
    def insert(self, connection: sa.Connection, table: sa.Table, rows: Rows) -> None:
        """Adds rows by the fastest way that the database has."""

    @abstractmethod
    def reader(self, query: Select) -> Read:
        """Compiles a query, to be read with values for its parameters.

        Its columns come as arrays where `dtypes_of` names a type, and otherwise as lists.
        """

    @abstractmethod
    def where_in(self, query: Select, key: sa.Column[Any]) -> Select:
        """Narrows a query of one study's rows to those whose `key` is in the parameter `keys`."""

    @abstractmethod
    def close(self) -> None: ...


def dtypes_of(query: Select) -> dict[str, type[np.number[Any]] | None]:
    """Each column's name, with its numpy type if it always holds a number."""
    return {str(column.name): _dtype_of(column) for column in query.selected_columns}


def _dtype_of(column: sa.ColumnElement[Any]) -> type[np.number[Any]] | None:
    if getattr(column, "nullable", False):
        return None
    if isinstance(column.type, Instant | sa.BigInteger):
        return np.int64
    if isinstance(column.type, sa.Integer):
        return np.int32
    return np.float64 if isinstance(column.type, sa.Double) else None
