"""Events, forecasts and outcomes by column, each row with its place in a file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import orjson
import polars as pl

from forecast_ledger.records import limits
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.refusals import Fault, Invalid, Refusal
from forecast_ledger.records.sent.prices import PRICE_FIELDS
from forecast_ledger.records.study_kinds import StudyKind
from forecast_ledger.scoring.arrays import Ints
from forecast_ledger.tables.dates import spell_instants
from forecast_ledger.tables.table import FileTable, quoted

Record = dict[str, Any]

UNKNOWN_VERSION = "not stated"
PLACE = ("unit", "line", "file")
BATCH = 20_000
"""How many rows are turned into records at a time."""

_BY_LABEL = ("probabilities", *PRICE_FIELDS)
_PLACE = {"unit": pl.String(), "line": pl.Int64(), "file": pl.String()}
_EVENTS = {
    "id": pl.String(),
    "question": pl.String(),
    "closes_at": pl.Int64(),
    "resolves_at": pl.Int64(),
    "outcomes": pl.List(pl.String),
    "weight": pl.Float64(),
    "outcome": pl.String(),
    "reason": pl.String(),
    "source": pl.String(),
    "data_version": pl.String(),
    **_PLACE,
}
_FORECASTS = {
    "event": pl.String(),
    "model": pl.String(),
    "issued_at": pl.Int64(),
    "probability": pl.Float64(),
    "labels": pl.List(pl.String),
    **dict.fromkeys(_BY_LABEL, pl.List(pl.Float64)),
    "model_version": pl.String(),
    "data_version": pl.String(),
    **_PLACE,
}
SETTLED = pl.col("outcome").is_not_null() | pl.col("reason").is_not_null()
PRICED = pl.col("odds").is_not_null() | pl.col("bid").is_not_null()
_SENT = [name for name in _FORECASTS if name not in PLACE]


@dataclass(frozen=True)
class History:
    """Times are in microseconds, and null where the files do not give them.

    An event's `outcome` is a label, or `true` or `false`, or null, and a void event has a `reason`.
    Beside the columns that `of` ensures, events may have those of `tags.NAME`, `covariates.NAME`
    and `resolution_rule.FIELD`. A forecast's lists are in the order of its `labels`, but a binary
    quote has none. Its `event` and `model` may be text, or an `Enum` of it.
    """

    kind: StudyKind
    events: pl.DataFrame
    forecasts: pl.DataFrame
    notes: list[str]
    named_by_time: bool = False
    """The files do not identify events, so each is named for its time and its turn at that time."""
    at: int | None = None
    """When the files were made, if that can be told from them."""

    @classmethod
    def of(
        cls, kind: StudyKind, events: pl.DataFrame, forecasts: pl.DataFrame, notes: list[str]
    ) -> "History":
        events = _completed(events, _EVENTS).with_columns(pl.col("weight").fill_null(1))
        forecasts = _completed(forecasts, _FORECASTS).with_columns(
            pl.col("model_version", "data_version").fill_null(UNKNOWN_VERSION)
        )
        return cls(kind, events, forecasts, notes)

    @property
    def has_horizon(self) -> bool:
        """Whether it is known when each outcome fell due."""
        return not self.events["resolves_at"].has_nulls()

    @cached_property
    def event_numbers(self) -> Ints:
        """For each forecast, the row of its event."""
        named, ids = self.forecasts["event"], self.events["id"]
        if not (isinstance(named.dtype, pl.Enum) and named.dtype.categories.equals(ids)):
            named = named.cast(pl.String).cast(pl.Enum(ids))
        return named.to_physical().to_numpy()

    @property
    def resolved(self) -> pl.DataFrame:
        """The events that have an outcome or are void."""
        return self.events.filter(SETTLED)


def _completed(frame: pl.DataFrame, schema: dict[str, Any]) -> pl.DataFrame:
    present = set(frame.columns)
    return frame.with_columns(
        pl.col(name).cast(kind)
        if name in present
        else pl.repeat(None, len(frame), dtype=kind).alias(name)
        for name, kind in schema.items()
        if not isinstance(frame.schema.get(name), pl.Enum)
    )


def places(table: FileTable) -> pl.DataFrame:
    return table.lines.to_frame("line").with_columns(
        unit=pl.lit(table.unit),
        file=pl.lit(table.name, pl.String) if table.files is None else table.files,
    )


def place(frame: pl.DataFrame, row: int) -> str:
    unit, line, file = frame.select(PLACE).row(row)
    return " of ".join(filter(None, [line and f"{unit} {line}", file]))


def fault_at(frame: pl.DataFrame, row: int, code: Code, message: str) -> Fault:
    where = place(frame, row)
    where = where.capitalize()[0] + where[1:] if frame["line"][row] else where
    return Fault(row=None, field=None, code=code, message=f"{where}: {message}")


def refuse_rows(
    frame: pl.DataFrame, code: Code, message: str, *, kind: type[Refusal] = Invalid
) -> None:
    """Refuses if the frame has any rows. The message may name their columns, in braces."""
    faults = [
        fault_at(
            frame, number, code, message.format_map({k: quoted(str(v)) for k, v in row.items()})
        )
        for number, row in enumerate(frame.head(limits.FAULTS_SHOWN).iter_rows(named=True))
    ]
    if faults:
        raise kind.of(faults)


@contextmanager
def blaming(frame: pl.DataFrame) -> Iterator[None]:
    """Turns a refusal of a frame's records into one that names their places in the files."""
    try:
        yield
    except Refusal as refusal:
        faults = []
        for fault in refusal.faults:
            if fault.row is not None:
                row = frame.row(fault.row, named=True)
                about = f"event {quoted(row.get('id') or row['event'])}"
                about += f", model {quoted(row['model'])}" if "model" in row else ""
                message = f"{about}, {fault.field or 'row'}: {fault.message}"
                faults.append(fault_at(frame, fault.row, Code(fault.code), message))
        if not faults:
            raise
        raise type(refusal).of(faults) from None


