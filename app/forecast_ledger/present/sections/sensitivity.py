"""Whether the lead depends on a choice."""

from forecast_ledger.present.document import Block, Document, Paragraph, Table
from forecast_ledger.present.numbers import count, number, stated
from forecast_ledger.present.words import names
from forecast_ledger.records.results.sensitivities import Sensitivity
from forecast_ledger.records.scores import SCORES

_FINDINGS = {
    True: "The lead is the same in every variation.",
    False: "The lead depends on a choice: it changes in some variations.",
    None: "Some of these boards have no leader.",
}


def document(found: Sensitivity) -> Document:
    as_it_stands = f"As it stands, by {SCORES[found.board.score].phrase}"
    table = Table.of(
        {
            "Board": each.get("description", as_it_stands),
            "Affected": count(each.get("affected")),
            "Scored": count(each["scored"]),
            "Leader": names(each["leaders"], each["leader_count"]) or "none",
            "Its score": number(each["best_score"]),
            "Lead changes": stated(each.get("leader_changes")),
            "First leader's rank": count(each.get("rank_of_leader")),
        }
        for each in (dict(lead) for lead in [found.board, *found.variations])
    )
    note = "Each row applies the plan again, with one change. None of them is a test."
    blocks: list[Block] = [Paragraph(_FINDINGS[found.robust]), table, Paragraph(note, "note")]
    return Document("Sensitivity", blocks, found)
