"""The checks of sensitivity as text."""

from forecast_ledger.present.numbers import names
from forecast_ledger.present.terminal import fixed, grid
from forecast_ledger.present.views.heading import heading, moment
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.results.sensitivities import Sensitivity

_FINDINGS = {
    True: "The lead is the same in every variation.",
    False: "The lead depends on a choice: it changes in some variations.",
    None: "Some of these boards have no leader.",
}


def sensitivity_text(found: Sensitivity) -> str:
    variations, leads = found.variations, [found.board, *found.variations]
    columns: Columns = {
        "board": ["As it stands", *(each.description for each in variations)],
        "affected": ["", *(each.affected for each in variations)],
        "scored": [lead.scored for lead in leads],
        "leader": [names(lead.leaders, lead.leader_count) or None for lead in leads],
        "score": [fixed(lead.best_score) for lead in leads],
        "changes": ["", *(each.leader_changes for each in variations)],
    }
    parts = [heading(found, "Sensitivity"), _FINDINGS[found.robust], grid(columns), moment(found)]
    return "\n\n".join(parts)
