"""What a plan's decision rules earned."""

from collections.abc import Iterator
from functools import partial

from forecast_ledger.present import claims, qualifications, words
from forecast_ledger.present.charts import charts
from forecast_ledger.present.document import (
    Block,
    Cell,
    Chart,
    Charts,
    Column,
    Document,
    Link,
    Paragraph,
    Row,
    Section,
    Table,
)
from forecast_ledger.present.numbers import count, interval, money, number, p_value, share, stated
from forecast_ledger.records.phrases import counted, level
from forecast_ledger.records.results.decisions import Decisions, ProfitTest, RuleResult

_ABOUT = (
    "What each rule would have earned at the quotes recorded by each origin, after costs. A "
    "contract pays 1, a trade that is void or known early returns its stake less its cost, and "
    "totals leave out pending trades. A better score is not a profit."
)
_TONES = {"gain": "better", "loss": "worse", None: "unclear"}


def document(found: Decisions) -> Document:
    if not found.rules:
        return Document("Decision rules", [Paragraph("The plan has no decision rules.")], found)
    sure, drawn = f"{level(found.plan.alpha)} interval", traded(found)
    basis = claims.basis(found.kind, confirmatory=found.confirmatory, approximate=found.approximate)
    chart = Chart(
        Link("net"),
        "Each rule's net result against time. Each line ends at the net in the table.",
        "Net result over time",
        [each.rule.id for each in drawn],
        "A trade counts when it settles.",
        partial(charts.net, drawn),
    )
    details = [map(_accounts, found.rules), map(_counts, found.rules), _tests(found, sure)]
    blocks: list[Block] = [
        Paragraph(_ABOUT, "note"),
        Table.of((_summary(each, sure) for each in found.rules), "stacked"),
        Paragraph(
            f"Intervals and findings allow for {counted(found.family, 'test')}. {basis}", "note"
        ),
        Section("Accounts and tests", list(map(Table.of, details)), folded=True),
        Charts([chart] if drawn else []),
    ]
    return Document("Decision rules", blocks, found)


def traded(found: Decisions) -> list[RuleResult]:
    """The rules whose net result is drawn."""
    return [each for each in found.rules if each.curve][: charts.LINES]


def _summary(each: RuleResult, sure: str) -> Row:
    rule = each.rule
    terms = f"margin {stated(rule.margin)}, cost {stated(rule.cost)}"
    follows = f"{words.forecaster(rule.model)} at the quotes of {rule.market}, {terms}"
    return {
        "Rule": Cell(rule.id, follows),
        "Trades": count(each.trades["total"]),
        Column("Net", sure): Cell(money(each.net), interval(each.test.interval, money)),
        "vs not trading": _finding(each.test),
        Column("At double costs", look="optional"): money(each.net_at_double_costs),
        Column("Drawdown", look="optional"): money(each.max_drawdown, ""),
    }


def _accounts(each: RuleResult) -> Row:
    return {
        "Rule": each.rule.id,
        "Gross": money(each.gross),
        "Costs": money(each.costs, ""),
        "Turnover": money(each.turnover, ""),
        "Peak capital": money(each.peak_capital, ""),
        "Hit rate": share(each.hit_rate),
        "Break-even cost": number(each.break_even_cost),
    }


def _counts(each: RuleResult) -> Row:
    trades = words.tally({**each.trades, "refused for capital": each.refused_trades})
    return {"Rule": each.rule.id, "Origins": words.tally(each.origins), "Trades": trades}


def _tests(found: Decisions, sure: str) -> Iterator[Row]:
    for each in found.rules:
        for test in filter(None, [each.test, each.comparison]):
            yield {
                "Rule": each.rule.id,
                "Against": "not trading" if test.against is None else f"'{test.against}'",
                "Periods": count(test.periods),
                Column("Net over them", sure): Cell(
                    money(test.estimate), interval(test.interval, money)
                ),
                "Adjusted p": p_value(test.adjusted_p_value),
                "Finding": _finding(test),
            }


def _finding(test: ProfitTest) -> Cell:
    if test.withheld:
        return Cell("withheld", qualifications.could_reverse(test.withheld), tone="unclear")
    if test.reason:
        return Cell(note=words.why(test.reason, "profit"))
    return Cell(test.finding or "unclear", tone=_TONES[test.finding])
