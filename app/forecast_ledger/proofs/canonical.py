"""RFC 8785 canonical JSON, at the speed of orjson.

orjson agrees with the RFC except in the order of keys and the spelling of some numbers. So values
are first put in a `form` that it writes correctly, and `encode` then does no further work.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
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


def numbers(stated: float | dict[str, float]) -> Form:
    """The `form` of a number or of numbers by label, with orjson doing the sorting if it can."""
    if not isinstance(stated, dict) or not "".join(stated).isascii():
        return form(stated)
    respelt = {label: number(value) for label, value in stated.items() if not 1e-4 <= value < 1.0}
    return orjson.Fragment(encode(stated | respelt, orjson.OPT_SORT_KEYS))


def objects(columns: Mapping[str, Sequence[Form]]) -> list[Form]:
    """An object for each row of a table of forms, whose columns have names in ASCII."""
    forms: list[Form] = [{} for _ in next(iter(columns.values()))]
    for name in sorted(columns):
        for row, item in zip(forms, columns[name], strict=True):
            if item is not None:
                row[name] = item
    return forms


@lru_cache(4096)  # Rows share few times, and orjson is slow to ask a datetime for its zone.
def instant(micros: int) -> str:
    return format_instant(micros)


def encode(value: Form, option: int = orjson.OPT_UTC_Z) -> bytes:
    """Datetimes, which must be in UTC, become RFC 3339 text with six decimals or none."""
    # Copied, because orjson's result keeps a buffer of kilobytes however short it is.
    return b"%b" % orjson.dumps(value, None, option)


def _utf16(key: str) -> bytes:
    return key.encode("utf-16-be")
