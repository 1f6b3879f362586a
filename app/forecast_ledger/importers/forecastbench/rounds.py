"""Reads ForecastBench's question sets, forecast sets and resolution sets."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from forecast_ledger.importers import gathering
from forecast_ledger.importers.forecastbench.sets import LAST_SECOND, PARTS, Found, read_file
from forecast_ledger.importers.history import History, refuse_rows
from forecast_ledger.importers.layout import Layout
from forecast_ledger.records.asked.file_options import Reading
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.phrases import counted
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.tables.table import folded

MARKET = "market"


def is_forecastbench(parsed: object) -> bool:
    return isinstance(parsed, dict) and any(isinstance(parsed.get(part), list) for part in PARTS)


def read_history(documents: dict[Path, Any], layout: Layout, reading: Reading) -> History:
    found, notes = Found(), list[str]()
    for path, parsed in documents.items():
        read_file(path, parsed, layout, reading, found)
    questions, forecasts, resolutions = (
        pl.concat(parts) if (parts := found.parts[part]) else None for part in PARTS
    )
    if forecasts is not None:
        forecasts = gathering.without_repeats(forecasts, ["event", "model"], "Remove one.", notes)
    events = _events(questions, forecasts, resolutions, found.skipped)
    tags = events.select(source="tags.source", type="tags.type", round="tags.round")
    events = events.filter(gathering.events_meeting(tags, layout.where, notes))
    if resolutions is not None:
        events = _add_outcomes(events, resolutions, found.skipped)

    stated = [] if forecasts is None else [forecasts]
    if layout.market and questions is not None:
        prices = events.filter(pl.col("probability").is_not_null())
        stated.append(
            prices.select("unit", "line", "file", "probability", event="id", model=pl.lit(MARKET))
        )
    forecasts = pl.DataFrame(schema={"event": pl.String, "model": pl.String})
    forecasts = pl.concat([forecasts, *stated], how="diagonal")
    forecasts = forecasts.filter(pl.col("event").is_in(events["id"].implode()))
    if layout.models:
        models = forecasts["model"].unique(maintain_order=True)
        chosen = gathering.choose(layout.wanted_models, models, "--models", "model")
        found.skipped["forecast|by other models"] += int((~forecasts["model"].is_in(chosen)).sum())
        forecasts = forecasts.filter(pl.col("model").is_in(chosen))
    if len(stated) > 1:
        advice = f"--market adds the model '{MARKET}', so give the other another id."
        forecasts = gathering.without_repeats(forecasts, ["event", "model"], advice, notes)
    for reason, count in (+found.skipped).items():
        noun, _, why = reason.partition("|")
        notes.append(f"Left out {counted(count, noun)} {why}.")
    events = events.drop("probability", strict=False)
    history = History.of("binary", events, forecasts.drop(pl.selectors.starts_with("tags.")), notes)
    return history if resolutions is None else replace(history, at=_made_at(resolutions))


def _made_at(resolutions: pl.DataFrame) -> int | None:
    """The end of the last day for which an outcome was recorded.

    By a later clock more markets would be due, but the files would hold the outcomes of only those
    that resolved early, and most of those resolve to yes.
    """
    days = resolutions.filter("resolved")["day"].drop_nulls()
    return int(days.to_numpy().max()) + LAST_SECOND if len(days) else None


def _events(
    questions: pl.DataFrame | None,
    forecasts: pl.DataFrame | None,
    resolutions: pl.DataFrame | None,
    skipped: Counter[str],
) -> pl.DataFrame:
    """The questions that were forecast. Without a question set, events have only their ids."""
    if questions is None:
        known = forecasts if forecasts is not None else resolutions
        if known is None:
            raise Invalid.about(None, Code.EMPTY_FILE, "The files hold no single question.")
        known = known.rename({"event": "id"}, strict=False).unique(
            "id", keep="first", maintain_order=True
        )
        return known.select("id", "unit", "line", "file", pl.selectors.starts_with("tags."))
    questions = questions.unique("id", keep="first", maintain_order=True)
    if forecasts is None:
        return questions
    unknown = forecasts.filter(~pl.col("event").is_in(questions["id"].implode()))
    message = "No question set has the event {event}. Add the question set that it is in."
    refuse_rows(unknown, Code.UNKNOWN_EVENT, message)
    asked = questions.filter(pl.col("id").is_in(forecasts["event"].implode()))
    skipped["event|that no one forecast"] += len(questions) - len(asked)
    return asked


def _add_outcomes(
    events: pl.DataFrame, resolutions: pl.DataFrame, skipped: Counter[str]
) -> pl.DataFrame:
    """A market question has an entry for several dates, of which the latest stands."""
    ours = resolutions.filter(pl.col("id").is_in(events["id"].implode()))
    strangers = resolutions.join(ours, on="id", how="anti")
    waiting = {folded(event).replace(".", "") for event in set(events["id"]) - set(ours["id"])}
    near = [folded(event).replace(".", "") in waiting for event in strangers["id"]]
    message = "The id {id} is nearly, but not exactly, a question's. Spell it as the question does."
    refuse_rows(strangers.filter(pl.Series(near, dtype=pl.Boolean)), Code.UNKNOWN_EVENT, message)
    skipped["resolution|of other questions"] += len(resolutions) - len(ours)
    latest = ours.filter(pl.col("day").eq_missing(pl.col("day").max().over("id")))
    decided = latest.filter("resolved").unique(["id", "outcome"], keep="first", maintain_order=True)
    message = "The event {id} is resolved in two ways. Give just the latest resolution set."
    refuse_rows(decided.filter(pl.col("id").is_duplicated()), Code.INVALID_OUTCOME, message)
    skipped["resolution|replaced by a later one"] += len(ours) - len(latest)
    skipped["resolution|with resolved: false"] += len(latest.filter(~pl.col("resolved")))
    skipped["resolution|to neither 0 nor 1"] += decided["outcome"].null_count()
    outcomes = decided.select("id", "outcome", source="file")
    return events.join(outcomes, on="id", how="left", maintain_order="left")
