"""A table of text that knows where each of its rows came from."""

import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NoReturn, Self

import polars as pl

from forecast_ledger.records import limits
from forecast_ledger.records.asked.file_options import Reading
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.phrases import some_of
from forecast_ledger.records.refusals import Fault, Invalid
from forecast_ledger.tables import numerals
from forecast_ledger.tables.spelling import as_text

_QUOTED_LENGTH = 160
_JOINERS = str.maketrans("", "", "_-")


def folded(name: str) -> str:
    """A name without its case, spaces and punctuation between words."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split()).translate(_JOINERS)


def quoted(text: str) -> str:
    """A user's text as a message shows it: short, and with control characters spelled out."""
    return repr(text if len(text) <= _QUOTED_LENGTH else f"{text[:_QUOTED_LENGTH]}...")


def listed(names: Iterable[str], most: int = 20) -> str:
    names = list(names)
    return some_of(map(quoted, names[:most]), len(names))


@dataclass(frozen=True)
class FileTable:
    """`table[column]` is text with no space around it, or null if blank. No row is wholly blank."""

    cells: pl.DataFrame
    """Text, perhaps as a `Categorical`, or the numbers and times of a format that has types."""
    lines: pl.Series
    reading: Reading
    unit: str = "line"
    """What `lines` counts: lines of text, rows of a sheet or items of an array."""
    separator: str | None = None
    """None where the format has numbers of its own, which always come with a decimal point."""
    name: str | None = None
    """The file, for messages, where several are read."""
    notes: list[str] = field(default_factory=list)
    """What was left out or assumed, for the user to see."""
    files: pl.Series | None = None
    """The file of each row, if the table was stacked from several."""
    joined: "FileTable | None" = None
    """Row for row, the columns that came from a second table, with their places in that."""
    unfiltered: pl.DataFrame | None = None
    """The cells before any row was left out, which may show how the rest are to be read."""
    auxiliary: frozenset[str] = frozenset()
    """Columns that were added or already put to use, and so cannot be a model's."""

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, column: str) -> pl.Series:
        if column not in self._texts:
            self._texts[column] = as_text(self.cells.get_column(column))
        return self._texts[column]

    @cached_property
    def _texts(self) -> dict[str, pl.Series]:
        return {}

    @cached_property
    def columns(self) -> list[str]:
        return self.cells.columns

    @cached_property
    def decimal_marks(self) -> set[str]:
        cells = self.cells if self.unfiltered is None else self.unfiltered
        marks = numerals.decimal_marks(cells.select(pl.col(pl.String, pl.Categorical).cast(str)))
        has_fractions = any((floats % 1 > 0).any() for floats in cells.select(pl.col(pl.Float64)))
        return marks | ({"point"} if has_fractions else set())

    @cached_property
    def _by_folded_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for column in self.columns:
            found.setdefault(folded(column), []).append(column)
        return found

    def find(self, *names: str) -> str | None:
        """The column with the first of these names that any has, whatever its case and spacing."""
        for name in names:
            found = self._by_folded_name.get(folded(name), [])
            if name in found:
                return name
            if len(found) > 1:
                self.refuse_whole(
                    Code.DUPLICATE_COLUMN, f"has the columns {listed(found)}. Rename one of them."
                )
            if found:
                return found[0]
        return None

    def column(self, name: str) -> str:
        found = self.find(name)
        if found is None:
            message = f"has no column {quoted(name)}. Its columns are {listed(self.columns)}."
            self.refuse_whole(Code.MISSING_COLUMN, message)
        return found

    def only(self, wanted: pl.Series) -> Self:
        return self if wanted.all() else self.take(wanted.arg_true())

    def take(self, rows: pl.Series) -> Self:
        return replace(
            self,
            cells=self.cells[rows],
            unfiltered=self.cells if self.unfiltered is None else self.unfiltered,
            lines=self.lines.gather(rows),
            files=None if self.files is None else self.files.gather(rows),
            joined=None if self.joined is None else self.joined.take(rows),
        )

    def at(self, rows: pl.Series, column: str) -> Self:
        """A table of some cells of one column."""
        cells = self.cells[column].gather(rows).to_frame()
        files = None if self.files is None else self.files.gather(rows)
        return replace(self, cells=cells, lines=self.lines.gather(rows), files=files, joined=None)

    def with_auxiliary(self, *columns: pl.Series, using: Iterable[str] = ()) -> Self:
        """A copy with more columns of text, which were worked out `using` others."""
        names = self.auxiliary.union((column.name for column in columns), using)
        return replace(self, cells=self.cells.with_columns(columns), auxiliary=names)

    def every_cell(self, column: str) -> pl.Series:
        """A column as the file has it, with the rows that were left out."""
        if self.joined is not None and column in self.joined.columns:
            return self.joined.every_cell(column)
        if self.unfiltered is not None and column in self.unfiltered.columns:
            return as_text(self.unfiltered[column])
        return self[column]

    def place(self, row: int, column: str | None = None) -> str:
        if self.joined is not None and column in self.joined.columns:
            return self.joined.place(row)
        name = self.name if self.files is None else self.files[row]
        return f"{self.unit} {self.lines[row]}" + (f" of {name}" if name else "")

    def refuse_whole(self, code: Code, predicate: str) -> NoReturn:
        raise Invalid.about(None, code, f"{self.name or 'The table'} {predicate}")

    def refuse(
        self,
        at_fault: pl.Series,
        column: str,
        code: Code,
        advice: str | Callable[[int], str],
        *,
        most: int = limits.FAULTS_SHOWN,
    ) -> None:
        """Refuses the table if any cell of a column is at fault. `advice` follows the cell."""
        if not at_fault.any():
            return
        faults = []
        for row in at_fault.arg_true().head(most):
            place, cell = self.place(row, column), self[column][row]
            held = "is blank" if cell is None else f"has {quoted(cell)}"
            rest = advice if isinstance(advice, str) else advice(row)
            faults.append(
                Fault(
                    row=row if self.reading.request else None,
                    field=column[: limits.NAME_LENGTH],
                    code=code,
                    message=f"{place[0].upper()}{place[1:]} {held}{rest}",
                )
            )
        raise Invalid.of(faults)
