"""RFC 8785 canonical JSON, at the speed of orjson.

orjson agrees with the RFC except in the order of keys and the spelling of some numbers. So values
are first put in a `form` that it writes correctly, and `encode` then does no further work.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import repeat
from typing import Any

import orjson
import rfc8785

from forecast_ledger.records.times import format_instant

NULL = orjson.Fragment(b"null")

Form = Any
"""A JSON value whose keys are in canonical order and whose floats went through `number`."""


def number(value: float) -> float | orjson.Fragment:
    if 1e-4 <= value < 1.0:
        return value
    if 1e-4 <= abs(value) < 1e15 or value == 0:
        return int(value) if value.is_integer() else value
    return orjson.Fragment(rfc8785.dumps(value))


def form(value: object) -> Form:
    """Sorts keys, leaves out members that are None and respells numbers, at every depth."""
    if isinstance(value, dict):
        keys = sorted(value) if "".join(value).isascii() else sorted(value, key=_utf16)
        return {key: form(value[key]) for key in keys if value[key] is not None}
    if isinstance(value, float):
        return number(value)
    if isinstance(value, list):
        return [form(item) for item in value]
    return value


def numbers(stated: float | dict[str, float] | None) -> Form:
    """The `form` of a number or of numbers by label, with orjson doing the sorting if it can."""
    if not isinstance(stated, dict) or not "".join(stated).isascii():
        return form(stated)
    respelt = {label: number(value) for label, value in stated.items() if not 1e-4 <= value < 1.0}
    return orjson.Fragment(encode(stated | respelt, orjson.OPT_SORT_KEYS))


def objects(
    columns: Mapping[str, Sequence[Any]], spellings: Mapping[str, Callable[[Any], Form]] = {}
) -> Iterator[Form]:
    """An object for each row of a table whose columns have names in ASCII.

    Values are forms, or have a function in `spellings` that makes them so. None is left out.
    """
    names = sorted(filled(columns))
    whole = not any(None in columns[name] for name in names)
    values = [
        map(spellings[name], columns[name]) if name in spellings else columns[name]
        for name in names
    ]
    rows = map(zip, repeat(names), zip(*values, strict=True))
    if not names:
        return repeat({}, len(next(iter(columns.values()))))
    if whole:
        return map(dict, rows)
    return ({name: value for name, value in row if value is not None} for row in rows)


def filled(columns: Mapping[str, Sequence[Any]]) -> dict[str, Any]:
    """Of some lists of one length, those that hold anything but None."""
    blank = [None] * len(next(iter(columns.values())))
    return {name: values for name, values in columns.items() if values != blank}


@lru_cache(4096)  # Rows share few times, and orjson is slow to ask a datetime for its zone.
def instant(micros: int) -> str:
    return format_instant(micros)


def encode(value: Form, option: int = orjson.OPT_UTC_Z) -> bytes:
    """Datetimes, which must be in UTC, become RFC 3339 text with six decimals or none."""
    # Copied, because orjson's result keeps a buffer of kilobytes however short it is.
    return b"%b" % orjson.dumps(value, None, option)


def encode_each(values: Iterable[Form]) -> Iterator[bytes]:
    """`encode`, with no call of Python for each value."""
    dumped = map(orjson.dumps, values, repeat(None), repeat(orjson.OPT_UTC_Z))
    return map(b"%b".__mod__, dumped)


def _utf16(key: str) -> bytes:
    return key.encode("utf-16-be")