def event_records(events: pl.DataFrame) -> list[Record]:
    fields = ["id", "question", "closes_at", "resolves_at", "outcomes", "weight"]
    nested = [name for name in events.columns if "." in name]
    records = _records(
        events.select(fields).with_columns(pl.col("question").fill_null(pl.col("id")))
    )
    for name in nested:
        field, _, key = name.partition(".")
        for record, value in zip(records, events[name].to_list(), strict=True):
            if value is not None:
                record.setdefault(field, {})[key] = value
    return records


def encoded_forecasts(forecasts: pl.DataFrame) -> Iterator[bytes]:
    """Each of `forecast_records` as JSON, which polars can write itself if it holds no list."""
    for rows in forecasts.iter_slices(BATCH):
        if any(rows[name].count() for name in _BY_LABEL):
            yield from map(orjson.dumps, forecast_records(rows))
        else:
            yield from _spelt(rows.select(_SENT)).write_ndjson().encode().splitlines()


def forecast_records(forecasts: pl.DataFrame) -> list[Record]:
    records = _records(forecasts.select(_SENT))
    for record in records:
        labels = record.pop("labels", None)
        for name in record.keys() & _BY_LABEL:
            values = record[name]
            record[name] = dict(zip(labels, values, strict=True)) if labels else values[0]
    return records


def resolution_records(resolved: pl.DataFrame, kind: StudyKind) -> list[Record]:
    outcome = pl.col("outcome") == "true" if kind == "binary" else pl.col("outcome")
    status = pl.when(pl.col("reason").is_not_null()).then(pl.lit("void"))
    fields = ("source", "data_version", "reason")
    return _records(resolved.select(outcome, *fields, event="id", status=status))


def _records(frame: pl.DataFrame) -> list[Record]:
    used = _spelt(frame)
    rows = used.to_dicts()
    if any(column.has_nulls() for column in used):
        return [{name: value for name, value in row.items() if value is not None} for row in rows]
    return rows


def _spelt(frame: pl.DataFrame) -> pl.DataFrame:
    """The columns that hold anything, with times as text."""
    return pl.DataFrame(
        [
            spell_instants(column) if column.name.endswith("_at") else column
            for column in frame
            if column.count()
        ]
    )
