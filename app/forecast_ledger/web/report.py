"""A report as one HTML file that needs nothing else, with the pages' board and charts."""

from typing import Any

from forecast_ledger.analysis.leaderboard import leaderboard
from forecast_ledger.analysis.scope import Scope
from forecast_ledger.files.reports.outline import document
from forecast_ledger.records.comparisons import Comparison
from forecast_ledger.records.reports import Report
from forecast_ledger.web import charts, drawings
from forecast_ledger.web.board import board_values
from forecast_ledger.web.links import embedded
from forecast_ledger.web.rendering import render


def report_page(scope: Scope, report: Report) -> str:
    verdicts = report.leaderboard.verdicts is not None
    board, decisions = board_values(leaderboard(scope, verdicts=verdicts)), drawings.decided(scope)
    traded = [each.rule.id for each in drawings.traded(decisions)]
    # With several labels, each model has several diagrams, so only the leader's are drawn.
    examined = report.calibration[: None if report.definition.binary else 1]
    return render(
        "report",
        **board,
        visit=None,
        links=None,
        study=report.definition,
        sections=document(report).sections,
        skill_chart=board["drawn"] and embedded(drawings.skill(scope, verdicts=verdicts)),
        decisions=decisions,
        traded=traded,
        net_chart=traded and embedded(drawings.net(scope)),
        pairs=[_pair(report, pair) for pair in report.comparisons if pair.periods],
        diagrams=[
            (found.model, label, embedded(charts.reliability(curves)))
            for found in examined
            for label, curves in drawings.curves_by_label(found).items()
        ],
    )


def _pair(report: Report, pair: Comparison) -> dict[str, Any]:
    curves = {found.model: found.curves for found in report.calibration if found.curves}
    both = [curves[model] for model in (pair.a, pair.b) if model in curves]
    return {
        "pair": pair,
        "total": embedded(charts.running_total(pair)),
        "mean": pair.anytime.curve and embedded(charts.running_mean(pair)),
        "murphy": len(both) == 2 and embedded(charts.murphy(both)),
    }
