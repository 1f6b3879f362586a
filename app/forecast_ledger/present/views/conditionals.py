"""The Giacomini-White test as text."""

from forecast_ledger.present.terminal import cell, facts, fixed, grid, interval, printable
from forecast_ledger.present.views.heading import heading, moment
from forecast_ledger.present.views.verdicts import basis
from forecast_ledger.records.phrases import counted, level
from forecast_ledger.records.results.conditionals import Conditional


def conditional_text(test: Conditional) -> str:
    lacking = f", leaving out {test.dropped:,} that lack a covariate" if test.dropped else ""
    figures = [
        ("Difference", f"loss of {test.a} less loss of {test.b} (positive favours {test.b})"),
        ("Origins", f"{test.origins:,} in {counted(test.periods, 'period')}{lacking}"),
        ("F" if test.method == "ewc" else "Chi-square", test.statistic),
        ("Degrees of freedom", test.degrees_of_freedom),
        ("p", None if test.p_value is None else fixed(test.p_value, ".3g")),
    ]
    notes = f"{basis('fixed_sample', test.confirmatory)}\n{moment(test)}"
    parts = [heading(test, "Conditional skill"), printable(test.verdict), facts(figures)]
    return "\n\n".join(filter(None, [*parts, _coefficients(test), notes]))


def _coefficients(test: Conditional) -> str:
    if test.intercept is None:
        return ""
    slopes, terms = test.slopes, [test.intercept, *test.slopes]
    return grid(
        {
            "term": ["(constant)", *(slope.covariate for slope in slopes)],
            "coefficient": [fixed(term.estimate, "+.4g") for term in terms],
            f"{level(test.plan.alpha)} interval": [interval(t.interval, "+.4g") for t in terms],
            "favoured when low": ["", *(slope.better_when_low for slope in slopes)],
            "when high": ["", *(slope.better_when_high for slope in slopes)],
            "break-even": ["", *(cell(slope.break_even) for slope in slopes)],
        }
    )
