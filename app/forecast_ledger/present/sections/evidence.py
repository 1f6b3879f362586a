"""The sections that say what the scores rest on."""

from collections.abc import Iterator

from forecast_ledger.present import words
from forecast_ledger.present.document import Block, Figure, Paragraph, Table
from forecast_ledger.present.numbers import count, number, share, stated
from forecast_ledger.present.sections import board
from forecast_ledger.present.words import EXCLUSIONS, names, spaced, uses
from forecast_ledger.records.phrases import counted
from forecast_ledger.records.results.reports import Report


def origins(report: Report) -> Iterator[Block]:
    yield board.origins(report.leaderboard)
    if early := stated(report.leaderboard.known_early):
        yield Paragraph(f"The first outcomes of those known early were {early}.")
    if gappy := [row for row in report.leaderboard.models if row.missing]:
        yield Paragraph("These ranked models have no forecast at some resolved origins:")
    yield Table.of(
        {"Model": row.model, "Missing": count(row.missing), "Coverage": share(row.coverage)}
        for row in gappy
    )
    if report.gaps:
        yield Paragraph("Origins that were not scored, or at which a forecast was filled in:")
    yield Table.of(
        {
            "Event": gap.event,
            "Origin": stated(gap.origin),
            "State": gap.state,
            "Excluded as": EXCLUSIONS.get(gap.excluded_by or "", ""),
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
    yield Table.of(
        {
            "Model": each.model,
            "Role": spaced(each.role),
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
            f"and add up to {number(found.total, ',.6g')}. They are worth "
            f"{number(found.effective_origins, ',.1f')} origins of equal weight, and "
            f"{found.zero:,} of them are 0. Each was fixed when its event was defined."
        )
    if found.meaning:
        yield Paragraph(f"The organiser says of the weights: {found.meaning}")
    else:
        text = "The organiser has not said what the weights mean."
        yield Paragraph(text, "" if found.equal else "caveat")


def clipping(report: Report) -> Iterator[Block]:
    found = report.clipping
    if held := words.held(report.plan):
        yield Paragraph(
            f"{held} That applied to {counted(found.forecasts, 'scored forecast')} of "
            f"{counted(found.models, 'ranked model')}, and to {found.benchmark:,} of the "
            "benchmark's. No stored value is changed."
        )
    elif found.clip is None:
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
    yield Table.of(
        {
            "Model": row.model,
            "Clipped": count(row.clipped) if found.clip or held else Figure(),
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
