"""A report as one HTML file that needs nothing else, with the pages' board and charts."""

from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.http.pages import drawings
from forecast_ledger.http.pages.links import embedded
from forecast_ledger.present.commands import listing_withheld
from forecast_ledger.present.document import Chart
from forecast_ledger.present.html.rendering import render
from forecast_ledger.present.sections.report import document
from forecast_ledger.records.results.reports import Report


def report_page(scope: Scope, report: Report) -> str:
    def source(chart: Chart) -> str:
        if chart.draw:
            return embedded(chart.draw())
        if chart.link.name == "murphy":
            return embedded(drawings.murphy(scope, (chart.legend[0], chart.legend[1]), None))
        return embedded(drawings.skill(scope, verdicts=report.leaderboard.verdicts is not None))

    names = [row.model for row in report.leaderboard.models]
    whole = document(report)
    return render(
        "report",
        document=whole,
        command=listing_withheld(whole),
        names=names,
        source=source,
        visit=None,
        links=None,
    )
