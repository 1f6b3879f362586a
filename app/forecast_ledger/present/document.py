"""The parts of a document. Every string is plain text, which whoever lays it out must escape."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, Self

from forecast_ledger.records.results.claims import Withheld
from forecast_ledger.records.results.common import Result


class Figure(str):
    """A number that has been written out. A column of them lines up on the right."""


class Link(NamedTuple):
    """One of a study's pages or charts."""

    name: str
    parameters: Mapping[str, object] = {}


class Bar(NamedTuple):
    """A drawing of the figure beside it. Each place is a share of the cell's width."""

    value: float | None
    ends: tuple[float, float] | None = None
    zero: float | None = None
    """With this, the value is a dot on its interval. Without, it is a bar from the left."""


@dataclass(frozen=True)
class Cell:
    """Text with small print. Only HTML shows the rest, so the text must stand alone."""

    text: str = ""
    note: str = ""
    tone: str | None = None
    """`better`, `worse` or `unclear` makes it a badge."""
    link: Link | None = None
    bar: Bar | None = None

    def __bool__(self) -> bool:
        return bool(self.text or self.note or self.bar)

    def plain(self) -> str:
        both = self.text and self.note
        return type(self.text)(f"{self.text} ({self.note})") if both else self.text or self.note


class Column(NamedTuple):
    name: str
    note: str = ""
    """What its cells' small print is. Plain text then gives that a column of its own."""
    look: str = ""
    """Its classes in the style sheet. `name` heads the row, as the first column does otherwise."""


Row = Mapping[Any, str | Cell]
"""Cells by their Column, or just by its name."""


@dataclass(frozen=True)
class Table:
    columns: Mapping[Column, Sequence[Cell]]
    look: str = ""

    @classmethod
    def of(cls, rows: Iterable[Row], look: str = "") -> Self:
        """The first row names the columns. One with nothing in it is left out."""
        listed, columns = list(rows), {}
        for key in listed[0] if listed else ():
            cells = [_cell(row.get(key, "")) for row in listed]
            if any(cells):
                columns[Column(key) if isinstance(key, str) else key] = cells
        return cls(columns, look)

    def plain(self) -> dict[str, list[str]]:
        """The columns as text alone."""
        texts = {}
        for column, cells in self.columns.items():
            if column.note:
                texts[column.name] = [cell.text for cell in cells]
                texts[column.note] = [cell.note for cell in cells]
            else:
                texts[column.name] = [cell.plain() for cell in cells]
        return {name: cells for name, cells in texts.items() if any(cells)}


@dataclass(frozen=True)
class Facts:
    """Values with their names."""

    items: Sequence[tuple[str, Cell]]
    look: Literal["facts", "tiles"] = "facts"

    @classmethod
    def of(cls, items: Iterable[tuple[str, str | Cell]], look: Any = "facts") -> Self:
        """Facts from names and values, leaving out those with no value."""
        return cls([(name, _cell(value)) for name, value in items if _cell(value).text], look)


@dataclass(frozen=True)
class Paragraph:
    text: str
    look: Literal["", "note", "caveat"] = ""


@dataclass(frozen=True)
class Code:
    """Lines to be copied exactly."""

    text: str


class Chart(NamedTuple):
    link: Link
    description: str
    """For a reader who cannot see it."""
    title: str | None = None
    legend: Sequence[str] = ()
    note: str = ""
    draw: Callable[[], str] | None = None
    """Gives the SVG, if the result holds all that it needs."""
    bars: bool = False
    """Whether the legend names the colours of bars, and not lines."""


@dataclass(frozen=True)
class Charts:
    """Side by side. Only HTML shows them."""

    items: Sequence[Chart]
    note: str = ""


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence["Block"]
    folded: bool = False
    """A page shows only its title until the reader asks."""


Block = Paragraph | Table | Facts | Code | Charts | Section


class Answer(NamedTuple):
    headline: str
    detail: str


@dataclass(frozen=True)
class Document:
    title: str
    blocks: Sequence[Block]
    about: Result | None = None
    """The result whose standing, such as being exploratory, every layout states first."""
    answer: Answer | None = None
    withheld: Withheld | None = None
    """What holds up the answer."""

    @property
    def listable(self) -> Withheld | None:
        """The same, if some origins are to blame. Pages link to them, and text gives a command."""
        return self.withheld if self.withheld and self.withheld.code != "picked_samples" else None


def shown(blocks: Iterable[Block], *, charts: bool) -> Iterator[Block]:
    """The blocks that have something in them."""
    for block in blocks:
        match block:
            case Section():
                if inner := list(shown(block.blocks, charts=charts)):
                    yield replace(block, blocks=inner)
            case Charts() if not charts:
                continue
            case Paragraph("") | Facts([]) | Charts([]):
                continue
            case _ if not isinstance(block, Table) or block.columns:
                yield block


def numeric(texts: Iterable[object]) -> bool:
    return any(type(text) in (int, float, Figure) for text in texts)


def _cell(value: str | Cell) -> Cell:
    return value if isinstance(value, Cell) else Cell(value)
