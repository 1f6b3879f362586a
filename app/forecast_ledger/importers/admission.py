"""Puts a history before the ledger's own rules, in memory, so that no server need be asked."""

import time
from dataclasses import replace

import polars as pl

from forecast_ledger.importers.history import (
    BATCH,
    PLACE,
    History,
    blaming,
    event_records,
    forecast_records,
    resolution_records,
)
from forecast_ledger.ledger.appending import append
from forecast_ledger.ledger.entries.events import EventWrite
from forecast_ledger.ledger.entries.forecasts import ForecastWrite
from forecast_ledger.ledger.entries.plans import StudyWrite
from forecast_ledger.ledger.entries.resolutions import ResolutionWrite
from forecast_ledger.ledger.entries.write import Write
from forecast_ledger.ledger.state import Ledger
from forecast_ledger.ledger.tables import ADMISSION_TABLES
from forecast_ledger.records import limits
from forecast_ledger.records.fields import NAME_PATTERN
from forecast_ledger.records.refusals import Refusal
from forecast_ledger.records.sent.events import Event
from forecast_ledger.records.sent.forecasts import Forecast
from forecast_ledger.records.sent.resolutions import Resolution
from forecast_ledger.records.sent.studies import StudyCreate
from forecast_ledger.records.validation import validate_rows

SENDER = "file"


def now() -> int:
    return time.time_ns() // 1000


def new_ledger(registration: StudyCreate, at: int) -> Ledger:
    write = StudyWrite(registration)
    ledger = Ledger(write.study)
    append(ledger, write, now=at, sent_by=SENDER)
    return ledger


def check(history: History, registration: StudyCreate) -> None:
    """Raises what a new study would answer to these rows, naming their places in the files."""
    ledger = new_ledger(registration, now())

    def admit(write: Write) -> None:
        append(ledger, write, now=now(), sent_by=SENDER, keep=ADMISSION_TABLES)

    for rows in history.events.iter_slices(BATCH):
        with blaming(rows):
            admit(EventWrite(ledger, validate_rows(Event, event_records(rows))))
    for rows in history.forecasts.iter_slices(BATCH):
        with blaming(rows):
            admit(ForecastWrite(ledger, validate_rows(Forecast, forecast_records(rows))))
    for rows in history.resolved.iter_slices(BATCH):
        with blaming(rows):
            records = resolution_records(rows, history.kind)
            admit(ResolutionWrite(ledger, validate_rows(Resolution, records)))


def check_quickly(history: History, registration: StudyCreate, *, all_events: bool = False) -> None:
    """As `check`, but it goes through every row only if one of the most extreme is refused."""
    few = _extremes(history)
    try:
        check(replace(history, forecasts=few.forecasts) if all_events else few, registration)
    except Refusal:
        check(history, registration)
        raise


def _extremes(history: History) -> History:
    """The few rows among which one is refused if any of the history is.

    Every rule that a reader has not already met is a bound, a pattern of text, a set of labels or
    a ban on repeats. So these are the rows at each end of each quantity, those that break a pattern
    or a set, and a pair of repeats. What the rules are, and what is said of a row, is `check`'s.
    """
    events, forecasts = history.events, history.forecasts
    of_event = {"closes_at": "closes_at"} if forecasts["issued_at"].count() else {}
    of_event |= {} if history.kind == "binary" else {"outcomes": "outcomes"}
    joined = forecasts
    if of_event:
        about = events.select(event="id", **of_event)
        joined = forecasts.join(about, on="event", how="left", maintain_order="left")

    of_forecasts = [*_ends(forecasts.drop("event", "model")), pl.col("model").arg_unique()]
    of_events = [*_ends(events), *_least_and_most(pl.col("resolves_at") - pl.col("closes_at"))]
    identity = [pl.col("event"), pl.col("model")]
    if "closes_at" in of_event:
        identity.append(pl.col("issued_at").fill_null(pl.col("closes_at")))
        of_forecasts += _least_and_most(pl.col("closes_at") - pl.col("issued_at"))
    if "outcomes" in of_event:
        of_forecasts += _least_and_most(pl.col("probabilities").list.sum())
        of_forecasts.append(_firsts(pl.col("labels").list.sort() != pl.col("outcomes").list.sort()))
        of_events.append(pl.col("outcomes").list.join("\0").arg_unique())
        of_events.append(
            _firsts(
                ~pl.col("outcomes").list.contains(pl.col("outcome"))
                & pl.col("outcome").is_not_null()
            )
        )

    if (hashes := joined.select(identity).hash_rows()).n_unique() < len(hashes):
        of_forecasts.append(_firsts(pl.lit(hashes) == hashes.filter(hashes.is_duplicated())[0]))

    forecasts = forecasts[_rows(joined, of_forecasts)]
    needed = pl.col("id").is_in(forecasts["event"].implode()).arg_true()
    return History(history.kind, events[_rows(events, [*of_events, needed])], forecasts, [])


def _ends(frame: pl.DataFrame) -> list[pl.Expr]:
    ends = []
    for column in frame.drop(PLACE):
        values = pl.col(column.name)
        if not column.count():
            continue
        if column.dtype == pl.String:
            ends += [values.str.len_chars().arg_max(), _firsts(~values.str.contains(NAME_PATTERN))]
        elif column.dtype.is_numeric():
            ends += _least_and_most(values)
    return ends


def _least_and_most(values: pl.Expr) -> list[pl.Expr]:
    return [values.arg_min(), values.arg_max()]


def _firsts(wrong: pl.Expr) -> pl.Expr:
    return wrong.arg_true().head(limits.FAULTS_SHOWN)


def _rows(frame: pl.DataFrame, choices: list[pl.Expr]) -> pl.Series:
    chosen = [frame.select(choice.cast(pl.Int64).alias("row")).to_series() for choice in choices]
    return pl.concat(chosen).drop_nulls().unique().sort()
