"""Reads the `pmf` rows of a hubverse model's output."""

import re
from collections import Counter
from pathlib import Path

import polars as pl

from forecast_ledger.importers.gathering import whole
from forecast_ledger.importers.history import places
from forecast_ledger.importers.hubverse.config import task_name
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.tables import cells, dates
from forecast_ledger.tables.record_columns import is_row_count
from forecast_ledger.tables.table import FileTable

OUTPUT_COLUMNS = ("output_type", "output_type_id", "value")
TASK = "tags."
"""What the columns of task ids start with. They become the event's tags."""

_NOT_TASKS = {*OUTPUT_COLUMNS, "oracle_value", "observation", "as_of", "model_id"}
_OUTPUT_TYPES = ["pmf", "quantile", "cdf", "mean", "median", "sample"]


def is_model_output(table: FileTable) -> bool:
    return all(map(table.find, OUTPUT_COLUMNS))


def split_name(path: Path) -> tuple[str | None, str | None]:
    """The round and the model in ROUND-MODEL.csv. The folder's name is the model's too."""
    path = path.with_name(re.sub(r"(\.(gz|snappy|zstd))(?=\.\w+$|$)", "", path.name))
    folder = path.absolute().parent.name
    if path.stem.endswith(f"-{folder}") and "-" in folder:
        return path.stem.removesuffix(f"-{folder}"), folder
    found = re.fullmatch(r"(\d{4}-\d\d-\d\d|\w+(?=-\w+-\w+$))-(.+)", path.stem)
    return (found[1], found[2]) if found else (None, None)


def event_ids(columns: list[str]) -> pl.Expr:
    """An id needs no configuration, so a model's file alone names the same events as its hub."""
    names = sorted(name for name in columns if name.startswith(TASK))
    parts = [pl.lit(f"{name.removeprefix(TASK)}=") + pl.col(name) for name in names]
    return pl.concat_str(parts or pl.lit(""), separator=",", ignore_nulls=True)


def read_output(
    table: FileTable, *, round_id: str | None, model: str, skipped: Counter[str]
) -> pl.DataFrame:
    """A row for each probability. Rows that hold none are counted in `skipped`, by reason."""
    table = pmf_rows(table, skipped)
    tasks = task_columns(table)
    if round_id and not any((column == round_id).all() for column in tasks):
        # Either the round is no task id, or the file has rows of another. Its hub can tell which.
        tasks.append(pl.repeat(round_id, len(table), eager=True).alias(f"{TASK}round"))
    values = cells.probabilities(table, table.column("value"))
    skipped["with no value"] += values.null_count()
    return (
        places(table)
        .with_columns(*tasks, model=pl.lit(model), label=labels_of(table), probability=values)
        .filter(values.is_not_null())
    )


def pmf_rows(table: FileTable, skipped: Counter[str]) -> FileTable:
    column = table.column("output_type")
    kinds = table[column].str.to_lowercase()
    unknown = ~kinds.is_in(_OUTPUT_TYPES).fill_null(False)
    table.refuse(
        unknown, column, Code.UNKNOWN_CHOICE, f". Write one of {', '.join(_OUTPUT_TYPES)}."
    )
    for kind, count in kinds.filter(kinds != "pmf").value_counts().sort(column).iter_rows():
        skipped[f"of output type {kind}"] += count
    return table.only(kinds == "pmf")


def labels_of(table: FileTable) -> pl.Series:
    column = table.column("output_type_id")
    return whole(cells.required(table, column, table[column], "a label"))


def days_of(table: FileTable, column: str) -> pl.Series:
    return dates.spell_days(dates.instants(table, column, timezone="UTC"), "UTC")


def task_columns(table: FileTable) -> list[pl.Series]:
    found = {}
    for column in table.columns:
        if (name := task_name(column)) in _NOT_TASKS or is_row_count(table, column):
            continue
        if name in found:
            table.refuse_whole(Code.DUPLICATE_COLUMN, f"has two columns for {name}. Remove one.")
        is_date = name.endswith("_date") or name == "date"
        found[name] = (
            days_of(table, column) if is_date else whole(table[column].replace("NA", None))
        )
    return [values.alias(TASK + name) for name, values in found.items()]
