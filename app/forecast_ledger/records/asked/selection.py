"""A listing before it is written out: a count of rows, and a way to get any run of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

import orjson

from forecast_ledger.records import limits
from forecast_ledger.records.fields import Columns

CHUNK_ROWS = 2_000
_FIRST_CHUNK_ROWS = 128
_CHUNK_BYTES = 1024 * 1024


class Chunk(NamedTuple):
    columns: Columns
    rows: int
    nbytes: int
    """About how long the rows are as JSON."""


@dataclass(frozen=True)
class Selection:
    """Rows are built only when they are asked for, and by column, which is many times faster.

    A row may repeat long text that is stored once, so a count of rows says little about bytes.
    """

    count: int
    columns: Callable[[slice], Columns]
    chunk_rows: int = CHUNK_ROWS

    @classmethod
    def joined(cls, parts: Sequence["Selection"]) -> "Selection":
        """One or more that have the same columns, end to end."""
        if len(parts) == 1:
            return parts[0]
        starts = [0, *accumulate(part.count for part in parts)]

        def columns(rows: slice) -> Columns:
            pieces = [
                part.columns(slice(max(rows.start - start, 0), min(rows.stop, end) - start))
                for part, (start, end) in zip(parts, pairwise(starts), strict=True)
                if max(rows.start, start) < min(rows.stop, end)
            ] or [parts[0].columns(slice(0, 0))]
            return {name: [*chain(*(piece[name] for piece in pieces))] for name in pieces[0]}

        return cls(starts[-1], columns, parts[0].chunk_rows)

    def chunks(self, start: int, stop: int) -> Iterator[Chunk]:
        """The rows from `start` to `stop`, in one or more chunks of bounded size."""
        step = _FIRST_CHUNK_ROWS
        while True:
            end = min(start + step, stop)
            for chunk in _split(self.columns(slice(start, end))):
                yield chunk
            if end >= stop:
                return
            rows_in_a_page = limits.PAGE_BYTES * chunk.rows // chunk.nbytes
            start, step = end, max(1, min(self.chunk_rows, rows_in_a_page))

    def page(self, start: int, stop: int) -> tuple[list[Columns], int]:
        """As many of those rows as fit in a page, and the number of the row after them."""
        taken: list[Columns] = []
        nbytes = 0
        for chunk in self.chunks(start, stop):
            nbytes += chunk.nbytes
            if taken and nbytes > limits.PAGE_BYTES:
                break
            taken.append(chunk.columns)
            start += chunk.rows
        return taken, start


def _split(columns: Columns) -> Iterator[Chunk]:
    """Measures one row at a time, so that no more than one is ever written out here."""

    def chunk(start: int, stop: int, nbytes: int) -> Chunk:
        part = {name: values[start:stop] for name, values in columns.items()}
        return Chunk(part, stop - start, nbytes)

    names_bytes = len(orjson.dumps(list(columns)))
    start = stop = nbytes = 0
    for row in zip(*columns.values(), strict=True):
        if nbytes >= _CHUNK_BYTES:
            yield chunk(start, stop, nbytes)
            start, nbytes = stop, 0
        nbytes += names_bytes + len(orjson.dumps(row, option=orjson.OPT_SERIALIZE_NUMPY))
        stop += 1
    yield chunk(start, stop, nbytes)
