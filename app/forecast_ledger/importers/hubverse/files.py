"""Reads the rows of one output type from a hubverse model's files."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path

import polars as pl

from forecast_ledger.importers.gathering import levels_of, whole
from forecast_ledger.importers.history import places
from forecast_ledger.importers.hubverse.config import task_name
from forecast_ledger.importers.layout import Layout
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.phrases import in_words
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.records.study_kinds import StudyKind
from forecast_ledger.tables import cells, dates
from forecast_ledger.tables.record_columns import is_row_count
from forecast_ledger.tables.table import FileTable

OUTPUT_COLUMNS = ("output_type", "output_type_id", "value")
TASK = "tags."
"""What the columns of task ids start with. They become the event's tags."""

_NOT_TASKS = {*OUTPUT_COLUMNS, "oracle_value", "observation", "as_of", "model_id"}
KINDS: dict[str, StudyKind] = {
    "pmf": "categorical",
    "quantile": "quantile",
    "cdf": "ordinal",
    "mean": "point",
    "median": "point",
    "sample": "sample",
}
"""The kind of study for each output type."""
OF_CHANCES = ("pmf", "cdf")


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
    table: FileTable, output_type: str, *, round_id: str | None, model: str, skipped: Counter[str]
) -> pl.DataFrame:
    """A row for each number. Rows that hold none are counted in `skipped`, by reason."""
    table = rows_of(table, [output_type], skipped)
    tasks = task_columns(table)
    if round_id and not any((column == round_id).all() for column in tasks):
        # Either the round is no task id, or the file has rows of another. Its hub can tell which.
        tasks.append(pl.repeat(round_id, len(table), eager=True).alias(f"{TASK}round"))
    column = table.column("value")
    if output_type in OF_CHANCES:
        values = cells.probabilities(table, column).alias("probability")
    else:
        values = cells.numbers(table, column).alias("value")
    skipped["with no value"] += values.null_count()
    rows = places(table).with_columns(*tasks, values, model=pl.lit(model))
    if output_type == "quantile":
        rows = rows.with_columns(label=levels_of(table, table.column("output_type_id")))
    elif KINDS[output_type] != "point":
        rows = rows.with_columns(label=labels_of(table))
    return rows.filter(values.is_not_null())


def choose_output_type(
    layout: Layout, offered: Collection[str], tables: Iterable[FileTable]
) -> str:
    """The one asked for, or else pmf, or else the only one. `tables` are read only if need be."""
    fitting = [
        name
        for name in KINDS
        if name in offered
        and layout.output_type in (None, name)
        and layout.kind in (None, KINDS[name])
    ]
    found: set[str] = set()
    for table in tables if len(fitting) > 1 else ():
        found.update(_output_types(table).unique())
        if "pmf" in found and "pmf" in fitting:
            break
    choices = [name for name in fitting if name in found] or fitting
    if len(choices) == 1 or "pmf" in choices:
        return choices[0]
    names = choices or [name for name in KINDS if name in offered]
    message = f"The files have {in_words(names, 'and', most=len(KINDS))}. Choose one"
    message += f" that fits a {layout.kind} study." if layout.kind else "."
    raise Invalid.about("--output-type", Code.MISSING if choices else Code.UNKNOWN_CHOICE, message)


def _output_types(table: FileTable) -> pl.Series:
    column = table.column("output_type")
    types = table[column].str.to_lowercase()
    unknown = ~types.is_in(list(KINDS)).fill_null(False)
    table.refuse(unknown, column, Code.UNKNOWN_CHOICE, f". Write one of {', '.join(KINDS)}.")
    return types


def rows_of(table: FileTable, output_types: list[str], skipped: Counter[str]) -> FileTable:
    types = _output_types(table)
    wanted = types.is_in(output_types)
    for name, count in types.filter(~wanted).value_counts().sort(types.name).iter_rows():
        skipped[f"of output type {name}"] += count
    return table.only(wanted)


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
