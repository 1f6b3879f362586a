"""Events, forecasts and outcomes by column, each row with its place in a file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import polars as pl

from forecast_ledger.records import limits
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.refusals import Fault, Invalid, Refusal
from forecast_ledger.records.sent.prices import PRICE_FIELDS
from forecast_ledger.records.study_kinds import StudyKind
from forecast_ledger.scoring.arrays import Ints
from forecast_ledger.tables.table import FileTable, listed, quoted

UNKNOWN_VERSION = "not stated"
PLACE = ("unit", "line", "file")
BY_LABEL = ("probabilities", *PRICE_FIELDS)
_PLACE = {"unit": pl.String(), "line": pl.Int32(), "file": pl.String()}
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
    **dict.fromkeys((*BY_LABEL, "samples"), pl.List(pl.Float64)),
    "quantiles": None,
    "value": pl.Float64(),
    "model_version": pl.String(),
    "data_version": pl.String(),
    **_PLACE,
}
SETTLED = pl.col("outcome").is_not_null() | pl.col("reason").is_not_null()
PRICED = pl.col("odds").is_not_null() | pl.col("bid").is_not_null()
SENT = [name for name in _FORECASTS if name not in PLACE]
"""The columns of a forecast that go into its record."""


@dataclass(frozen=True)
class History:
    """Times are in microseconds, and null where the files do not give them.

    An event's `outcome` is text: a label, a number, `true` or `false`. A void event has a `reason`.
    Beside the columns that `of` ensures, events may have those of `tags.NAME`, `covariates.NAME`
    and `resolution_rule.FIELD`. A forecast's lists are in the order of its `labels`, but a binary
    quote has none, and its `quantiles` are a struct with a field for each level. Its texts may be
    an `Enum`, and a column that no forecast has is of type `Null`, which takes no memory.
    """

    kind: StudyKind
    events: pl.DataFrame
    forecasts: pl.DataFrame
    notes: list[str]
    named_by_time: bool = False
    """The files do not identify events, so each is named for its time and its turn at that time."""
    at: int | None = None
    """When the files were made, if that can be told from them."""
    levels: list[float] | None = None
    """The levels that a study of these quantiles should have."""
    output_type: str | None = None
    """That of the rows which were read from a hub."""

    @classmethod
    def of(
        cls, kind: StudyKind, events: pl.DataFrame, forecasts: pl.DataFrame, notes: list[str]
    ) -> "History":
        events = _completed(events, _EVENTS).cast(pl.Schema(_EVENTS))
        events = events.with_columns(pl.col("weight").fill_null(1))
        unknown = pl.lit(UNKNOWN_VERSION, pl.Enum([UNKNOWN_VERSION]))
        versions = {
            name: pl.col(name).fill_null(UNKNOWN_VERSION) if name in forecasts else unknown
            for name in ("model_version", "data_version")
        }
        forecasts = _completed(forecasts.with_columns(**versions), _FORECASTS)
        return cls(kind, events, forecasts, notes, levels=_usual_levels(forecasts["quantiles"]))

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

    def at_levels(self, levels: list[float]) -> "History":
        """Without the quantiles at other levels, which a hub lets its teams add."""
        quantiles = self.forecasts["quantiles"]
        given = quantiles.struct.fields if quantiles.count() else []
        kept = [name for name in given if float(name) in levels]
        forecasts = self.forecasts
        if 0 < len(kept) < len(given):
            self.notes.append(f"Left out the levels {listed(sorted({*given} - {*kept}))}.")
            forecasts = forecasts.with_columns(
                quantiles.struct.unnest()[kept].to_struct("quantiles")
            )
        return replace(self, forecasts=forecasts, levels=levels)

    @property
    def resolved(self) -> pl.DataFrame:
        """The events that have an outcome or are void."""
        return self.events.filter(SETTLED)


def _completed(frame: pl.DataFrame, schema: dict[str, Any]) -> pl.DataFrame:
    held = frame.schema
    return frame.with_columns(
        pl.col(name).cast(kind) if name in held else pl.lit(None).alias(name)
        for name, kind in schema.items()
        if not isinstance(held.get(name), pl.Enum | pl.Struct)
    )


def _usual_levels(quantiles: pl.Series) -> list[float] | None:
    """The levels that half of the forecasts give, so that only the exceptions are refused."""
    if not quantiles.count():
        return None
    levels = quantiles.struct.unnest()
    usual = [level.name for level in levels if 2 * level.count() >= len(level)]
    return list(map(float, usual or levels.columns))


def places(table: FileTable, *, coded: bool = False) -> pl.DataFrame:
    """If `coded`, a text that all rows share is an `Enum`, which takes 1 byte a row and not 16."""

    def shared(text: str | None) -> pl.Expr:
        return pl.lit(text, pl.Enum([text or ""]) if coded else pl.String)

    return table.lines.to_frame("line").with_columns(
        unit=shared(table.unit), file=shared(table.name) if table.files is None else table.files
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
