"""Writes typed values as text, exactly, so that one set of rules reads every format."""

import json

import polars as pl


def as_text(column: pl.Series) -> pl.Series:
    if column.dtype == pl.String:
        return column
    if column.dtype.is_nested() or column.dtype in (pl.Duration, pl.Binary):
        return pl.Series([spelled(value) for value in column.to_list()], dtype=pl.String)
    if column.dtype.is_float():
        return column.cast(pl.String).str.strip_suffix(".0")
    if column.dtype == pl.Datetime:
        return column.dt.to_string("iso").str.replace(".000000000", "", literal=True)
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
