"""A board for each value of a tag."""

from dataclasses import replace

from forecast_ledger.present import claims
from forecast_ledger.present.columns import leaderboard_columns
from forecast_ledger.present.document import (
    Block,
    Cell,
    Document,
    Link,
    Paragraph,
    Section,
    Table,
    shown,
)
from forecast_ledger.present.numbers import count, skill
from forecast_ledger.present.sections import board
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.phrases import counted, in_words
from forecast_ledger.records.results.slices import Slice, SlicedLeaderboard


def document(found: SlicedLeaderboard) -> Document:
    whole = board.document(found)
    return replace(whole, blocks=[*whole.blocks, summary(found), *boards(found)])


def boards(found: SlicedLeaderboard, *, most: int | None = None) -> list[Section]:
    """Each slice's own board. It has no charts, since those of a page are of the whole view."""

    def section(part: Slice) -> Section:
        blocks = shown(board.document(part.board, most=most).blocks, charts=False)
        linked = [_within(part, block) for block in blocks]
        return Section(f"{found.by}: {part.value}", linked, folded=True)

    return list(map(section, found.slices))


def summary(found: SlicedLeaderboard) -> Section:
    """One row for each value: who leads there, and what may be claimed."""
    table = Table.of(map(_row, found.slices))
    return Section(f"By {found.by}", [table, Paragraph(_terms(found), "note")])


def columns(found: SlicedLeaderboard) -> Columns:
    """The rows of the whole board, whose `slice` is empty, and then those of each slice."""
    joined: Columns = {"slice": []}
    for value, each in [(None, found), *((part.value, part.board) for part in found.slices)]:
        own = leaderboard_columns(each)
        joined["slice"] += [value] * len(own["model"])
        for name, cells in own.items():
            joined.setdefault(name, []).extend(cells)
    return joined


def _within(part: Slice, block: Block) -> Block:
    """A block with its links pointed at the slice's pages, so that their figures agree."""

    def linked(cell: Cell) -> Cell:
        return replace(cell, link=cell.link and _link(part, cell.link))

    if isinstance(block, Section):
        return replace(block, blocks=[_within(part, inner) for inner in block.blocks])
    if isinstance(block, Table):
        return replace(block, columns={c: list(map(linked, v)) for c, v in block.columns.items()})
    return block


def _link(part: Slice, link: Link) -> Link:
    return Link(link.name, {**link.parameters, "tag": part.board.filters["tag"]})


def _row(part: Slice) -> dict[str, str | Cell]:
    own = part.board
    leaders = [row for row in own.models if row.rank == 1]
    return {
        "Value": Cell(part.value, link=_link(part, Link(""))),
        "Scored": count(own.origins["scored"]),
        "Leader": in_words([row.model for row in leaders], "and") if leaders else "",
        "Its skill": skill(leaders[0].skill[own.plan.primary_score]) if leaders else "",
        "Finding": claims.of_board(own).headline,
    }


def _terms(found: SlicedLeaderboard) -> str:
    said = [
        f"The plan registered slices by {found.by}."
        if found.by in found.plan.slices
        else f"The plan did not register slices by {found.by}, so they are exploratory."
    ]
    if found.family > 1:
        said.append(f"Their verdicts and intervals allow for there being {found.family:,}.")
    if found.untagged:
        said.append(f"No slice has the {counted(found.untagged, 'event')} without this tag.")
    return " ".join(said)
