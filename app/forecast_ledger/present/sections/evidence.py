"""The sections that say what the scores rest on."""

from collections.abc import Iterator

from forecast_ledger.present.document import Block, Figure, Paragraph, TableBlock
from forecast_ledger.present.numbers import count, names, number, stated, uses, words
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.phrases import counted
from forecast_ledger.records.results.reports import Report

_STATES = {
    "scored": "Resolved, with the forecasts that the plan's matching needs",
    "unmatched": "Resolved, but a forecast that the matching needs is missing",
    "pending": "Closed, with no outcome yet or not yet due",
    "disputed": "Its outcome is in dispute",
    "open": "Not yet closed, so its forecasts are not used",
    "void": "Voided",
    "excluded": "The plan or the view does not count it",
    "total": "One for each event",
}


def origins(report: Report) -> Iterator[Block]:
    board = report.leaderboard
    counts: dict[str, int] = {str(state): amount for state, amount in board.origins.items()}
    yield TableBlock.of(
        {"State": state, "Origins": count(counts[state]), "Meaning": meaning}
        for state, meaning in _STATES.items()
    )
    if excluded := [f"{n:,} {words(reason)}" for reason, n in board.excluded_by.items() if n]:
        early = stated(board.known_early)
        outcomes = f" The first outcomes of those known early were {early}." if early else ""
        yield Paragraph(f"Excluded: {', '.join(excluded)}.{outcomes}")

    absent = [
        (BENCHMARK, "benchmark", board.benchmark.missing, None, None),
        *((row.model, "ranked", row.missing, row.coverage, row.filled) for row in board.models),
        *(
            (row.model, f"unranked: {words(row.reason)}", row.missing, row.coverage, None)
            for row in board.unranked
        ),
    ]
    absent = [row for row in absent if row[2] or row[1].startswith("unranked")]
    if absent:
        yield Paragraph("These have no forecast at some resolved origins, or are not ranked:")
    elif counts["scored"]:
        yield Paragraph("No model that is listed lacks a forecast at a resolved origin.")
    yield TableBlock.of(
        {
            "Model": model,
            "Standing": standing,
            "Missing": count(missing),
            "Coverage": number(coverage, ".1%"),
            "Took the benchmark's": count(filled or None),
        }
        for model, standing, missing, coverage, filled in absent
    )
    if report.gaps:
        yield Paragraph("Origins that were not scored, or at which a forecast was filled in:")
    yield TableBlock.of(
        {
            "Event": gap.event,
            "Origin": stated(gap.origin),
            "State": gap.state,
            "Excluded as": words(gap.excluded_by),
            "Missing": names(gap.missing),
        }
        for gap in report.gaps
    )


def provenance(report: Report) -> Iterator[Block]:
    used = [each for each in report.provenance if each.forecasts]
    if used:
        yield Paragraph(
            "These are each model's own forecasts at the scored origins. Keys are named by their "
            "ids. An age runs from a forecast to its origin."
        )
    yield TableBlock.of(
        {
            "Model": each.model,
            "Role": words(each.role),
            "Forecasts": count(each.forecasts),
            "Model versions": uses(each.model_versions),
            "Data versions": uses(each.data_versions),
            "Keys": uses(each.keys),
            **{f"{name.title()} age": stated(age) for name, age in each.age or ()},
        }
        for each in used
    )


def weights(report: Report) -> Iterator[Block]:
    found = report.weights
    if found.least is None:
        yield Paragraph("No origin is scored.")
    elif found.equal:
        yield Paragraph(f"Every scored origin has the weight {stated(found.least)}.")
    else:
        yield Paragraph(
            f"The scored origins' weights run from {stated(found.least)} to {stated(found.most)} "
            f"and add up to {found.total:,.6g}. They are worth {found.effective_origins:,.1f} "
            f"origins of equal weight, and {found.zero:,} of them are 0. Each was fixed when its "
            "event was defined."
        )
    if found.meaning:
        yield Paragraph(f"The organiser says of the weights: {found.meaning}")
    else:
        text = "The organiser has not said what the weights mean."
        yield Paragraph(text, warning=not found.equal)


def clipping(report: Report) -> Iterator[Block]:
    found = report.clipping
    if found.clip is None:
        yield Paragraph("Nothing is clipped.")
    else:
        yield Paragraph(
            f"For log loss, the outcome's probability is held at least {stated(found.clip)} from 0 "
            f"and 1. That changed the loss of {counted(found.forecasts, 'scored forecast')} of "
            f"{counted(found.models, 'ranked model')}, and of {found.benchmark:,} of the "
            "benchmark's. No other score and no stored value is clipped."
        )
    if found.infinite_models:
        yield Paragraph(
            f"Log loss is infinite for {counted(found.infinite_models, 'ranked model')}."
        )
    yield TableBlock.of(
        {
            "Model": row.model,
            "Clipped": count(row.clipped) if found.clip else Figure(),
            "First events with infinite log loss": names(row.infinite_at),
        }
        for row in report.leaderboard.models
        if row.clipped or row.infinite_at
    )


def overlap(report: Report) -> Iterator[Block]:
    found = report.overlap
    if found is None:
        yield Paragraph("It is not known when the outcomes fell due, so neither is their overlap.")
    elif found.periods:
        cause = f"the window of the event '{found.set_by}'" if found.set_by else "the plan"
        yield Paragraph(
            f"The scored origins fall in {counted(found.periods, 'period')}, with at most "
            f"{found.most_origins:,} in one. "
            + (
                f"Up to {found.overlap:,} periods are open at once, which is set by {cause}."
                if found.overlap > 1
                else "Each period's outcomes are due by the time that the next begins."
            )
        )
        yield Paragraph(" ".join(found.corrections))
