"""Reads a column of text as numbers, probabilities, yes and no, or names."""

from dataclasses import replace
from functools import cache, lru_cache

import numpy as np
import polars as pl

from forecast_ledger.records.fault_codes import Code
from forecast_ledger.scoring.arrays import Floats
from forecast_ledger.tables import numerals
from forecast_ledger.tables.spelling import as_text
from forecast_ledger.tables.table import FileTable

ODDS_ADVICE = (
    "Decimal odds need a column for every outcome, such as odds.yes and odds.no, or their margin "
    "cannot be removed. If these are small percentages, write % after each."
)

_MISSING = ["na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "-", "\u2013", "\u2014"]
_GROUPING = {"point": ",", "comma": "."}
_TRUTHS = {
    **dict.fromkeys(["true", "t", "yes", "y"], True),
    **dict.fromkeys(["false", "f", "no", "n"], False),
}


def stated(table: FileTable, column: str) -> pl.Series:
    """A column with null for each spelling of a missing value."""
    cells, extra = table[column], tuple(text.strip().lower() for text in table.reading.missing)
    absent = cells.str.to_lowercase().is_in([*_MISSING, *extra])
    if extra and (markers := _numbers_among(extra)):
        plain = cells.cast(pl.Float64, strict=False)
        values = plain if plain.count() == cells.count() else numerals.parse(cells)
        absent |= values.is_in(markers)
    return blank(cells, absent)


@lru_cache(1)  # Every column of a table asks the same.
def _numbers_among(texts: tuple[str, ...]) -> list[float]:
    return numerals.parse(pl.Series(texts)).drop_nulls().to_list()


def blank(values: pl.Series, where: pl.Series) -> pl.Series:
    if not where.any():
        return values
    return pl.select(pl.when(where).then(None).otherwise(values)).to_series().alias(values.name)


def texts(table: FileTable, column: str) -> pl.Series:
    """Only a blank is missing, since NA is also Namibia.

    The apostrophe that keeps a spreadsheet from running a text as a formula is taken off.
    """
    cells = table[column]
    if cells.str.starts_with("'").any():
        cells = cells.str.replace(r"^'(\s*[-=+@]|[\t\r])", "$1")
    if cells.str.contains(r"[^\x00-\x7f]").any():
        # An accent may be a letter of its own or a mark after one. A file that does both means one.
        composed = cells.str.normalize("NFC")
        if composed.n_unique() < cells.n_unique():
            both = cells.to_frame("cell").with_columns(composed=composed)
            return both.select(pl.col("cell").min().over("composed")).to_series().alias(column)
    return cells


def coded(table: FileTable, column: str, what: str) -> pl.Series:
    """The `texts` of a column that every row needs, as an `Enum` in the order that they come."""
    held = table.cells[column]
    cells = required(table, column, held if held.dtype == pl.Categorical else table[column], what)
    distinct = as_text(cells.unique(maintain_order=True))
    codes = cells.cast(pl.Enum(distinct))
    names = texts(replace(table, cells=distinct.to_frame()), column)
    if names.equals(distinct):
        return codes
    return names.cast(pl.Enum(names.unique(maintain_order=True))).gather(codes.to_physical())


def required(table: FileTable, column: str, values: pl.Series, what: str) -> pl.Series:
    table.refuse(values.is_null(), column, Code.MISSING, f", but every row needs {what}.")
    return values


def loose_numbers(
    table: FileTable, column: str, *, percent: bool = False
) -> tuple[pl.Series, pl.Series]:
    """A column's small numbers, and which cells are neither a number nor missing."""
    cells = table[column] + "e-2" if percent else table.cells[column]
    plain = _cast(cells)
    if _are_all(table, plain, cells):
        return plain, pl.repeat(False, len(cells), eager=True)
    cells = stated(table, column)
    values = blank(plain, cells.is_null() | ~plain.is_finite())
    if len(odd := (values.is_null() & cells.is_not_null()).arg_true()):
        values = values.scatter(odd, numerals.parse(cells.gather(odd), percent=percent))
    return values, values.is_null() & cells.is_not_null()


def _cast(cells: pl.Series) -> pl.Series:
    return (cells if cells.dtype.is_numeric() else as_text(cells)).cast(pl.Float64, strict=False)


def _are_all(table: FileTable, values: pl.Series, cells: pl.Series) -> bool:
    """Whether a cast has read every cell, so that none needs a closer look."""
    return not table.reading.missing and values.is_finite().sum() == cells.count()


def _refuse_non_numbers(table: FileTable, column: str, at_fault: pl.Series) -> None:
    option = table.reading.option("missing", "TEXT")
    advice = f", which is not a number. Correct it or, if it marks a gap, say so with {option}."
    table.refuse(at_fault, column, Code.INVALID_NUMBER, advice)


def probabilities(table: FileTable, column: str) -> pl.Series:
    reading = table.reading
    values, unreadable = loose_numbers(table, column, percent=bool(reading.percent))
    _refuse_non_numbers(table, column, unreadable)
    signed = have_percent_signs(table, column)
    if reading.percent is None and ("%" in column or 2 * signed.sum() > values.count()):
        advice = (
            f" with no sign, where the heading or most cells have %. If such cells run to 100, use "
            f"{reading.option('percent')}; if to 1, {reading.option('percent', 'false')}."
        )
        table.refuse((values > 0) & ~signed, column, Code.AMBIGUOUS_NUMBER, advice)

    outside = (values < 0) | (values > 1)

    @cache
    def out_of_range(cell: str, value: float) -> str:
        if not reading.percent and not cell.endswith("%"):
            if like_odds(values.drop_nulls().to_numpy()):
                return f", which is over 1. {ODDS_ADVICE}"
            if value > 1 and not (values > 100).any():
                return (
                    f", which is over 1. If these are percentages, use {reading.option('percent')}."
                )
        like_a_marker = value < 0 or cell.startswith("99")
        if not like_a_marker or values.filter(outside).n_unique() > 1:
            return ", which is not a probability."
        option = reading.option("missing", cell[:30])
        return f", which is not a probability. If it marks a missing forecast, use {option}."

    table.refuse(
        outside,
        column,
        Code.OUT_OF_RANGE,
        lambda row: out_of_range(table[column][row], values[row]),
    )
    return values.abs() if (values == 0).any() else values  # -0.0 is zero.


def have_percent_signs(table: FileTable, column: str) -> pl.Series:
    if table.cells[column].dtype.is_numeric():
        return pl.repeat(False, len(table), eager=True)
    return table[column].str.ends_with("%")


def like_odds(values: Floats) -> bool:
    """Whether numbers are likelier to be decimal odds than percentages."""
    if not len(values) or np.mean(values > 1) < 0.95:
        return False
    return bool(np.median(values) < 20 and (values % 1).any())


def odds(table: FileTable, column: str) -> pl.Series:
    foreign = stated(table, column).str.contains(r"^[-+\u2212]|[/:%]")
    table.refuse(foreign, column, Code.INVALID_ODDS, ". Write decimal odds: 2.5 for 3/2 or +150.")
    return numbers(table, column)


def numbers(table: FileTable, column: str) -> pl.Series:
    """Numbers of any size. The table's other numbers show whether 1,234 is over a thousand."""
    if (held := table.cells[column]).dtype.is_numeric() and _are_all(table, _cast(held), held):
        return _cast(held)
    cells, decimal = stated(table, column), table.reading.decimal
    doubtful = cells.str.contains(numerals.EITHER)
    grouping = decimal and _GROUPING[decimal]
    if doubtful.any() and not decimal:
        marks = table.decimal_marks
        # In a format with numbers of its own, 1.234 may be one of those among texts with commas.
        if marks == {"point"} or (marks == {"comma"} and table.separator):
            grouping = _GROUPING[min(marks)]
        else:
            if table.separator != ";" and "comma" not in marks:
                doubtful &= cells.str.contains(",", literal=True)
            point, comma = (table.reading.option("decimal", mark) for mark in _GROUPING)
            advice = f", whose mark could be for decimals or thousands. Use {point} or {comma}."
            table.refuse(doubtful, column, Code.AMBIGUOUS_NUMBER, advice)
    values = cells.cast(pl.Float64, strict=False)
    if grouping == "." or values.count() < cells.count():
        values = numerals.parse(cells, grouping=grouping)
    _refuse_non_numbers(table, column, cells.is_not_null() & ~values.is_finite().fill_null(False))
    return values


def loose_truths(table: FileTable, column: str) -> tuple[pl.Series, pl.Series]:
    """A column's yes and no, and which cells are neither those nor missing."""
    cells = stated(table, column)
    distinct = cells.drop_nulls().unique()
    words = numerals.narrowed(distinct).str.to_lowercase()
    meanings = words.replace_strict(_TRUTHS, default=None, return_dtype=pl.Boolean).fill_null(
        numerals.parse(distinct).replace_strict(
            {0: False, 1: True}, default=None, return_dtype=pl.Boolean
        )
    )
    values = mapped(cells, distinct, meanings)
    return values, values.is_null() & cells.is_not_null()


def truths(table: FileTable, column: str, advice: str = "") -> pl.Series:
    values, unreadable = loose_truths(table, column)
    advice = f". Write 1 or 0, yes or no, or true or false.{advice}"
    table.refuse(unreadable, column, Code.INVALID_OUTCOME, advice)
    return values


def mapped(cells: pl.Series, distinct: pl.Series, meanings: pl.Series) -> pl.Series:
    """Each cell's meaning, where each distinct cell has been read just once."""
    if distinct.is_empty():
        return pl.repeat(None, len(cells), dtype=meanings.dtype, eager=True)
    return cells.replace_strict(distinct, meanings, default=None, return_dtype=meanings.dtype)
