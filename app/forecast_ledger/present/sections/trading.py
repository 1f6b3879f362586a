"""The section on decision rules."""

from collections.abc import Iterator, Mapping
from typing import Any

from forecast_ledger.present.document import Block, Paragraph, TableBlock
from forecast_ledger.present.numbers import count, interval, number, p_value, stated, words
from forecast_ledger.present.reasons import why
from forecast_ledger.records.phrases import counted, level
from forecast_ledger.records.results.reports import Report

_MONEY, _AMOUNT = "+,.6g", ",.6g"


def _counts(counts: Mapping[Any, int], *left_out: str) -> dict[str, str]:
    return {
        words(name).capitalize(): count(amount or None)
        for name, amount in counts.items()
        if name not in left_out
    }


def decisions(report: Report) -> Iterator[Block]:
    found = report.decisions
    if found is None:
        return
    yield Paragraph(
        "These are apart from the scores, because a better score is not a profit. A rule trades "
        "only at quotes that were recorded by the origin. Money is in the unit that one contract "
        "pays, and totals leave out pending trades."
    )
    yield TableBlock.of(
        {"Rule": each.rule.id}
        | {words(field).capitalize(): stated(value) for field, value in each.rule if field != "id"}
        for each in found.rules
    )
    yield Paragraph("What each rule did at the origins:")
    yield TableBlock.of(
        {"Rule": each.rule.id} | _counts(each.origins, "total") for each in found.rules
    )
    yield Paragraph("Its trades. One that is void or known early returns its stake, less its cost.")
    yield TableBlock.of(
        {
            "Rule": each.rule.id,
            "Trades": count(each.trades["total"]),
            **_counts(each.trades, "total", "settled"),
            "Refused for capital": count(each.refused_trades or None),
            "Turnover": number(each.turnover, _AMOUNT),
            "Hit rate": number(each.hit_rate, ".1%"),
        }
        for each in found.rules
    )
    yield TableBlock.of(
        {
            "Rule": each.rule.id,
            "Gross": number(each.gross, _MONEY),
            "Costs": number(each.costs, _AMOUNT),
            "Net": number(each.net, _MONEY),
            "At double costs": number(each.net_at_double_costs, _MONEY),
            "Drawdown": number(each.max_drawdown, _AMOUNT),
            "Peak capital": number(each.peak_capital, _AMOUNT),
            "Break-even cost": number(each.break_even_cost),
        }
        for each in found.rules
    )
    holds = "however often they are read" if found.kind == "anytime" else "for one look"
    yield Paragraph(
        f"The tests of net hold {holds}, and are {'' if found.confirmatory else 'not '}"
        f"confirmatory. Findings allow for {counted(found.family, 'test')} over all plans and "
        "lead times."
    )
    yield TableBlock.of(
        {
            "Rule": each.rule.id,
            "Against": "not trading" if test.against is None else f"'{test.against}'",
            "Periods": count(test.periods),
            "Net over them": number(test.estimate, _MONEY),
            f"{level(report.plan.alpha)} interval": interval(test.interval, _MONEY),
            "Adjusted p": p_value(test.adjusted_p_value),
            "Finding": test.finding or "none",
            "No test, because": why(test.reason, "profit"),
        }
        for each in found.rules
        for test in filter(None, [each.test, each.comparison])
    )
