"""Reads a sheet of an xlsx workbook."""

import io
import re
import zlib
from collections.abc import Set
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

import fastexcel
import polars as pl

from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.file_options import Reading
from forecast_ledger.records.refusals import Invalid, TooLarge
from forecast_ledger.tables import headers
from forecast_ledger.tables.table import FileTable, listed, quoted
from forecast_ledger.tables.typed import damaged, without_midnight

UNPACKED_BYTES = 2 << 30

_AREA, _AREA_PER_CELL, _LARGEST_AREA = 2_000_000, 200, 50_000_000
_READINGS: tuple[fastexcel.DType, ...] = ("string", "float")
_DAMAGE = (
    *(fastexcel.FastExcelError, pl.exceptions.PanicException),
    *(BadZipFile, zlib.error, ElementTree.ParseError, KeyError),
)
_CELL = r"(?s)<(?:\w+:)?c (?:[^>]*/>|.*?</(?:\w+:)?c>)"


def read_workbook(data: bytes, reading: Reading, expected: Set[str]) -> FileTable:
    try:
        archive = _open(data)
        book = fastexcel.read_excel(data)
        for name in book.sheet_names:
            if reading.sheet in (None, name):
                _check_extent(_sheet_xml(archive, name), name)
        sheet = _choose_sheet(book, reading, expected)
        grid = _with_errors(_grid(book, sheet), _sheet_xml(archive, sheet))
    except _DAMAGE as error:
        raise damaged("a workbook", error) from None
    headers.check_width(grid.width)
    top = grid.head(headers.SEARCHED_ROWS).rows() or [()]
    start = headers.find_header(top, expected)
    notes = headers.notes_on_title(list(enumerate(top[:start], 1)), top[start], "row")
    if len(book.sheet_names) > 1:
        notes.append(f"Read the sheet {quoted(sheet)} and no other.")
    body = pl.DataFrame([without_midnight(column) for column in grid.slice(start + 1)])
    lines = pl.int_range(start + 2, start + 2 + len(body), eager=True)
    return FileTable(*headers.tidy(body, top[start], lines), reading, unit="row", notes=notes)


def _choose_sheet(book: fastexcel.ExcelReader, reading: Reading, expected: Set[str]) -> str:
    names = book.sheet_names
    if reading.sheet in names:
        return reading.sheet
    if reading.sheet is None and len(names) > 1:
        tops = {name: _grid(book, name, headers.SEARCHED_ROWS).rows() for name in names}
        hits = {
            name: max((headers.likeness(row, expected)[0] for row in top), default=-1)
            for name, top in tops.items()
        }
        names = [name for name in names if hits[name] == max(hits.values())]
    if reading.sheet is not None or len(names) != 1:
        message = f"The table could be on the sheets {listed(names)}. Name one with --sheet."
        raise Invalid.about(None, Code.AMBIGUOUS_SHEET, message)
    return names[0]


def _grid(book: fastexcel.ExcelReader, sheet: str, rows: int | None = None) -> pl.DataFrame:
    """fastexcel rounds a number that it reads as text, so numbers come from a second reading.

    Columns are named by their place in the sheet, from 0.
    """
    texts, numbers = (
        book.load_sheet(sheet, header_row=None, skip_rows=0, n_rows=rows, dtypes=kind)
        for kind in _READINGS
    )
    places = [column.absolute_index for column in texts.selected_columns]
    return pl.DataFrame(
        [
            number.cast(pl.String)
            .zip_with((text.cast(pl.Float64, strict=False) != number).fill_null(False), text)
            .alias(str(place))
            for place, text, number in zip(
                places, texts.to_polars(), numbers.to_polars(), strict=True
            )
        ]
    )


def _open(data: bytes) -> ZipFile:
    archive = ZipFile(io.BytesIO(data))
    if sum(member.file_size for member in archive.infolist()) > UNPACKED_BYTES:
        raise TooLarge(f"The workbook unpacks to over {UNPACKED_BYTES >> 30} GiB. Save it as CSV.")
    return archive


def _sheet_xml(archive: ZipFile, name: str) -> str:
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    sheets = {sheet.get("name"): sheet.attrib for sheet in book.iterfind(".//{*}sheet")}
    targets = {link.get("Id"): link.attrib["Target"] for link in links}
    [target] = (targets[value] for key, value in sheets[name].items() if key.endswith("}id"))
    return archive.read(target[1:] if target.startswith("/") else f"xl/{target}").decode()


def _check_extent(xml: str, sheet: str) -> None:
    """fastexcel sets aside memory for every cell up to the last row and column that are used."""
    tags = pl.Series([xml]).str.extract_all(r"<(?:\w+:)?c [^>]*[^/>]>").explode()
    places = tags.str.extract_groups(r' r="([A-Z]{1,3})(\d{1,9})"').struct.unnest().drop_nulls()
    if places.is_empty():
        return
    letters, rows = places.get_columns()
    column, row = max(letters.unique(), key=_column_number), max(map(int, rows.unique()))
    if row * _column_number(column) > min(_AREA + _AREA_PER_CELL * len(places), _LARGEST_AREA):
        raise TooLarge(
            f"The sheet {quoted(sheet)} reaches to row {row} and column {column}, which is too far "
            "to read. Clear any stray cell there, name another --sheet, or save the table as CSV."
        )


def _with_errors(grid: pl.DataFrame, xml: str) -> pl.DataFrame:
    """fastexcel reads #DIV/0!, or a formula that was never worked out, as a blank.

    That would pass for a missing forecast, so these cells get a text that is refused as a number.
    """
    if not re.search(r't="e"|<(\w+:)?f[ >]', xml):
        return grid
    cell = pl.col("cell")
    value = cell.str.extract(r"<(?:\w+:)?v>([^<]+)")
    unworked = cell.str.contains(r"<(\w+:)?f[ >]") & value.is_null() & ~cell.str.contains('t="str"')
    found = (
        pl.Series("cell", [xml])
        .str.extract_all(_CELL)
        .explode()
        .to_frame()
        .filter(cell.str.contains('^[^>]* t="e"') | unworked)
        .select(
            letters=cell.str.extract(r' r="([A-Z]+)'),
            row=cell.str.extract(r' r="[A-Z]+(\d+)').cast(pl.Int64) - 1,
            text=value.fill_null("a formula with no saved result"),
        )
        .drop_nulls()
    )
    for (letters,), cells in found.group_by("letters"):
        name = str(_column_number(letters) - 1)
        if name in grid.columns and len(cells := cells.filter(pl.col("row") < len(grid))):
            grid = grid.with_columns(grid[name].scatter(cells["row"], cells["text"]))
    return grid


def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters)))
