"""Every pair of a board's leading models, as a grid."""

from forecast_ledger.present.document import Cell, Column, Link, Paragraph, Row, Section, Table
from forecast_ledger.present.numbers import difference
from forecast_ledger.records.phrases import counted
from forecast_ledger.records.results.comparisons import PairRow, PairTable
from forecast_ledger.records.results.leaderboards import Leaderboard

MODELS = 12


def section(table: PairTable, board: Leaderboard) -> Section:
    """Each cell says how the row's model does against the column's."""
    models = [row.model for row in board.models if row.rank][:MODELS]
    pairs = {frozenset((pair.a, pair.b)): pair for pair in table.pairs}
    columns = {model: Column(str(n), look="pair") for n, model in enumerate(models, 1)}

    def row(model: str) -> Row:
        name = Cell(f"{columns[model].name}. {model}", link=Link("model", {"model": model}))
        return {
            Column("Model", look="name"): name,
            **{c: _cell(pairs.get(frozenset((model, m))), model, m) for m, c in columns.items()},
        }

    which = f" These are the first {MODELS} models." if len(board.models) > MODELS else ""
    untested = "" if table.complete else " In a field this large, only the leader's are tested."
    note = (
        "How each row's model does against the one with the column's number, and by how much its "
        "mean loss is lower on the origins tested, which may be more than the board's. "
        f"Findings allow for {counted(table.family, 'pair')}.{untested}{which}"
    )
    grid = Table.of(map(row, models), "grid")
    return Section("All pairs", [Paragraph(note, "note"), grid] if models else [])


def _cell(pair: PairRow | None, model: str, other: str) -> Cell:
    if pair is None:
        return Cell()
    tone = {model: "better", other: "worse"}.get(pair.better or "", "unclear")
    lead = pair.mean_difference and pair.mean_difference * (1 if pair.b == model else -1)
    doubt = "withheld" if pair.withheld else "untested" if pair.reason else "unclear"
    return Cell(
        tone if pair.better else doubt,
        difference(lead),
        tone,
        Link("pair", {"a": other, "b": model}),
    )
