"""Puts a history into a ledger in memory, under the ledger's own rules, with no server.

To make a record of each of a million rows would take far longer than to score them. So each
column's distinct values go before their field's own validator, and the real writes then see every
row that one refused, and rows of each shape that the rules across fields can tell apart.
"""

import time
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, partial
from itertools import pairwise
from typing import Any

import polars as pl
from pydantic import BaseModel
from pydantic_core import SchemaValidator, ValidationError, core_schema

from forecast_ledger.importers import stored_rows
from forecast_ledger.importers.as_sent import (
    BATCH,
    OUTCOMES,
    Record,
    event_records,
    forecast_records,
    resolution_records,
)
from forecast_ledger.importers.history import PRICED, History, blaming
from forecast_ledger.ledger.appending import append
from forecast_ledger.ledger.entries.events import EventWrite
from forecast_ledger.ledger.entries.forecasts import ForecastWrite
from forecast_ledger.ledger.entries.plans import StudyWrite
from forecast_ledger.ledger.entries.resolutions import ResolutionWrite
from forecast_ledger.ledger.entries.write import BatchWrite
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.ledger.state import Ledger
from forecast_ledger.records import limits
from forecast_ledger.records.fields import is_distribution
from forecast_ledger.records.sent.forecasts import Forecast
from forecast_ledger.records.sent.prices import PRICE_FIELDS
from forecast_ledger.records.sent.studies import StudyCreate
from forecast_ledger.records.times import from_micros, to_micros
from forecast_ledger.records.validation import validate_rows

SENDER = "file"

_OF_WHOLE_ROWS = (
    "event",
    "model",
    "probabilities",
    "quantiles",
    "samples",
    "outcome",
    *PRICE_FIELDS,
)
_SENDING = 1_000_000
"""Microseconds, which is time enough for every entry to have an instant of its own."""
_LATEST = to_micros(datetime(9999, 1, 1, tzinfo=UTC))


def now() -> int:
    return time.time_ns() // 1000


def _study_of(events: pl.DataFrame, registration: StudyCreate, at: int) -> Ledger:
    study = StudyWrite(registration)
    ledger = Ledger(study.study)
    for write in study, stored_rows.events(events):
        append(ledger, write, now=at, sent_by=SENDER)
    return ledger


def check(history: History, registration: StudyCreate, at: int) -> None:
    """Raises what a new study would answer to any of the rows."""
    events, forecasts = history.events, history.forecasts

    def offer(
        write: type[BatchWrite],
        rows: pl.DataFrame,
        records: Callable[[pl.DataFrame], list[Record]],
        *telling: pl.Expr,
        event_in: str | None = None,
    ) -> None:
        """`event_in` is the column that names an event which the study must already have."""
        choices = [*telling, *_refused_values(write.record, rows), pl.int_range(pl.len()) == 0]
        chosen = rows.filter(pl.any_horizontal(choices))
        named = chosen[event_in].cast(pl.String) if event_in else events["id"].clear()
        ledger = _study_of(events.filter(pl.col("id").is_in(named.implode())), registration, at)
        with blaming(chosen):
            write(ledger, validate_rows(write.record, records(chosen))).admit(ledger, at)

    if events.is_empty():
        return
    nested = [pl.col(name).is_null() for name in events.columns if "." in name]
    shapes = [pl.struct(nested).is_first_distinct()] if nested else []
    offer(EventWrite, events, event_records, *shapes, _some(_after("closes_at", "resolves_at")))

    numbers, telling = history.event_numbers, [pl.col("model").is_first_distinct(), PRICED]
    if forecasts["issued_at"].count():
        forecasts = forecasts.with_columns(events["closes_at"].gather(numbers))
        telling += [
            _some(_after("issued_at", "closes_at")),
            _some(pl.col("issued_at").is_not_null()),
        ]
    if forecasts["probabilities"].count():
        forecasts = forecasts.with_columns(events["outcomes"].gather(numbers))
        stated = pl.col("probabilities").list
        telling += [
            _some(~is_distribution(stated.sum(), stated.len())),
            _some(pl.col("labels") != pl.col("outcomes")),
        ]
    if len(forecasts):
        telling += _odd_quantities(forecasts)
        offer(ForecastWrite, forecasts, forecast_records, *telling, event_in="event")
    if len(resolved := history.resolved):
        known = pl.col("outcomes").list.contains(pl.col("outcome")) | pl.col("outcome").is_null()
        telling = {
            "yes_or_no": [],
            "label": [_some(~known)],
            "number": [_greatest(OUTCOMES["number"].abs())],
        }[registration.outcome_form]
        records = partial(resolution_records, kind=history.kind)
        offer(ResolutionWrite, resolved, records, *telling, event_in="id")


