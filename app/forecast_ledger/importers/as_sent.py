"""The rows of a history as the records that would be sent for them."""

from collections.abc import Iterator
from typing import Any

import orjson
import polars as pl

from forecast_ledger.importers.history import BY_LABEL, SENT
from forecast_ledger.records.study_kinds import OUTCOME_FORMS, OutcomeForm, StudyKind
from forecast_ledger.tables.dates import spell_instants

Record = dict[str, Any]

BATCH = 20_000
"""How many rows are turned into records at a time."""
OUTCOMES: dict[OutcomeForm, pl.Expr] = {
    "yes_or_no": pl.col("outcome") == "true",
    "label": pl.col("outcome"),
    "number": pl.col("outcome").cast(pl.Float64),
}
"""An event's outcome as it is sent."""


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
    """Each of `forecast_records` as JSON, which polars can write itself if it has no labels."""
    for rows in forecasts.iter_slices(BATCH):
        if any(rows[name].count() for name in BY_LABEL) or _lack_levels(rows["quantiles"]):
            yield from map(orjson.dumps, forecast_records(rows))
        else:
            yield from _spelt(rows.select(SENT)).write_ndjson().encode().splitlines()


def forecast_records(forecasts: pl.DataFrame) -> list[Record]:
    records = _records(forecasts.select(SENT))
    for record in records:
        labels = record.pop("labels", None)
        for name in record.keys() & BY_LABEL:
            values = record[name]
            record[name] = dict(zip(labels, values, strict=True)) if labels else values[0]
        if quantiles := record.get("quantiles"):
            record["quantiles"] = {level: q for level, q in quantiles.items() if q is not None}
    return records


def _lack_levels(quantiles: pl.Series) -> bool:
    return bool(quantiles.count()) and any(level.has_nulls() for level in quantiles.struct.unnest())


def resolution_records(resolved: pl.DataFrame, kind: StudyKind) -> list[Record]:
    status = pl.when(pl.col("reason").is_not_null()).then(pl.lit("void"))
    fields = ("source", "data_version", "reason")
    return _records(
        resolved.select(OUTCOMES[OUTCOME_FORMS[kind]], *fields, event="id", status=status)
    )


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
