"""Lays a document out as CommonMark, with GitHub's tables. Whatever users wrote stays text."""

import re
from collections.abc import Iterable

from forecast_ledger.present.document import Block, Code, Document, Paragraph, TableBlock

_MARKUP = re.compile(
    r"[\\`*\[\]<>&|~#$^{}]"
    r"|(?<![^\W_])_|_(?![^\W_])"  # Within a word, an underscore marks nothing.
    r"|:(?=//|[a-z+_-][\w+-]*:)|(?<=www)\.|(?<=[\w.+-])@",  # Bare addresses, and names of emoji.
    re.IGNORECASE,
)
_LIST_MARKER = re.compile(r"^(\d*)([-+=]|(?<=\d)[.)](?!\S))")
# Control characters, and the marks that reorder the text around them.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def markdown(document: Document) -> str:
    parts = [f"# {_text(document.title)}"]
    for section in document.sections:
        parts += [f"## {_text(section.title)}", *map(_block, section.blocks)]
    return "\n\n".join(parts) + "\n"


def _block(block: Block) -> str:
    match block:
        case Paragraph(text, warning):
            line = _LIST_MARKER.sub(r"\1\\\2", _text(text))
            return f"> {line}" if warning else line
        case TableBlock(header, rows):
            rule = ["---:" if numeric else "---" for numeric in block.numeric]
            lines = [map(_text, header), rule, *(map(_text, row) for row in rows)]
            return "\n".join(map(_row, lines))
        case Code(text):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            return "\n".join([fence, _printable(text).removesuffix("\n"), fence])


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _text(text: str) -> str:
    """On one line, since a line break would end a cell or start a block."""
    return _MARKUP.sub(r"\\\g<0>", _printable(re.sub(r"[\t\r\n]+", " ", text).strip()))


def _printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
