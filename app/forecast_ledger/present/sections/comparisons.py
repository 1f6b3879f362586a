"""Two models, every pair of models, and when each of two wins."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from forecast_ledger.present import claims, words
from forecast_ledger.present.charts import charts
from forecast_ledger.present.document import (
    Block,
    Cell,
    Chart,
    Charts,
    Document,
    Facts,
    Link,
    Paragraph,
    Row,
    Section,
    Table,
)
from forecast_ledger.present.numbers import difference, interval, number, p_value, stated
from forecast_ledger.records.phrases import counted, level
from forecast_ledger.records.results.claims import Claim
from forecast_ledger.records.results.comparisons import Anytime, Comparison, PairTable
from forecast_ledger.records.results.conditionals import Conditional, Slope
from forecast_ledger.records.scores import SCORES


def comparison(
    pair: Comparison, query: Mapping[str, object] = {}, labels: Sequence[str | None] = ()
) -> Document:
    """`query` asks for it again, and `labels` are the outcomes that get a Murphy diagram."""
    holds = "valid at any time" if pair.pre_registered and not pair.final else "for one look"
    tested = pair.estimate if pair.interval else pair.mean_difference
    figures = [
        (words.forecaster(pair.b), Cell(number(pair.mean_b), "mean loss")),
        (words.forecaster(pair.a), Cell(number(pair.mean_a), "mean loss")),
        ("Difference", Cell(difference(tested), interval(pair.interval))),
        ("p-value", Cell(p_value(pair.p_value), holds)),
    ]
    blocks: list[Block] = [
        Facts.of(figures, "tiles"),
        Section("Each test", [Table.of(_tests(pair))], True),
    ]
    drawn = [_lead(pair, query), _murphy(pair, labels)] if pair.periods else []
    # Once a study is final, only one of the tests that can be asked for is the registered one.
    exploratory = pair.exploratory or (pair.final and not pair.diebold_mariano.confirmatory)
    about = pair.model_copy(update={"exploratory": exploratory})
    return Document("Comparison", [*blocks, *drawn], about, claims.of_pair(pair), pair.withheld)


def pairs(table: PairTable) -> Document:
    rows = (
        {
            "A": row.a,
            "B": row.b,
            "A less B": difference(row.mean_difference),
            f"{level(table.plan.rank_alpha)} interval": interval(row.interval),
            "p": p_value(row.p_value),
            "Adjusted p": p_value(row.adjusted_p_value),
            "Finding": claims.finding(row, row.reason, table.kind),
        }
        for row in table.pairs
    )
    notes = [
        f"They are compared by {SCORES[table.score].phrase}, and lower is better.",
        "Each pair is tested on the origins that the two share. Intervals and findings allow for "
        f"{counted(table.family, 'pair')}.",
        *([] if table.complete else ["The field is large, so only the leader's pairs are listed."]),
        claims.basis(table.kind, confirmatory=table.confirmatory),
    ]
    return Document("Pairs", [Table.of(rows), Paragraph(" ".join(notes), "note")], table)


def conditional(test: Conditional) -> Document:
    lacking = f", leaving out {test.dropped:,} that lack a covariate" if test.dropped else ""
    figures = [
        ("Score", SCORES[test.score].heading),
        ("Difference", f"loss of {test.a} less loss of {test.b} (positive favours {test.b})"),
        ("Origins", f"{test.origins:,} in {counted(test.periods, 'period')}{lacking}"),
        ("F" if test.method == "ewc" else "Chi-square", number(test.statistic, ".3f")),
        ("Degrees of freedom", stated(test.degrees_of_freedom)),
        ("p", p_value(test.p_value)),
    ]
    basis = claims.basis("fixed_sample", confirmatory=test.confirmatory)
    blocks: list[Block] = [Paragraph(test.verdict), Facts.of(figures), Table.of(_terms(test))]
    return Document("Conditional skill", [*blocks, Paragraph(basis, "note")], test)


def _terms(test: Conditional) -> Iterator[Row]:
    write = partial(number, spec="+.4g")
    for term in [test.intercept, *test.slopes] if test.intercept else []:
        slope = dict(term) if isinstance(term, Slope) else {}
        yield {
            "Term": slope.get("covariate", "(constant)"),
            "Coefficient": write(term.estimate),
            f"{level(test.plan.alpha)} interval": interval(term.interval, write),
            "Favoured when low": stated(slope.get("better_when_low")),
            "When high": stated(slope.get("better_when_high")),
            "Break-even": number(slope.get("break_even"), ".6g"),
        }


def _tests(pair: Comparison) -> Iterator[Row]:
    for test in (pair.anytime, pair.diebold_mariano, pair.diebold_mariano.fallback):
        if test:
            live = isinstance(test, Anytime)
            kind = "anytime" if live else "fixed_sample"
            gives_verdicts = test.method in (pair.anytime.method, "ewc")
            decides = test is claims.deciding_test(pair) and gives_verdicts
            yield {
                "Test": f"{'Anytime' if live else 'Diebold-Mariano'} ({test.method})",
                "Holds for": "every look" if live else "one look",
                f"{level(pair.plan.alpha)} interval": interval(test.interval),
                "p": p_value(test.p_value),
                "Confirmatory": stated(test.confirmatory),
                "Finding": claims.finding(pair if decides else Claim(), test.reason, kind)
                if decides or test.reason
                else "it does not decide",
            }


def _lead(pair: Comparison, query: Mapping[str, object]) -> Section:
    sequence = pair.anytime
    left = sequence.first_separated_after
    total = Chart(
        Link("running-total", query),
        "The sum of the differences in loss, against time.",
        "Cumulated difference",
        note="A steady slope is a steady edge. One jump means that a few events carry it.",
        draw=partial(charts.running_total, pair),
    )
    mean = Chart(
        Link("running-mean", query),
        "The mean difference so far and its confidence sequence, against time.",
        "Mean difference, with its anytime band",
        note=f"The {level(pair.plan.alpha)} band holds at every date at once, so it is wider than "
        "a test for one look. It uses every origin that the two share."
        + (f" It first left 0 after {counted(left, 'period')}." if left else ""),
        draw=partial(charts.running_mean, pair),
    )
    note = f"Above the line, {words.forecaster(pair.b)} is ahead."
    if not sequence.curve:
        note += f" There is no anytime band: {words.why(sequence.reason, 'anytime')}."
    drawn = [total, mean] if sequence.curve else [total]
    return Section("How the lead was built", [Charts(drawn, note)])


def _murphy(pair: Comparison, labels: Sequence[str | None]) -> Section:
    about = "Murphy diagram: the mean loss of each model at each threshold."
    drawn = [
        Chart(
            Link("murphy", {"a": pair.b, "b": pair.a, "label": label}),
            about,
            label,
            [pair.b, pair.a],
        )
        for label in labels
    ]
    note = (
        "A Murphy diagram shows the loss to someone who acts whenever the forecast passes a "
        "threshold. A curve that is lower everywhere is better for everyone."
    )
    return Section("Who is better, for whom?", [Charts(drawn, note)])
