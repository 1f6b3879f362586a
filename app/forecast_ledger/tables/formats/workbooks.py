"""Reads a sheet of an xlsx workbook.

openpyxl keeps every digit of a number and gives #DIV/0! as text. The faster readers, built on
calamine, give such an error as a blank, which would pass for a missing forecast.
"""

import io
import re
import warnings
import zlib
from collections.abc import Iterator, Set
from contextlib import closing
from itertools import islice, zip_longest
from typing import Any
from zipfile import BadZipFile, ZipFile

import openpyxl
import polars as pl

from forecast_ledger.records.asked.file_options import Reading
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.refusals import Invalid, TooLarge
from forecast_ledger.tables.formats import headers
from forecast_ledger.tables.formats.archives import check_members
from forecast_ledger.tables.formats.typed import damaged
from forecast_ledger.tables.spelling import spelled, without_midnight
from forecast_ledger.tables.table import FileTable, listed, quoted

_CELLS = 50_000_000
_DAMAGE = (BadZipFile, zlib.error, SyntaxError, LookupError, OSError, TypeError, ValueError)
_STRICT = b"http://purl.oclc.org/ooxml/"
_UNWORKED = "a formula with no saved result"

Rows = dict[int, list[str | None]]
"""The rows that hold anything, by number, each as far as its last filled cell."""


def read_workbook(data: bytes, reading: Reading, expected: Set[str]) -> FileTable:
    try:
        archive = ZipFile(io.BytesIO(data))
        check_members([part.file_size for part in archive.infolist()])
        if _STRICT in archive.read("_rels/.rels"):
            data = _transitional(archive)
        # The warnings are about styles and extensions, which are not read.
        with warnings.catch_warnings(action="ignore"), closing(_open(data)) as book:
            sheet = _choose_sheet(book, reading, expected)
            rows = _rows(data, book[sheet])
    except _DAMAGE as error:
        raise damaged("a workbook", error) from None
    width = max(map(len, rows.values()), default=0)
    headers.check_width(width)
    _check_area(len(rows) * width)
    top = list(islice(rows.items(), headers.SEARCHED_ROWS)) or [(1, [])]
    start = headers.find_header([row for _, row in top], expected)
    notes = headers.notes_on_title(top[:start], top[start][1], "row")
    if len(book.sheetnames) > 1:
        notes.append(f"Read the sheet {quoted(sheet)} and no other.")
    columns = list(zip_longest(*islice(rows.values(), start, None)))
    body = pl.DataFrame(
        without_midnight(pl.Series(str(n), column[1:], pl.String))
        for n, column in enumerate(columns)
    )
    lines = pl.Series(list(rows)[start + 1 :], dtype=pl.Int64)
    header = [column[0] for column in columns]
    return FileTable(*headers.tidy(body, header, lines), reading, unit="row", notes=notes)


def _transitional(strict: ZipFile) -> bytes:
    """Strict Open XML has the same elements, under namespaces that openpyxl does not know."""
    saved = io.BytesIO()
    with ZipFile(saved, "w") as copy:
        for name in strict.namelist():
            renamed = rb"http://schemas.openxmlformats.org/\1/2006/"
            copy.writestr(name, re.sub(_STRICT + rb"(\w+)/", renamed, strict.read(name)))
    return saved.getvalue()


def _open(data: bytes, *, results: bool = True) -> openpyxl.Workbook:
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=results)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # Many programs misstate them.
    return book


def _choose_sheet(book: openpyxl.Workbook, reading: Reading, expected: Set[str]) -> str:
    names = [sheet.title for sheet in book.worksheets]
    if not names:
        raise ValueError("it has no worksheet")
    if reading.sheet in names:
        return reading.sheet
    if reading.sheet is None:
        hits = {name: max(_hits(book[name], expected), default=-1) for name in names}
        names = [name for name in names if hits[name] == max(hits.values())]
    if reading.sheet is not None or len(names) != 1:
        message = f"The table could be on the sheets {listed(names)}. Name one with --sheet."
        raise Invalid.about(None, Code.AMBIGUOUS_SHEET, message)
    return names[0]


def _hits(sheet: Any, expected: Set[str]) -> Iterator[int]:
    for row in filter(any, islice(sheet.values, headers.SEARCHED_ROWS)):
        yield headers.likeness(list(map(spelled, row)), expected)[0]


def _rows(data: bytes, sheet: Any) -> Rows:
    rows: Rows = {}
    area, valueless = 0, set[tuple[int, int]]()
    for number, cells in enumerate(sheet.rows, 1):
        _check_area(area := area + len(cells) + 1)
        row = [spelled(cell.value) for cell in cells]
        while row and row[-1] is None:
            row.pop()
        if row:
            rows[number] = row
            blanks = (c for c in cells if c.value is None and c.data_type == "n")
            valueless.update((number, c.column - 1) for c in blanks if hasattr(c, "column"))
    if valueless:  # Each is a formatted blank, or a formula that no spreadsheet has worked out.
        formulas: Any = _open(data, results=False)[sheet.title]
        for number, values in enumerate(islice(formulas.values, max(valueless)[0]), 1):
            for place, formula in enumerate(values):
                if formula and (number, place) in valueless:
                    rows[number] += [None] * (place + 1 - len(rows[number]))
                    rows[number][place] = _UNWORKED
    return rows


def _check_area(cells: int) -> None:
    if cells > _CELLS:
        message = f"The sheet spans over {_CELLS:,} cells. Clear stray cells, or save it as CSV."
        raise TooLarge(message)
