"""A plan's decision rules as text."""

from forecast_ledger.present.reasons import why
from forecast_ledger.present.terminal import cell, fixed, grid, interval, words
from forecast_ledger.present.views.heading import heading, moment
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.phrases import counted, level
from forecast_ledger.records.results.decisions import Decisions, ProfitTest, RuleResult

_MONEY, _CHANGE = ",.2f", "+,.2f"


def decisions_text(found: Decisions) -> str:
    title, _, *filters = heading(found, "Decision rules").split("\n")
    plan = f"Plan {found.plan.number} of {found.plans_tried}, lead time {cell(found.lead_time)}."
    top = "\n".join([title, f"{plan} A contract pays 1.", *filters])
    if not found.rules:
        return f"{top}\n\nThe plan has no decision rules.\n{moment(found)}"
    rules = found.rules
    totals: Columns = {
        "rule": [result.rule.id for result in rules],
        "model": [result.rule.model for result in rules],
        "trades": [result.trades["total"] for result in rules],
        "gross": [fixed(result.gross, _CHANGE) for result in rules],
        "costs": [fixed(result.costs, _MONEY) for result in rules],
        "net": [fixed(result.net, _CHANGE) for result in rules],
        "drawdown": [fixed(result.max_drawdown, _MONEY) for result in rules],
        "peak capital": [fixed(result.peak_capital, _MONEY) for result in rules],
        "break-even cost": [fixed(result.break_even_cost) for result in rules],
    }
    notes = [*map(_accounts, rules), _method(found), moment(found)]
    return "\n\n".join([top, grid(totals), _tests(found), "\n".join(notes)])


def _tests(found: Decisions) -> str:
    tests = [(one.rule.id, t) for one in found.rules for t in (one.test, one.comparison) if t]
    return grid(
        {
            "rule": [rule for rule, _ in tests],
            "against": [test.against or "not trading" for _, test in tests],
            "periods": [test.periods for _, test in tests],
            "net": [fixed(test.estimate, _CHANGE) for _, test in tests],
            f"{level(found.plan.alpha)} interval": [
                interval(t.interval, _CHANGE) for _, t in tests
            ],
            "adjusted p": [fixed(test.adjusted_p_value, ".3g") for _, test in tests],
            "finding": [_finding(test) for _, test in tests],
        }
    )


def _finding(test: ProfitTest) -> str:
    if test.reason:
        return why(test.reason, "profit")
    return test.finding or "not shown either way"


def _accounts(result: RuleResult) -> str:
    origins, trades = (
        ", ".join(f"{n:,} {words(name)}" for name, n in counts.items() if n and name != "total")
        for counts in (result.origins, result.trades)
    )
    return f"{cell(result.rule.id)}: origins {origins or 'none'}; trades {trades or 'none'}."


def _method(found: Decisions) -> str:
    holds = "hold however often they are read" if found.kind == "anytime" else "are for one look"
    approximate = ", approximately" if found.approximate and found.kind == "anytime" else ""
    status = "" if found.confirmatory else " They are not confirmatory."
    allowed = f"Findings allow for {counted(found.family, 'test')}."
    return f"The intervals {holds}{approximate}. {allowed}{status}"
