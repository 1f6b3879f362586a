"""Lays a document out as CommonMark, with GitHub's tables. Whatever users wrote stays text."""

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
from forecast_ledger.present.terminal import printable

_MARKUP = re.compile(
    r"[\\`*\[\]<>&|~#$^{}]"
    r"|(?<![^\W_])_|_(?![^\W_])"  # Within a word, an underscore marks nothing.
    r"|:(?=//|[a-z+_-][\w+-]*:)|(?<=www)\.|(?<=[\w.+-])@",  # Bare addresses, and names of emoji.
    re.IGNORECASE,
)
_LIST_MARKER = re.compile(r"^(\d*)([-+=]|(?<=\d)[.)](?!\S))")


def markdown(document: Document) -> str:
    first: list[Block] = []
    if about := document.about:
        stamps = ". ".join(standing.STAMPS[stamp] for stamp in standing.stamps(about))
        first.append(Paragraph(f"{stamps}. {standing.terms(about)}", "caveat"))
    first += map(Paragraph, document.answer or ())
    first += listing_withheld(document)
    blocks = _blocks(shown([*first, *document.blocks], charts=False), depth=2)
    return "\n\n".join([f"# {_text(document.title)}", *blocks]) + "\n"


def _blocks(blocks: Iterable[Block], depth: int) -> Iterator[str]:
    for block in blocks:
        match block:
            case Section(title, inner):
                yield f"{'#' * depth} {_text(title)}"
                yield from _blocks(inner, depth + 1)
            case Paragraph(text, look):
                yield "> " * (look == "caveat") + _LIST_MARKER.sub(r"\1\\\2", _text(text))
            case Table():
                yield _table(block.plain())
            case Facts(items):
                values = [str(cell.plain()) for _, cell in items]
                yield _table({"Item": [name for name, _ in items], "Value": values})
            case Code(text):
                fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
                yield "\n".join([fence, printable(text, keep="\n").removesuffix("\n"), fence])


def _table(columns: Mapping[str, Sequence[str]]) -> str:
    rule = ["---:" if numeric(cells) else "---" for cells in columns.values()]
    rows = (map(_text, row) for row in zip(*columns.values(), strict=True))
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [map(_text, columns), rule, *rows])


def _text(text: str) -> str:
    """Escaped text on one line, since a line break would end a cell or start a block."""
    return _MARKUP.sub(r"\\\g<0>", printable(re.sub(r"[\t\r\n]+", " ", text).strip()))
