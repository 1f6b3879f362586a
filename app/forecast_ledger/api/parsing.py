"""Parses a JSON body. A long array is taken in parts, since a parse holds the interpreter."""

import json
from codecs import BOM_UTF8
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import jiter

from forecast_ledger.api.bodies import Body
from forecast_ledger.records import limits
from forecast_ledger.records.refusals import Faults, Invalid


def parse_json(body: Body) -> object:
    """The value, or an iterator of a long array's parts, each a list of rows.

    NaN gets through, so that validation can name its row and field.
    """
    return _parts(body) if body.cuts else _parse(body.data)


def _parts(body: Body) -> Iterator[list[object]]:
    data, rows_before = body.data, 0
    for start, stop in pairwise([0, *body.cuts, len(data)]):
        # A stand-in for the rows on either side makes the part an array that is as valid as it.
        before, after = start > 0, stop < len(data)
        text = data[start:stop] + b",0]" * after
        try:
            rows = _parse(b"[0" * before + text, rows_before - before)
        except Invalid:
            _parse(_blanked(data[:start]) + text, rows_before - before)  # To say truly where.
            raise
        rows = rows[before : len(rows) - after]
        rows_before += len(rows)
        yield rows


def _blanked(start: bytes) -> bytes:
    """A stand-in for the start of an array after which each line and column is as it was."""
    lines = start.count(b"\n")
    last_line = start.removeprefix(BOM_UTF8).rpartition(b"\n")[2]
    return start and b"[0" + b"\n" * lines + b" " * (len(last_line) - (0 if lines else 2))


def _parse(text: bytes, first_row: int = 0) -> Any:
    try:
        return jiter.from_json(text.removeprefix(BOM_UTF8), catch_duplicate_keys=True)
    except ValueError as error:
        _refuse_broken_text(text, first_row)
        cause = str(error)[: limits.NAME_LENGTH]
        message = f"The body is not valid JSON: {cause}. Send an object or an array, in UTF-8."
        raise Invalid.about(None, "malformed_json", message) from None


def _refuse_broken_text(text: bytes, first_row: int) -> None:
    """Names the rows and fields whose text is not Unicode, if that is all that is wrong."""
    try:
        parsed = json.loads(text.decode("utf-8-sig", "surrogateescape"))
    except ValueError:
        return
    faults = Faults(Invalid)
    for number, row in enumerate(parsed if isinstance(parsed, list) else [parsed], first_row):
        for field in _broken_fields(row):
            message = "This text is not valid Unicode. Send UTF-8, with no unpaired surrogate."
            faults.add(number, field.encode(errors="replace").decode(), "invalid_text", message)
    faults.refuse_if_any()


def _broken_fields(row: object) -> Iterator[str]:
    for field, value in row.items() if isinstance(row, dict) else ():
        try:
            json.dumps([field, value], ensure_ascii=False).encode()
        except UnicodeEncodeError:
            yield field[: limits.NAME_LENGTH]
