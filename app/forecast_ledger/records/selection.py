"""A listing before it is written out: a count of rows, and a way to get any run of them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from forecast_ledger.records.fields import Columns

CHUNK_ROWS = 2_000


@dataclass(frozen=True)
class Selection:
    """Rows are built only when they are asked for, and by column, which is many times faster."""

    count: int
    columns: Callable[[slice], Columns]
    chunk_rows: int = CHUNK_ROWS

    def chunks(self, start: int, stop: int) -> Iterator[Columns]:
        """The rows from `start` to `stop`, a bounded number at a time, and at least one chunk."""
        for first in range(start, max(stop, start + 1), self.chunk_rows):
            yield self.columns(slice(first, min(first + self.chunk_rows, stop)))
