"""The parts of a document. Every string is plain text, which whoever lays it out must escape."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self


class Figure(str):
    """A number that has been written out. A column of them lines up on the right."""


@dataclass(frozen=True)
class Paragraph:
    text: str
    warning: bool = False
    """The reader should not miss it."""


@dataclass(frozen=True)
class TableBlock:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    """The first cell of each names the row."""

    @classmethod
    def of(cls, rows: Iterable[Mapping[str, str]]) -> Self:
        """From rows that have the same names. A column with nothing in it is left out."""
        listed = list(rows)
        names = [name for name in (listed[0] if listed else ()) if any(r[name] for r in listed)]
        return cls(names, [[row[name] for name in names] for row in listed])

    @property
    def numeric(self) -> list[bool]:
        columns = zip(*self.rows, strict=True)
        return [any(isinstance(cell, Figure) for cell in column) for column in columns]


@dataclass(frozen=True)
class Code:
    """Lines to be copied exactly."""

    text: str


Block = Paragraph | TableBlock | Code


@dataclass(frozen=True)
class Section:
    id: str
    """Lower-case letters. It does not depend on the study."""
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Document:
    title: str
    sections: Sequence[Section]
