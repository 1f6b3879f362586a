"""Reads each column of a table as the field of a record that it is named after."""

import re
from contextlib import suppress
from typing import Any

import jiter
import polars as pl

from forecast_ledger.records import limits
from forecast_ledger.records.batches import BATCHES, FLAG_FIELDS, TIME_FIELDS
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.refusals import Fault, Invalid, TooLarge
from forecast_ledger.records.sent.prices import BINARY_SIDES, PRICE_FIELDS
from forecast_ledger.records.study_kinds import OutcomeForm
from forecast_ledger.tables import cells, dates
from forecast_ledger.tables.formats import headers
from forecast_ledger.tables.table import FileTable, folded, listed, quoted

FIELDS = {name: list(batch.record.model_fields) for name, batch in BATCHES.items()}
_OBJECTS = (
    "tags",
    "covariates",
    "probabilities",
    "quantiles",
    "samples",
    "resolution_rule",
    *PRICE_FIELDS,
)
_SINGULARS = {
    "tag": "tags",
    "covariate": "covariates",
    "probability": "probabilities",
    "quantile": "quantiles",
    "sample": "samples",
}

Target = tuple[str, str | None]
"""A field, and a key within it if it is an object."""


def records_of(table: FileTable, kind: str, *, outcome: OutcomeForm | None) -> list[dict[str, Any]]:
    fields: dict[str, dict[str | None, list[Any]]] = {}
    faults: list[Fault] = []
    targets = _targets(table, kind, outcome=outcome)
    if table.reading.request:
        wholes = [column for to, column in targets.items() if _is_structure(table, column, to)]
        _check_members(table, wholes)
    for (name, key), column in targets.items():
        try:
            values = _values(table, column, (name, key), outcome=outcome)
            fields.setdefault(name, {})[key] = values
        except Invalid as refusal:
            faults += refusal.faults
            if len(faults) >= limits.FAULTS_SHOWN:
                break
    if faults:
        raise Invalid.of(sorted(faults, key=lambda fault: fault.row or 0))
    columns = {
        name: parts[None] if None in parts else [found or None for found in _objects(parts)]
        for name, parts in fields.items()
    }
    if "samples" in fields and None not in fields["samples"]:
        columns["samples"] = [draws and list(draws.values()) for draws in columns["samples"]]
    return _objects(columns) if columns else [{} for _ in range(len(table))]


def _objects(columns: dict[Any, list[Any]]) -> list[dict[str, Any]]:
    """Each row by the names of its columns, without those in which it is blank."""
    return [
        {name: value for name, value in zip(columns, row, strict=True) if value is not None}
        for row in zip(*columns.values(), strict=True)
    ]


def is_row_count(table: FileTable, column: str) -> bool:
    """Whether a column is the unnamed index that pandas and R write."""
    unnamed = column in (headers.UNNAMED.format(1), "Unnamed: 0", "__index_level_0__")
    return unnamed and table[column].str.contains(r"^\d+$").all()


def _targets(table: FileTable, kind: str, *, outcome: OutcomeForm | None) -> dict[Target, str]:
    fields = {folded(name): name for name in FIELDS[kind]}
    read_only = (
        set(map(folded, [*BATCHES[kind].listed.model_fields, "pre_registered"])) - fields.keys()
    )
    targets: dict[Target, str] = {}
    for column in table.columns:
        if folded(column) in read_only or is_row_count(table, column):
            table.notes.append(f"Left out the column {quoted(column)}, which is not sent.")
            continue
        prefix, *rest = re.split(r"\s*[.:]\s*", column, maxsplit=1)
        key = rest[0] if rest else None
        name = fields.get(_SINGULARS.get(folded(prefix), folded(prefix)) if key else folded(column))
        if name is None or (key and name not in _OBJECTS):
            message = f"There is no such field. Remove it, or use one of {listed(FIELDS[kind])}."
            raise Invalid.about(quoted(column)[1:-1], Code.UNKNOWN_FIELD, message)
        if name == "resolution_rule" and key:
            key = re.sub(r"[ -]", "_", key.lower())
        if name == "odds" and key and outcome == "yes_or_no" and key.lower() in BINARY_SIDES:
            key = key.lower()
        whole_and_part = any(name == other for other, _ in targets) if not key else False
        if (name, key) in targets or (name, None) in targets or whole_and_part:
            message = f"Another column also gives `{name}`. Remove one of them."
            raise Invalid.about(quoted(column)[1:-1], Code.DUPLICATE_COLUMN, message)
        targets[name, key] = column
    return targets


