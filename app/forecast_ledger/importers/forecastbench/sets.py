"""Reads the rows of one ForecastBench file: a question set, a forecast set or a resolution set."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import Any

import polars as pl
from pydantic import AliasChoices, BaseModel, Field

from forecast_ledger.importers.documents import as_document
from forecast_ledger.importers.history import places
from forecast_ledger.importers.layout import Layout
from forecast_ledger.records import limits
from forecast_ledger.records.asked.file_options import Reading
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.records.times import to_micros
from forecast_ledger.tables import cells, dates
from forecast_ledger.tables.formats.typed import table_of
from forecast_ledger.tables.table import FileTable

PARTS = ("questions", "forecasts", "resolutions")

_MARKETS = ["infer", "manifold", "metaculus", "polymarket"]
_SETS = ["acled", "dbnomics", "fred", "wikipedia", "yfinance"]
LAST_SECOND = 86_399 * 10**6
_CONTEXT = {"market_info_resolution_criteria": "On the market", "background": "Background"}
_READ = {
    "questions": (
        *("question", "resolution_criteria", "url", *_CONTEXT),
        *("market_info_close_datetime", "freeze_datetime_value"),
    ),
    "forecasts": ("forecast", "user_id"),
    "resolutions": ("resolved_to", "resolved"),
}


class _File(BaseModel):
    forecast_due_date: date | None = None
    question_set: str = Field("", validation_alias=AliasChoices("question_set", "question-set"))
    organization: str | None = None
    model: str | None = None
    questions: list[dict[str, Any]] | None = None
    forecasts: list[dict[str, Any]] | None = None
    resolutions: list[dict[str, Any]] | None = None


@dataclass
class Found:
    """The rows of each part, and a count of those left out by NOUN|REASON."""

    parts: dict[str, list[pl.DataFrame]] = field(default_factory=lambda: {p: [] for p in PARTS})
    skipped: Counter[str] = field(default_factory=Counter)


def read_file(path: Path, parsed: object, layout: Layout, reading: Reading, found: Found) -> None:
    file = as_document(path, parsed, _File)
    try:
        due = file.forecast_due_date or date.fromisoformat(file.question_set[:10])
    except ValueError:
        message = f"{path.name} does not say which round it is for. Add its forecast_due_date."
        raise Invalid.about(None, Code.MISSING, message) from None
    for part in PARTS:
        rows = getattr(file, part) or []
        single = [(n, row) for n, row in enumerate(rows, 1) if not isinstance(row.get("id"), list)]
        found.skipped[f"{part[:-1]}|on a combination of questions"] += len(rows) - len(single)
        if not single:
            continue
        lines, flat = zip(
            *(pair for n, row in single for pair in _flatten(n, row, part)), strict=True
        )
        table = table_of(dict(enumerate(flat)), reading, unit=part[:-1])
        table = replace(table, name=path.name, lines=pl.Series(lines).gather(table.lines))
        keyed = _keyed(table, due)
        if part == "questions":
            frame = _questions(table, keyed, due, layout)
        elif part == "forecasts":
            frame = _forecasts(table, keyed.drop("day"), file, layout)
            found.skipped["forecast|with no probability"] += len(table) - len(frame)
        else:
            frame = _resolutions(table, keyed)
        found.parts[part].append(frame)


def _flatten(line: int, row: dict[str, Any], part: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """A row with just the fields that are read. A question gives one for each of its dates."""
    fields = {name: row.get(name) for name in ("id", "source", *_READ[part])}
    days = row.get("resolution_dates")
    for day in days if isinstance(days, list) and days else [row.get("resolution_date")]:
        yield line, {**fields, "resolution_date": day}


def _keyed(table: FileTable, due: date) -> pl.DataFrame:
    """Each row's event: a market question, or a data question on one of its dates."""
    source = table["source"].str.to_lowercase()
    advice = f". Write one of {', '.join(_MARKETS + _SETS)}."
    table.refuse(
        ~source.is_in(_MARKETS + _SETS).fill_null(False), "source", Code.UNKNOWN_CHOICE, advice
    )
    is_market, day = (
        source.is_in(_MARKETS),
        dates.instants(table, "resolution_date", timezone="UTC"),
    )
    advice = ", but a question about a data set needs one."
    table.refuse(day.is_null() & ~is_market, "resolution_date", Code.MISSING, advice)
    question = cells.required(table, "id", table["id"], "an id")
    suffix = cells.blank(dates.spell_days(day, "UTC"), is_market)
    parts = [pl.lit(str(due)), source, question, suffix]
    return places(table).with_columns(
        source.alias("tags.source"),
        pl.when(is_market).then(pl.lit("market")).otherwise(pl.lit("dataset")).alias("tags.type"),
        pl.lit(str(due)).alias("tags.round"),
        event=pl.concat_str(parts, separator="/", ignore_nulls=True),
        day=day,
    )


