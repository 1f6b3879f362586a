"""Writes CSV that is safe to open in a spreadsheet. It goes by column, which `csv` cannot."""

import math
import re
from collections.abc import Generator, Iterable
from types import NoneType
from typing import Any

import orjson

from forecast_ledger.records.fields import Columns

INFINITIES = {math.inf: "Infinity", -math.inf: "-Infinity"}
_FORMULA = re.compile(r"[\t\r]|\s*[=+@-]")
_NEEDS_QUOTES = re.compile(r'[,"\r\n]')
_NEEDS_CARE = re.compile(f"{_NEEDS_QUOTES.pattern}|\0(?:{_FORMULA.pattern})")
"""Finds either in texts that each follow a NUL."""


def csv_chunks(chunks: Iterable[Columns]) -> Generator[bytes, None, None]:
    """UTF-8, with one header. A null is an empty cell, and a list or an object is JSON."""
    for number, columns in enumerate(chunks):
        header = [] if number else [",".join(map(_quoted, columns))]
        rows = map(",".join, zip(*map(_cells, columns.values()), strict=True))
        yield "\r\n".join([*header, *rows, ""]).encode()


def _cells(column: list[Any]) -> Iterable[str]:
    kinds = set(map(type, column)) - {NoneType}
    if kinds <= {str}:
        distinct = set(column)
        if None not in distinct and not _NEEDS_CARE.search("\0".join(["", *distinct])):
            return column
        return map({text: _cell(text) for text in distinct}.__getitem__, column)
    if kinds <= {bool, int, float}:
        numbers = orjson.dumps(column).decode()
        # JSON has no infinity, so orjson writes that as null too.
        if "null" not in numbers or numbers.count("null") == column.count(None):
            return numbers[1:-1].replace("null", "").split(",")
    return map(_cell, column)


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return _quoted(f"'{value}" if _FORMULA.match(value) else value)
    if isinstance(value, float) and value in INFINITIES:
        return INFINITIES[value]
    return _quoted(orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode())


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
