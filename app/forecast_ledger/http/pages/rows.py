"""Listings as rows, which is how a template reads them."""

from typing import Any

from forecast_ledger.present.columns import rows_of
from forecast_ledger.records.asked.selection import Selection

Row = dict[str, Any]


def last_rows(selection: Selection, most: int | None = None) -> list[Row]:
    """The last `most` rows of a listing, in its order."""
    start = 0 if most is None else max(selection.count - most, 0)
    return rows_of(selection.columns(slice(start, selection.count)))