def _is_structure(table: FileTable, column: str, target: Target) -> bool:
    """Whether each cell holds a whole list or object."""
    if target in (("bid", None), ("ask", None)):
        return table[column].str.starts_with("{").any()
    return target[0] in (*_OBJECTS, "outcomes") and target[1] is None


def _check_members(table: FileTable, columns: list[str]) -> None:
    """What is inside a cell counts towards a request's values, whatever separates the cells."""
    members = sum(table[column].str.count_matches("[,|]").sum() for column in columns)
    if members > limits.CSV_VALUES:
        message = f"The body has over {limits.CSV_VALUES:,} values. Send less in one request."
        raise TooLarge(message)


def _values(
    table: FileTable, column: str, target: Target, *, outcome: OutcomeForm | None
) -> list[Any]:
    if _is_structure(table, column, target):
        return _structures(table, column, labels=target[0] == "outcomes")
    match target:
        case ("probability" | "probabilities" | "bid" | "ask", _):
            values = cells.probabilities(table, column)
        case ("odds", _):
            values = cells.odds(table, column)
        case ("weight" | "covariates" | "quantiles" | "samples" | "value", _):
            values = cells.numbers(table, column)
            if target[0] == "weight":
                unknown = values.is_null() & table[column].is_not_null()
                table.refuse(unknown, column, Code.MISSING, ". Give a weight, or a blank for 1.")
        case (name, _) if name in TIME_FIELDS:
            values = dates.spell_instants(dates.instants(table, column))
        case (name, _) if name in FLAG_FIELDS:
            values = cells.truths(table, column)
        case ("status", _):
            values = cells.stated(table, column).str.to_lowercase()
        case ("outcome", _) if outcome == "number":
            values = cells.numbers(table, column)
        case ("outcome", _):
            binary = outcome == "yes_or_no"
            if outcome is None:
                binary = not cells.loose_truths(table, column)[1].any()
            values = cells.truths(table, column) if binary else _labels(table, column)
        case _:
            values = cells.texts(table, column)
    return values.to_list()


def _labels(table: FileTable, column: str) -> pl.Series:
    """NA may be a label, except beside a status that has no outcome."""
    labels = cells.texts(table, column)
    if status := table.find("status"):
        unresolved = table[status].str.to_lowercase().is_in(["void", "disputed"])
        return cells.blank(labels, unresolved & cells.stated(table, column).is_null())
    return labels


def _structures(table: FileTable, column: str, *, labels: bool) -> list[Any]:
    written = cells.stated(table, column)
    parsed: dict[str | None, Any] = {None: None}
    for text in written.drop_nulls().unique():
        if text.count(",") + text.count("|") > limits.ROW_VALUES:
            continue
        if labels and not text.startswith("["):
            parsed[text] = [label.strip() for label in text.split("|")]
            continue
        with suppress(ValueError):
            value = jiter.from_json(text.encode(), catch_duplicate_keys=True)
            if isinstance(value, dict):  # Parquet gives every row the keys that any row has.
                value = {key: member for key, member in value.items() if member is not None}
            parsed[text] = value
    values = written.to_list()
    advice = '. Write ["a", "b"] or a|b.'
    if not labels:
        advice = f", which is not JSON. Write it so, or as a column for each key: {column}.KEY."
    table.refuse(
        pl.Series([text not in parsed for text in values], dtype=pl.Boolean),
        column,
        Code.MALFORMED_JSON,
        advice,
    )
    return [parsed[text] for text in values]
