"""Reads the formats whose values have types: Parquet and JSON Lines.

Their values are written out as text, exactly, so that one set of rules reads every format.
"""

import io
import json
import re
from typing import Any

import jiter
import polars as pl

from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.file_options import Reading
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.tables import headers
from forecast_ledger.tables.table import FileTable


def read_parquet(data: bytes, reading: Reading) -> FileTable:
    try:
        frame = pl.read_parquet(io.BytesIO(data))
        headers.check_width(frame.width)
        body = pl.DataFrame([_as_text(column).alias(str(n)) for n, column in enumerate(frame)])
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, TypeError) as error:
        raise damaged("Parquet", error) from None
    lines = pl.int_range(1, len(body) + 1, eager=True)
    return FileTable(*headers.tidy(body, frame.columns, lines), reading, unit="row")


def _as_text(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype in (pl.Duration, pl.Binary):
        return pl.Series([spelled(value) for value in column.to_list()], dtype=pl.String)
    if column.dtype.is_float():
        return column.cast(pl.String).str.strip_suffix(".0")
    if column.dtype == pl.Datetime:
        return without_midnight(
            column.dt.to_string("iso").str.replace(".000000000", "", literal=True)
        )
    return column.cast(pl.String)


def without_midnight(column: pl.Series) -> pl.Series:
    """Dates that were stored as times, spelled as dates, since they may be ids."""
    short = column.str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00(\.0+)?$", "$1")
    return column if short.str.contains(r"^\d{4}-\d\d-\d\d \d\d:").any() else short


def spelled(value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, bool | list | dict):
        return json.dumps(value, default=str)
    return str(value)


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
