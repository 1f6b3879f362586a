"""What the store needs from a database beyond portable SQL."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from typing import Any, ClassVar

import numpy as np
import sqlalchemy as sa

from forecast_ledger.ledger.columns import Rows
from forecast_ledger.records.refusals import Unavailable
from forecast_ledger.store.db.schema import Instant, heads

logger = logging.getLogger(__name__)

LOCK_TIMEOUT_SECONDS = 30

Select = sa.Select[*tuple[Any, ...]]
Statement = Select | sa.Update
Read = Callable[[sa.Connection, Mapping[str, Any]], Rows]

_ANY_HEAD = sa.select(heads.c.study).limit(1)


class Database(ABC):
    """PostgreSQL or SQLite. Whatever differs between them is in their two subclasses."""

    outages: ClassVar[tuple[type[Exception], ...]]
    """The driver's errors that mean the database is away, full or too busy."""
    parallel_reads: ClassVar[int] = 1
    """How many connections a large load is worth spreading over."""

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """A transaction, which is durable once the block has been left without an error."""
        with self._reporting_outages(), self._transaction() as connection:
            yield connection

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """A connection outside any transaction: committed rows never change, so none is needed."""
        with self._reporting_outages(), self._connection() as connection:
            yield connection

    def ping(self) -> None:
        with self.reading() as connection:
            connection.execute(_ANY_HEAD).all()

    def connect_ahead(self) -> None:
        """Opens the connections that the first request would otherwise wait for."""
        with suppress(Unavailable), ExitStack() as held:
            for connect in (*[self.reading] * self.parallel_reads, self.writing):
                held.enter_context(connect()).execute(_ANY_HEAD).all()

    def run(
        self, connection: sa.Connection, statement: Statement, values: Mapping[str, Any]
    ) -> Sequence[Sequence[Any]]:
        """The rows, if any, of a statement that was built once and that most requests run."""
        result = connection.execute(statement, values)
        return result.all() if result.returns_rows else []

    @contextmanager
    def _reporting_outages(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            cause = error.orig if isinstance(error, sa.exc.DBAPIError) else error
            if not isinstance(cause, (sa.exc.TimeoutError, *self.outages)):
                raise
            logger.warning("The database is unavailable: %s", str(cause).partition("\n")[0])
            raise Unavailable(
                "The database is unavailable. Retry shortly. A write may have been stored: "
                "retry it with the same Idempotency-Key."
            ) from cause

    @abstractmethod
    def _transaction(self) -> AbstractContextManager[sa.Connection]: ...

    @abstractmethod
    def _connection(self) -> AbstractContextManager[sa.Connection]: ...

    @abstractmethod
    def migrating(self) -> AbstractContextManager[sa.Connection]:
        """A transaction for changing the schema, which one process at a time can be in."""

    @abstractmethod
    def now(self, connection: sa.Connection) -> int:
        """The database's clock, in microseconds since the Unix epoch."""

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
