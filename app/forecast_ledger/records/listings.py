"""A listing before it is written out: a count of rows, and a way to get any run of them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

Columns = dict[str, list[Any]]
"""Rows as one list for each field, of JSON values and infinite floats."""

_CHUNK_ROWS = 1_000


@dataclass(frozen=True)
class Selection:
    """Rows are built only when they are asked for, and by column, which is many times faster."""

    count: int
    columns: Callable[[slice], Columns]

    def chunks(self, start: int, stop: int) -> Iterator[Columns]:
        """The rows from `start` to `stop`, a bounded number at a time, and at least one chunk."""
        for first in range(start, max(stop, start + 1), _CHUNK_ROWS):
            yield self.columns(slice(first, min(first + _CHUNK_ROWS, stop)))
