"""Turning results into data frames. pandas and polars are imported only when one is asked for."""

from collections.abc import Collection
from datetime import datetime
from typing import TYPE_CHECKING, Any

import orjson

from forecast_ledger.records import limits
from forecast_ledger.records.batches import TIME_FIELDS
from forecast_ledger.records.fields import Columns

if TYPE_CHECKING:
    import pandas
    import polars

TIME_COLUMNS = {
    *TIME_FIELDS,
    *("at", "origin", "entered_at", "retired_at", "abandoned_at"),
    *("due_at", "starts_at", "ends_at", "final_at", "locked_at"),
    *("recorded_at", "registered_at", "created_at", "revoked_at", "settled_at"),
}


class Tabular:
    """Something that can be laid out as a table."""

    def to_columns(self) -> Columns:
        """One list of values for each column. Times are text, as in JSON."""
        raise NotImplementedError

    def to_pandas(self) -> "pandas.DataFrame":
        """Times are in UTC, and a dict such as `tags` is spread over columns like `tags.site`."""
        import pandas

        columns = _spread(self.to_columns())
        frame = pandas.DataFrame(columns)
        for name in columns.keys() & TIME_COLUMNS:
            frame[name] = pandas.to_datetime(frame[name], utc=True, format="ISO8601")
        return frame

    def to_polars(self) -> "polars.DataFrame":
        """Times are in UTC, and a dict such as `tags` is spread over columns like `tags.site`."""
        import polars

        def series(name: str, values: list[Any]) -> polars.Series:
            if name not in TIME_COLUMNS:
                return polars.Series(name, values, strict=False)
            times = polars.Series(name, values, polars.String)
            return times.str.to_datetime("%+", time_unit="us", time_zone="UTC")

        return polars.DataFrame([series(*column) for column in _spread(self.to_columns()).items()])


def as_times(values: Collection[str | None]) -> list[datetime | None]:
    return [datetime.fromisoformat(value) if value else None for value in values]


def _spread(columns: Columns) -> Columns:
    spread: Columns = {}
    for name, values in columns.items():
        if not isinstance(next((value for value in values if value is not None), None), dict):
            spread[name] = values
            continue
        keys = dict.fromkeys(key for value in values if value for key in value)
        if len(keys) > limits.OUTCOMES:
            # Events with labels of their own would otherwise each add columns.
            spread[name] = [orjson.dumps(value).decode() if value else None for value in values]
        else:
            spread |= {f"{name}.{key}": [v.get(key) if v else None for v in values] for key in keys}
    return spread
