"""Reads the formats whose values have types: Parquet, Arrow, JSON Lines and data frames."""

import io
import re
from collections.abc import Callable
from typing import Any

import jiter
import numpy as np
import polars as pl

from forecast_ledger.records.asked.file_options import Reading
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.tables.formats import headers
from forecast_ledger.tables.spelling import as_text, spelled, without_midnight
from forecast_ledger.tables.table import FileTable

COLUMNAR: dict[bytes, tuple[str, Callable[[io.BytesIO], pl.DataFrame]]] = {
    b"PAR1": ("Parquet", pl.read_parquet),
    b"ARROW1": ("Arrow", pl.read_ipc),
    b"\xff\xff\xff\xff": ("an Arrow stream", pl.read_ipc_stream),
}
"""The name and reader of each format, by how its files start."""


def read_columnar(data: bytes, reading: Reading) -> FileTable:
    [(name, read)] = (format for start, format in COLUMNAR.items() if data.startswith(start))
    try:
        return read_frame(read(io.BytesIO(data)), reading)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, TypeError) as error:
        raise damaged(name, error) from None


def read_frame(frame: Any, reading: Reading) -> FileTable:
    """A pandas or polars frame, or whatever polars can make one of, such as a dict of lists."""
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if hasattr(frame, "reset_index"):
        counted_rows = frame.index.names == [None] and frame.index.dtype.kind == "i"
        frame = frame if counted_rows else frame.reset_index(allow_duplicates=True)
        names, columns = list(map(str, frame.columns)), [_of_pandas(c) for _, c in frame.items()]
    else:
        frame = pl.DataFrame(frame, strict=False, infer_schema_length=None)
        names, columns = frame.columns, frame.get_columns()
    headers.check_width(len(names))
    body = pl.DataFrame([_as_held(column).alias(str(n)) for n, column in enumerate(columns)])
    lines = pl.int_range(1, len(body) + 1, eager=True)
    return FileTable(*headers.tidy(body, names, lines), reading, unit="row")


def _as_held(column: pl.Series) -> pl.Series:
    """Numbers and times keep their types, since most of them need never be spelled out."""
    kind = column.dtype
    if isinstance(kind, pl.Datetime):  # Dates that were stored as times may be ids.
        timed = kind.time_zone or (column != column.dt.truncate("1d")).any()
        return column if timed else column.dt.date()
    return column if kind.is_integer() or kind in (pl.Float64, pl.Date) else as_text(column)


def _of_pandas(column: Any) -> pl.Series:
    """polars' own conversion needs pyarrow."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return pl.Series(column.to_numpy(), nan_to_null=True)
    if column.dtype == object:  # Its values may be lists, which cannot be told apart by a hash.
        values = column.where(column.notna(), None)
        return without_midnight(pl.Series(list(map(spelled, values)), dtype=pl.String))
    codes, distinct = column.factorize()  # A missing value has the code -1.
    texts = pl.Series([*map(spelled, distinct.astype(object)), None], dtype=pl.String)
    return without_midnight(texts).gather(codes)


def parse_json(text: str, place: str) -> Any:
    try:
        return jiter.from_json(text.encode(), catch_duplicate_keys=True)
    except ValueError as error:
        cause = str(error)[:200].replace("line 1 column", "column")
        raise Invalid.about(
            None, Code.MALFORMED_JSON, f"{place} is not valid JSON: {cause}."
        ) from None


def read_json(text: str, reading: Reading) -> FileTable:
    """An object on each line, or one array of objects."""
    if text.lstrip().startswith("["):
        return table_of(dict(enumerate(parse_json(text, "The file"), 1)), reading, unit="item")
    numbered = ((n, line) for n, line in enumerate(re.split(r"\r\n?|\n", text), 1) if line.strip())
    return table_of(
        {n: parse_json(line, f"Line {n}") for n, line in numbered}, reading, unit="line"
    )


def table_of(objects: dict[int, Any], reading: Reading, *, unit: str) -> FileTable:
    names: dict[str, Any] = {}
    for line, row in objects.items():
        if not isinstance(row, dict):
            message = f"{unit.capitalize()} {line} is not an object. Write each row in braces."
            raise Invalid.about(None, Code.WRONG_TYPE, message)
        names |= row
    headers.check_width(len(names))
    body = pl.DataFrame(
        [
            pl.Series(str(number), [spelled(row.get(name)) for row in objects.values()], pl.String)
            for number, name in enumerate(names)
        ]
    )
    lines = pl.Series(list(objects), dtype=pl.Int64)
    return FileTable(*headers.tidy(body, list(names), lines), reading, unit=unit)


def damaged(what: str, error: BaseException) -> Invalid:
    cause = str(error).partition("\n")[0][:200]
    message = f"The file cannot be read as {what}: {cause}. Save it again, or as CSV."
    return Invalid.about(None, Code.UNREADABLE_FILE, message)
