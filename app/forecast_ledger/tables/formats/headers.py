"""Finds the header among the first rows of a text or a sheet, and names the columns by it."""

import re
from collections import Counter
from collections.abc import Sequence, Set
from itertools import accumulate

import polars as pl

from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.phrases import counted
from forecast_ledger.records.refusals import Invalid, TooLarge
from forecast_ledger.tables.table import folded, quoted

SEARCHED_ROWS = 100
SCANNED_CELLS = 20_000
COLUMNS = 12_000
UNNAMED = "(column {})"

Row = Sequence[str | None]

_LONGEST = 500
_NUMBER = re.compile(r"[-+]?[\d.,]+%?")
_TRIMMED = pl.col(pl.String).str.strip_chars().replace("", None)


def filled(row: Row) -> list[str]:
    return [text for cell in row if cell and (text := cell.strip())]


def likeness(row: Row, expected: Set[str]) -> tuple[int, int]:
    """How much a row is like the header: the expected names, folded, in it, then its width."""
    cells = filled(row[: COLUMNS + 1])
    return len({folded(cell) for cell in cells if len(cell) <= _LONGEST} & expected), len(cells)


def find_header(rows: Sequence[Row], expected: Set[str]) -> int:
    """The first row with the most expected names, of those that are not far too narrow."""
    sizes = accumulate(map(len, rows), initial=0)
    scores = [
        likeness(row, expected)
        for row, size in zip(rows, sizes, strict=False)
        if size < SCANNED_CELLS
    ]
    widths = sorted(width for _, width in scores if width)
    usual = widths[len(widths) // 2] if widths else 0
    ranks = [(hits, 2 * width > usual) for hits, width in scores]
    return ranks.index(max(ranks))


def notes_on_title(above: Sequence[tuple[int, Row]], header: Row, unit: str) -> list[str]:
    """Says that the rows above the header are left out, unless one of them seems to be data."""
    titles = [(line, cells) for line, row in above if (cells := filled(row))]
    for line, cells in titles:
        if cells[0].startswith("# "):
            continue
        if len(cells) >= min(3, len(filled(header))) and any(map(_NUMBER.fullmatch, cells)):
            message = (
                f"{unit.capitalize()} {line} looks like data, but comes before the header. "
                "Move the header to the top, or remove what is above it."
            )
            raise Invalid.about(None, Code.DATA_ABOVE_HEADER, message)
    if not titles:
        return []
    first = quoted(titles[0][1][0])
    return [f"Left out {counted(len(titles), unit)} above the header, starting with {first}."]


def check_width(count: int, most: int = COLUMNS) -> None:
    if count > most:
        raise TooLarge(f"The table has over {most:,} columns. Leave out those not needed.")


def tidy(
    body: pl.DataFrame, header: Row, lines: pl.Series, *, trim: bool = True
) -> tuple[pl.DataFrame, pl.Series]:
    """Trims cells, names columns, and drops blank rows and blank columns that have no name."""
    if trim:
        padded = (c.cast(pl.String) for c in body if c.dtype == pl.Categorical and _is_padded(c))
        body = body.with_columns(padded).with_columns(_TRIMMED)
    columns = [
        column.alias((name or "").strip() or UNNAMED.format(number))
        for number, (name, column) in enumerate(zip(header, body, strict=True), 1)
        if (name or "").strip() or column.null_count() < len(column)
    ]
    if not columns:
        raise Invalid.about(None, Code.EMPTY_FILE, "The file is empty. It needs a header and rows.")
    [(name, count)] = Counter(column.name for column in columns).most_common(1)
    if count > 1:
        message = f"The header has {quoted(name)} {count} times. Give each column its own name."
        raise Invalid.about(None, Code.DUPLICATE_COLUMN, message)
    for column in columns:
        if column.name.startswith("^") and column.name.endswith("$"):  # polars would run it.
            message = f"The heading {quoted(column.name)} reads as a pattern. Remove its ^ or $."
            raise Invalid.about(None, Code.INVALID_TEXT, message)
    cells, lines = pl.DataFrame(columns), lines.cast(pl.Int32)
    if all(column.has_nulls() for column in columns):
        used = cells.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
        return cells.filter(used), lines.filter(used)
    return cells, lines


def _is_padded(coded: pl.Series) -> bool:
    distinct = coded.unique().cast(pl.String).to_frame()
    return not distinct.select(_TRIMMED).equals(distinct)