def _questions(table: FileTable, keyed: pl.DataFrame, due: date, layout: Layout) -> pl.DataFrame:
    closes_at = to_micros(datetime.combine(due, time(23, 59, 59), UTC))
    is_market = keyed["tags.type"] == "market"
    market_closes = dates.instants(table, "market_info_close_datetime", timezone="UTC")
    if layout.horizon is not None:
        market_closes = market_closes.fill_null(closes_at + to_micros(layout.horizon))
    days = dates.spell_days(keyed["day"], "UTC").fill_null("the resolution date")
    prices = pl.repeat(None, len(table), dtype=pl.Float64, eager=True)
    if layout.market:
        stated = cells.probabilities(table.only(is_market), "freeze_datetime_value")
        prices = prices.scatter(is_market.arg_true(), stated)

    def filled(column: str) -> pl.Series:
        texts = cells.required(table, column, table[column], f"a {column}")
        texts = texts.str.replace_all("{forecast_due_date}", str(due), literal=True)
        pairs = zip(texts, days, strict=True)
        return pl.Series([text.replace("{resolution_date}", day) for text, day in pairs])

    context = (f"{title}: " + cells.stated(table, name) for name, title in _CONTEXT.items())
    paragraphs = [filled("resolution_criteria"), *context]
    criteria = pl.concat_str(paragraphs, separator="\n\n", ignore_nulls=True)
    criteria = criteria.str.head(limits.TEXT_LENGTH)
    due_at = market_closes.zip_with(is_market, keyed["day"] + LAST_SECOND)
    return (
        keyed.drop("day")
        .rename({"event": "id"})
        .with_columns(
            cells.stated(table, "url").fill_null(table["source"]).alias("resolution_rule.source"),
            criteria.alias("resolution_rule.criteria"),
            question=filled("question"),
            closes_at=pl.lit(closes_at),
            resolves_at=due_at.clip(lower_bound=closes_at),
            probability=prices,
        )
    )


def _forecasts(table: FileTable, keyed: pl.DataFrame, file: _File, layout: Layout) -> pl.DataFrame:
    """A file of many people's forecasts has a model for each person."""
    name = "/".join(filter(None, [file.organization, file.model])) or layout.model_id
    models = table["user_id"].fill_null(name) if name else table["user_id"]
    advice = ", and the file names no model. Name one with --model-id."
    table.refuse(models.is_null(), "user_id", Code.MISSING, advice)
    values = cells.probabilities(table, "forecast")
    return keyed.with_columns(model=models, probability=values).filter(values.is_not_null())


def _resolutions(table: FileTable, keyed: pl.DataFrame) -> pl.DataFrame:
    """Until a question is resolved, `resolved_to` is a market's price and not an outcome."""
    resolved = cells.required(table, "resolved", cells.truths(table, "resolved"), "true or false")
    outcomes, _ = cells.loose_truths(table, "resolved_to")
    advice = ", which is not a number."
    table.refuse(
        resolved & cells.loose_numbers(table, "resolved_to")[1] & outcomes.is_null(),
        "resolved_to",
        Code.INVALID_OUTCOME,
        advice,
    )
    keyed = keyed.rename({"event": "id"})
    return keyed.with_columns(resolved=resolved, outcome=outcomes.cast(pl.String))
