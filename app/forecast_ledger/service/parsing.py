"""Parses a JSON body, a long array in parts.

No other thread runs during a call to the parser. Measured on 100,000 forecasts (13 MB): one call
stops the process for 96 ms, and the longest of the parts for 6 ms.
"""

import json
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from itertools import chain, count, pairwise
from typing import Any, NamedTuple

import jiter

from forecast_ledger.records import limits
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.refusals import Faults, Invalid


class Body(NamedTuple):
    data: bytes
    cuts: list[int]
    """In a long JSON array, the places of some commas that lie between its rows."""


class Parts(NamedTuple):
    """A long array as successive lists of rows, each parsed only when it is asked for."""

    lists: Iterator[list[object]]


class _Piece(NamedTuple):
    """A slice of an array's text. A 0 stands for the rows on either side, so it parses alone."""

    start: int
    text: bytes
    own_rows: slice


def parse_json(body: Body) -> object:
    """The value, or `Parts`. NaN gets through, so that validation can name its row and field."""
    if body.cuts:
        return Parts(_lists(body))
    try:
        return _parse(body.data)
    except ValueError as error:
        _refuse_broken_text([_Piece(0, body.data, slice(None))], first_row=0)
        raise _malformed(error) from None


def _parse(text: bytes) -> Any:
    return jiter.from_json(text.removeprefix(BOM_UTF8), catch_duplicate_keys=True)


def _lists(body: Body) -> Iterator[list[object]]:
    pieces, rows_before = _pieces(body), 0
    for piece in pieces:
        try:
            rows = _parse(piece.text)[piece.own_rows]
        except ValueError:
            _refuse_broken_text(chain([piece], pieces), first_row=rows_before)
            try:
                _parse(_in_place(piece, body))
            except ValueError as error:
                raise _malformed(error) from None
            raise
        rows_before += len(rows)
        yield rows


def _pieces(body: Body) -> Iterator[_Piece]:
    data, first, last = body.data, body.cuts[0], body.cuts[-1]
    yield _Piece(0, data[:first] + b",0]", slice(None, -1))
    for start, stop in pairwise(body.cuts):
        yield _Piece(start, b"[0%b,0]" % data[start:stop], slice(1, -1))
    yield _Piece(last, b"[0" + data[last:], slice(1, None))


def _in_place(piece: _Piece, body: Body) -> bytes:
    """The piece, padded so that a parser's error names its line and column in the whole body."""
    if not piece.start:
        return piece.text
    before = body.data[: piece.start].removeprefix(BOM_UTF8)
    lines, columns = before.count(b"\n"), len(before.rpartition(b"\n")[2])
    return b"[0" + b"\n" * lines + b" " * (columns if lines else columns - 2) + piece.text[2:]


def _malformed(error: ValueError) -> Invalid:
    cause = str(error)[: limits.NAME_LENGTH]
    message = f"The body is not valid JSON: {cause}. Send an object or an array, in UTF-8."
    return Invalid.about(None, Code.MALFORMED_JSON, message)


def _refuse_broken_text(pieces: Iterable[_Piece], *, first_row: int) -> None:
    """Names the rows and fields whose text is not Unicode, if that is all that is wrong."""
    faults, numbers = Faults(Invalid), count(first_row)
    message = "This text is not valid Unicode. Send UTF-8, with no unpaired surrogate."
    for piece in pieces:
        try:
            parsed = json.loads(piece.text.decode("utf-8-sig", "surrogateescape"))
        except ValueError:
            return
        rows = parsed[piece.own_rows] if isinstance(parsed, list) else [parsed]
        for row, number in zip(rows, numbers, strict=False):
            for field in _broken_fields(row):
                faults.add(
                    number, field.encode(errors="replace").decode(), Code.INVALID_TEXT, message
                )
    faults.refuse_if_any()


def _broken_fields(row: object) -> Iterator[str]:
    for field, value in row.items() if isinstance(row, dict) else ():
        try:
            json.dumps([field, value], ensure_ascii=False).encode()
        except UnicodeEncodeError:
            yield field[: limits.NAME_LENGTH]
