"""A report as one HTML file that needs nothing else, with the pages' board and charts."""

from typing import Any

from forecast_ledger.analysis.board.leaderboard import leaderboard
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.http.pages import drawings
from forecast_ledger.http.pages.links import embedded
from forecast_ledger.present.charts import charts
from forecast_ledger.present.html.board import board_values
from forecast_ledger.present.html.rendering import render
from forecast_ledger.present.sections.report import document
from forecast_ledger.records.results.comparisons import Comparison
from forecast_ledger.records.results.reports import Report


def report_page(scope: Scope, report: Report) -> str:
    verdicts = report.leaderboard.verdicts is not None
    board = board_values(leaderboard(scope, verdicts=verdicts))
    traded = drawings.traded(report.decisions)
    return render(
        "report",
        **board,
        visit=None,
        links=None,
        study=report.definition,
        sections=document(report).sections,
        skill_chart=board["drawn"] and embedded(drawings.skill(scope, verdicts=verdicts)),
        traded=[each.rule.id for each in traded],
        net_chart=traded and embedded(charts.net(traded)),
        pairs=[_pair(scope, pair) for pair in report.comparisons if pair.periods],
        diagrams=[
            (found.model, label, embedded(charts.reliability(curves)))
            for found in report.calibration
            for label, curves in drawings.curves_by_label(found).items()
        ],
    )


def _pair(scope: Scope, pair: Comparison) -> dict[str, Any]:
    """With several labels there would be a Murphy diagram for each, so there is none."""
    binary = scope.snapshot.study.binary
    return {
        "pair": pair,
        "total": embedded(charts.running_total(pair)),
        "mean": pair.anytime.curve and embedded(charts.running_mean(pair)),
        "murphy": binary and embedded(drawings.murphy(scope, (pair.a, pair.b), None)),
    }