def snapshot_of(history: History, registration: StudyCreate, *, at: int | None = None) -> Snapshot:
    """The study at an instant, by default now.

    Where it is not known when outcomes fell due, each is due as its event closes, and all count.
    """
    closes_at = pl.col("closes_at").fill_null(0)
    events = history.events.with_columns(closes_at, pl.col("resolves_at").fill_null(closes_at))
    if at is None:
        last = 0 if history.has_horizon else int(events["resolves_at"].to_numpy().max()) + 1
        at = max(now(), last)
    priced = history.forecasts.filter(PRICED)  # Their rules are of whole records.
    plain = history.forecasts.filter(~PRICED) if len(priced) else history.forecasts
    history = replace(history, events=events, forecasts=plain)
    check(history, registration, sent_at := at - _SENDING)
    ledger = _study_of(events, registration, sent_at)
    for write in stored_rows.forecasts(history), stored_rows.resolutions(history):
        append(ledger, write, now=sent_at, sent_by=SENDER)
    for rows in priced.iter_slices(BATCH):
        with blaming(rows):
            write = ForecastWrite(ledger, validate_rows(Forecast, forecast_records(rows)))
            append(ledger, write, now=sent_at, sent_by=SENDER)
    return Snapshot(ledger, ledger.head.size - 1, at)


def _after(one: str, other: str) -> pl.Expr:
    return pl.col(one) > pl.col(other)


def _some(wanted: pl.Expr) -> pl.Expr:
    """As many of these rows as a refusal can name."""
    return wanted & (wanted.cum_sum() <= limits.FAULTS_SHOWN)


def _greatest(measure: pl.Expr) -> pl.Expr:
    """The rows that a rule which bounds this measure would be first to refuse."""
    beyond_the_rest = measure > measure.top_k(limits.FAULTS_SHOWN).min()
    return beyond_the_rest | (pl.int_range(pl.len()) == measure.arg_max())


def _odd_quantities(forecasts: pl.DataFrame) -> list[pl.Expr]:
    if forecasts["samples"].count():
        samples = pl.col("samples").list
        sizes = samples.len().cast(pl.Int64)
        return list(map(_greatest, (sizes, -sizes, samples.max(), -samples.min())))
    if not forecasts["quantiles"].count():
        return []
    levels = list(map(pl.col("quantiles").struct.field, forecasts["quantiles"].struct.fields))
    falls = [lower - higher for lower, higher in pairwise(levels)]
    given = pl.struct(level.is_null() for level in levels)
    measures = (pl.max_horizontal(falls or 0), levels[-1], -levels[0])
    return [_some(given.is_first_distinct()), *map(_greatest, measures)]


def _refused_values(record: type[BaseModel], rows: pl.DataFrame) -> list[pl.Expr]:
    """The rows with a value that its field refuses. A number's only rules are its bounds."""
    found = []
    for name in rows.columns:
        field, _, key = name.partition(".")
        if field not in record.model_fields or field in _OF_WHOLE_ROWS or not rows[name].count():
            continue
        column = rows[name]
        if column.dtype.is_numeric():
            values = pl.Series([column.min(), column.max()])
        else:
            values = column.drop_nulls()
            is_list = values.dtype == pl.List
            values = values.gather((values.list.join("\0") if is_list else values).arg_unique())
        sent: list[Any] = values.to_list()
        if field.endswith("_at"):
            sent = [from_micros(min(micros, _LATEST)) for micros in sent]
        elif field == "resolution_rule":
            sent = [{"source": "-", "criteria": "-", key: value} for value in sent]
        elif key:
            sent = [{key: value} for value in sent]
        try:
            _validator(record, field).validate_python(sent)
        except ValidationError as error:
            refused = values.gather(sorted({int(fault["loc"][0]) for fault in error.errors()}))
            found.append(_some(pl.col(column.name).is_in(refused.implode())))
    return found


@cache
def _validator(record: type[BaseModel], field: str) -> SchemaValidator:
    schema: Any = record.__pydantic_core_schema__
    while "fields" not in schema:
        schema = schema["schema"]
    values = core_schema.list_schema(schema["fields"][field]["schema"])
    return SchemaValidator(values, {"allow_inf_nan": False})
