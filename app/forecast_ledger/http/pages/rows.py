"""Listings as rows, which is how a template reads them."""

from typing import Any

from forecast_ledger.records.asked.selection import Selection
from forecast_ledger.records.fields import Columns

Row = dict[str, Any]


def rows_of(columns: Columns) -> list[Row]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def last_rows(selection: Selection, most: int | None = None) -> list[Row]:
    """The last `most` rows of a listing, in its order."""
    start = 0 if most is None else max(selection.count - most, 0)
    return rows_of(selection.columns(slice(start, selection.count)))
