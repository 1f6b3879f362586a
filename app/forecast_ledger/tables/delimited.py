"""Reads CSV and its relatives."""

import csv
import io
import re
from collections.abc import Iterator, Set
from itertools import islice

import polars as pl

from forecast_ledger.records import limits
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.file_options import Reading
from forecast_ledger.records.phrases import counted
from forecast_ledger.records.refusals import Invalid, TooLarge
from forecast_ledger.tables import headers
from forecast_ledger.tables.table import FileTable

_SEPARATORS = ",;\t|"
_SAMPLE_LENGTH = 1 << 20
_REGULAR_WIDTH = 100
_REQUEST_COLUMNS = limits.OUTCOMES + 200
_RULE = re.compile(r"[-=_ ]{3,}")

csv.field_size_limit(limits.BODY_BYTES)


def read_delimited(text: str, reading: Reading, expected: Set[str]) -> FileTable:
    separator, start = _find_layout(text, expected)
    if reading.request:
        _check_size(text, separator)
    stream = io.StringIO(text[:_SAMPLE_LENGTH], newline="")
    *above, (header_line, header) = islice(_rows(stream, separator), start + 1)
    headers.check_width(len(header), _REQUEST_COLUMNS if reading.request else headers.COLUMNS)
    notes = headers.notes_on_title(above, header, "line")

    rest, width = text[stream.tell() :], len(header)
    if _is_regular(rest, separator, width):
        schema = {str(number): pl.String for number in range(width)}
        body = pl.read_csv(rest.encode(), has_header=False, separator=separator, schema=schema)
        first = header_line + len(re.findall(r"\r\n?|\n", ",".join(header))) + 1
        lines = pl.int_range(first, first + len(body), eager=True)
    else:
        rows = islice(_rows(io.StringIO(text, newline=""), separator), start + 1, None)
        cells, numbers = _even_rows(rows, header, notes, reading)
        header = header[: len(cells[0])] if cells else header
        schema = {str(number): pl.String for number in range(len(header))}
        body, lines = pl.DataFrame(cells, schema, orient="row"), pl.Series(numbers, dtype=pl.Int64)
    _check_rows(len(body), reading)
    return FileTable(*headers.tidy(body, header, lines), reading, separator=separator, notes=notes)


def _find_layout(text: str, expected: Set[str]) -> tuple[str, int]:
    """The separator that gives the likeliest header, and the number of rows above that header."""
    layouts = []
    for separator in _SEPARATORS:
        sample = io.StringIO(text[:_SAMPLE_LENGTH], newline="")
        reader = csv.reader(sample, delimiter=separator, skipinitialspace=True)
        rows = list(islice(reader, headers.SEARCHED_ROWS))
        start = headers.find_header(rows, expected)
        hits, width = headers.likeness(rows[start], expected)
        layouts.append(((hits, width > 1, -start, width), separator, start))
    return max(layouts, key=lambda layout: layout[0])[1:]


def _rows(stream: io.StringIO, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the line on which it starts."""
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error:
        message = (
            f"Line {line} has a quotation mark that is not closed at the end of its cell. "
            'Close it, and write a quotation mark within a quoted cell as "".'
        )
        raise Invalid.about(None, Code.MALFORMED_CSV, message) from None


def _is_regular(text: str, separator: str, width: int) -> bool:
    """Whether each line is one full row, plainly quoted.

    polars reads such text ten times faster than `csv`, but cannot tell a short row from a row with
    blanks, nor say which line is at fault.
    """
    if not 1 < width <= _REGULAR_WIDTH or text.startswith("\ufeff"):
        return False
    between = rf"\x{ord(separator):02x}"
    cell = rf'(?:"(?:[^"\r\n]|"")*"|[^"\r\n{between}]*)'
    row = rf"{cell}(?:{between}{cell}){{{width - 1}}}"
    return bool(pl.Series([text]).str.contains(rf"\A(?:{row}\r?\n)+(?:{row})?\z").item())


def _even_rows(
    rows: Iterator[tuple[int, list[str]]], header: list[str], notes: list[str], reading: Reading
) -> tuple[list[list[str]], list[int]]:
    """A row of another width is refused, since there is no telling which cells have moved.

    Only blank cells at the end may differ from the header, and then alike on every row. Short rows
    are not padded, or a header of many blanks would multiply the size of the table.
    """
    width, cells, lines, remarks = len(header), [], list[int](), []
    named = max((number for number, name in enumerate(header, 1) if name.strip()), default=0)
    usual = None
    for line, row in rows:
        if not "".join(row).strip():
            continue
        if len(row) == 1 < width and (row[0].startswith("#") or _RULE.fullmatch(row[0])):
            remarks.append(line)
            continue
        usual = usual or len(row)
        if len(row) == width != usual:
            raise _ragged(lines[0], usual, width)
        if len(row) != width:
            if len(row) != usual or len(row) < named or "".join(row[width:]).strip():
                raise _ragged(line, len(row), width)
            row = row[:width]
        cells.append(row)
        lines.append(line)
        _check_rows(len(cells), reading)
    if remarks:
        notes.append(f"Left out {counted(len(remarks), 'comment line')}, from line {remarks[0]}.")
    return cells, lines


def _ragged(line: int, count: int, width: int) -> Invalid:
    message = (
        f"Line {line} has {counted(count, 'cell')}, but the header has {width}. Give it one for "
        "each column, quote a cell that holds the separator, or remove a line that is not data."
    )
    return Invalid.about(None, Code.RAGGED_ROW, message)


def _check_size(text: str, separator: str) -> None:
    values = text.count(separator) + max(text.count("\n"), text.count("\r"))
    for count, limit, what in (
        (values, limits.CSV_VALUES, "values"),
        (text.count("{") + text.count("["), limits.BODY_CONTAINERS, "objects and arrays"),
    ):
        if count > limit:
            raise TooLarge(f"The body has over {limit:,} {what}. Send less in one request.")


def _check_rows(count: int, reading: Reading) -> None:
    if reading.request and count > limits.ROWS:
        raise TooLarge(f"The body has over {limits.ROWS:,} rows. Send less in one request.")
