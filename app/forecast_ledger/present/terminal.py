"""Lays a document out as plain text. Whatever users wrote never acts on a terminal."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from forecast_ledger.present import standing
from forecast_ledger.present.commands import listing_withheld
from forecast_ledger.present.document import (
    Block,
    Code,
    Document,
    Facts,
    Paragraph,
    Section,
    Table,
    numeric,
    shown,
)
from forecast_ledger.present.numbers import stated

# Control characters, line separators, the marks that reorder text, and unpaired surrogates.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_ESCAPES = {"\n": r"\n", "\r": r"\r", "\t": r"\t"}


def text(document: Document) -> str:
    about, title = document.about, printable(document.title)
    parts = ["\n".join(map(printable, document.answer or ()))]
    parts += _blocks(shown([*listing_withheld(document), *document.blocks], charts=False))
    if about:
        stamps = ", ".join(
            (str.upper if stamp in standing.WARNINGS else str.lower)(standing.STAMPS[stamp])
            for stamp in standing.stamps(about)
        )
        title += f": {about.study} ({stamps})\n{printable(standing.terms(about))}"
        parts.append(standing.as_of(about))
    return "\n\n".join(filter(None, [title, *parts]))


def printable(text: str, *, keep: str = "") -> str:
    """Spells out the characters that a terminal would obey, as JSON does."""
    return _UNPRINTABLE.sub(lambda c: c[0] if c[0] in keep else _escape(c[0]), text)


def grid(columns: Mapping[str, Sequence[object]]) -> str:
    """A table with a header. No cell is cut or wrapped, so an id can be copied from it."""
    padded = []
    for name, values in columns.items():
        cells = [printable(name), *map(_cell, values)]
        widths = list(map(_width, cells))
        most = max(widths)
        cells.insert(1, "-" * most)
        gaps = [" " * (most - width) for width in (widths[0], most, *widths[1:])]
        padded.append(
            list(map(str.__add__, *((gaps, cells) if numeric(values) else (cells, gaps))))
        )
    return "\n".join("  ".join(line).rstrip() for line in zip(*padded, strict=True))


def _blocks(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        match block:
            case Section(title, inner):
                yield f"{printable(title)}:\n" + "\n\n".join(_blocks(inner))
            case Paragraph(line, look):
                yield "Warning: " * (look == "caveat") + printable(line)
            case Table():
                yield grid(block.plain())
            case Facts(items):
                width = max(len(name) for name, _ in items)
                yield "\n".join(
                    printable(f"{name:{width}}  {cell.plain()}") for name, cell in items
                )
            case Code(lines):
                yield printable(lines, keep="\n")


def _cell(value: object) -> str:
    return printable(value if isinstance(value, str) else stated(value, exact=False) or "-")


def _escape(character: str) -> str:
    return _ESCAPES.get(character) or f"\\u{ord(character):04x}"


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
