"""Reads the `pmf` rows of a hubverse model's output, and of a hub's oracle."""

import re
from collections import Counter
from pathlib import Path

import polars as pl

from forecast_ledger.importers.gathering import whole
from forecast_ledger.importers.history import places, refuse_rows
from forecast_ledger.importers.hubverse.config import task_name
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.file_options import Reading
from forecast_ledger.tables import cells, dates
from forecast_ledger.tables.reader import read_named
from forecast_ledger.tables.record_columns import is_row_count
from forecast_ledger.tables.table import FileTable

OUTPUT_COLUMNS = ("output_type", "output_type_id", "value")
TASK = "tags."
"""What the columns of task ids start with. They become the event's tags."""

_NOT_TASKS = {*OUTPUT_COLUMNS, "oracle_value", "as_of", "model_id"}
_OUTPUT_TYPES = ["pmf", "quantile", "cdf", "mean", "median", "sample"]


def is_model_output(table: FileTable) -> bool:
    return all(map(table.find, OUTPUT_COLUMNS))


def split_name(path: Path) -> tuple[str | None, str | None]:
    """The round and the model in ROUND-MODEL.csv. The folder's name is the model's too."""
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
    table = _pmf_rows(table, skipped)
    tasks = _task_columns(table)
    if round_id and not any((column == round_id).all() for column in tasks):
        # Either the round is no task id, or the file has rows of another. Its hub can tell which.
        tasks.append(pl.repeat(round_id, len(table), eager=True).alias(f"{TASK}round"))
    values = cells.probabilities(table, table.column("value"))
    skipped["with no value"] += values.null_count()
    return (
        places(table)
        .with_columns(*tasks, model=pl.lit(model), label=_labels(table), probability=values)
        .filter(values.is_not_null())
    )


def _pmf_rows(table: FileTable, skipped: Counter[str]) -> FileTable:
    column = table.column("output_type")
    kinds = table[column].str.to_lowercase()
    unknown = ~kinds.is_in(_OUTPUT_TYPES).fill_null(False)
    table.refuse(
        unknown, column, Code.UNKNOWN_CHOICE, f". Write one of {', '.join(_OUTPUT_TYPES)}."
    )
    for kind, count in kinds.filter(kinds != "pmf").value_counts().sort(column).iter_rows():
        skipped[f"of output type {kind}"] += count
    return table.only(kinds == "pmf")


def _labels(table: FileTable) -> pl.Series:
    column = table.column("output_type_id")
    return whole(cells.required(table, column, table[column], "a label"))


def _days(table: FileTable, column: str) -> pl.Series:
    return dates.spell_days(dates.instants(table, column, timezone="UTC"), "UTC")


def _task_columns(table: FileTable) -> list[pl.Series]:
    found = {}
    for column in table.columns:
        if (name := task_name(column)) in _NOT_TASKS or is_row_count(table, column):
            continue
        if name in found:
            table.refuse_whole(Code.DUPLICATE_COLUMN, f"has two columns for {name}. Remove one.")
        is_date = name.endswith("_date") or name == "date"
        found[name] = _days(table, column) if is_date else whole(table[column].replace("NA", None))
    return [values.alias(TASK + name) for name, values in found.items()]


def add_outcomes(
    events: pl.DataFrame, hub: Path, reading: Reading, notes: list[str]
) -> pl.DataFrame:
    """The events with what the oracle says of them, as of its latest date for each."""
    paths = sorted((hub / "target-data").glob("oracle-output*"))
    if not paths:
        notes.append("The hub has no target-data/oracle-output file, so there are no outcomes.")
        return events
    oracle = pl.concat([_read_oracle(path, reading, notes) for path in paths], how="diagonal")
    shared = [name for name in oracle.columns if name.startswith(TASK) and name in events.columns]
    for name in shared:
        _refuse_lost_zeros(oracle, name, events[name].drop_nulls().unique())
    # An outcome that does not depend on a task id leaves it missing, and resolves all its values.
    pattern = pl.concat_str([pl.lit(""), *(pl.col(n).is_null().cast(pl.String) for n in shared)])
    matches = []
    for part in oracle.with_columns(pattern=pattern).partition_by("pattern"):
        if on := [name for name in shared if not part[name].has_nulls()]:
            matches.append(part.join(events.select("id", *on), on=on))
    if not matches:
        notes.append("The oracle has no outcome of these events.")
        return events

    latest = pl.col("data_version").eq_missing(pl.col("data_version").max().over("id"))
    found = pl.concat(matches).filter(latest)
    occurred = found.filter("occurred").unique(["id", "outcome"], maintain_order=True)
    message = "The event {id} has more than one label with an oracle_value of 1. Mark just one."
    refuse_rows(occurred.filter(pl.col("id").is_duplicated()), Code.INVALID_OUTCOME, message)
    outcomes = occurred.select("id", "outcome", "data_version", source="file")
    return events.join(outcomes, on="id", how="left", maintain_order="left")


def _refuse_lost_zeros(oracle: pl.DataFrame, name: str, values: pl.Series) -> None:
    """A spreadsheet saves location 01 as 1, which would leave its events with no outcome."""
    shortened = values.str.strip_chars_start("0")
    lost = shortened.filter(~shortened.is_in(values.implode()))
    rows = oracle.filter(pl.col(name).is_in(lost.implode())).rename({name: "value"})
    message = "The task id {value} has lost its leading zero. Save the column as text."
    refuse_rows(rows, Code.UNKNOWN_EVENT, message)


def _read_oracle(path: Path, reading: Reading, notes: list[str]) -> pl.DataFrame:
    table = read_named(path, reading, ["oracle_value", *OUTPUT_COLUMNS])
    notes += table.notes
    table = _pmf_rows(table, Counter())
    as_of = table.find("as_of")
    return places(table).with_columns(
        *_task_columns(table),
        outcome=_labels(table),
        occurred=cells.truths(table, table.column("oracle_value")),
        data_version=_days(table, as_of) if as_of else pl.lit(None, pl.String),
    )
