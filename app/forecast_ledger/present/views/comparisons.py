"""A comparison of two models, and the table of all pairs, as text."""

from forecast_ledger.present.reasons import why
from forecast_ledger.present.terminal import cell, facts, fixed, grid, interval, printable
from forecast_ledger.present.views.heading import heading, moment
from forecast_ledger.present.views.verdicts import basis
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.phrases import counted, level
from forecast_ledger.records.results.comparisons import (
    Anytime,
    Comparison,
    DieboldMariano,
    PairTable,
)
from forecast_ledger.records.scores import SCORE_NAMES


def comparison_text(pair: Comparison) -> str:
    a, b, score, fixed_test = cell(pair.a), cell(pair.b), pair.score, pair.diebold_mariano
    shared = "the board's" if pair.scope == "board" else "all that the two share"
    means = [
        (f"Mean {SCORE_NAMES[score]} of {a}", fixed(pair.mean_a)),
        (f"Mean {SCORE_NAMES[score]} of {b}", fixed(pair.mean_b)),
        ("Difference", f"{fixed(pair.mean_difference, '+.4f')} (positive favours {b})"),
        ("Origins", f"{pair.origins:,} ({shared}), in {counted(pair.periods, 'period')}"),
    ]
    tests: dict[str, Anytime | DieboldMariano] = {
        f"Anytime ({pair.anytime.method})": pair.anytime,
        f"Diebold-Mariano ({fixed_test.method})": fixed_test,
    }
    if fixed_test.fallback:
        tests[f"Diebold-Mariano ({fixed_test.fallback.method})"] = fixed_test.fallback
    table: Columns = {
        "test": list(tests),
        "holds for": ["every look", *["one look"] * (len(tests) - 1)],
        f"{level(pair.plan.alpha)} interval": [interval(test.interval) for test in tests.values()],
        "p": [fixed(test.p_value, ".3g") for test in tests.values()],
        "confirmatory": [test.confirmatory for test in tests.values()],
        "finding": [
            _finding(
                test.better, test.reason, "anytime" if test is pair.anytime else "fixed_sample"
            )
            for test in tests.values()
        ],
    }
    title = heading(pair, "Comparison")
    return "\n\n".join([title, printable(pair.verdict), facts(means), grid(table), moment(pair)])


def pairs_text(table: PairTable) -> str:
    pairs = table.pairs
    columns: Columns = {
        "a": [row.a for row in pairs],
        "b": [row.b for row in pairs],
        "a less b": [fixed(row.mean_difference, "+.4f") for row in pairs],
        f"{level(table.plan.alpha)} interval": [interval(row.interval) for row in pairs],
        "adjusted p": [fixed(row.adjusted_p_value, ".3g") for row in pairs],
        "finding": [_finding(row.better, row.reason, table.kind) for row in pairs],
    }
    notes = [
        f"Each interval is for its pair alone. Findings allow for {counted(table.family, 'pair')}.",
        *([] if table.complete else ["The field is large, so only the leader's pairs are listed."]),
        basis(table.kind, table.confirmatory),
        moment(table),
    ]
    return "\n\n".join([heading(table, "Pairs"), grid(columns), "\n".join(notes)])


def _finding(better: str | None, reason: str | None, kind: str) -> str:
    if better is not None:
        return f"{better} is better"
    return f"none: {why(reason, kind)}" if reason else "no clear difference"
