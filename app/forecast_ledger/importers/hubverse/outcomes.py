"""A hub's outcomes: from its oracle, or else from its time series of targets."""

from collections import Counter
from pathlib import Path

import polars as pl

from forecast_ledger.importers.gathering import whole
from forecast_ledger.importers.history import places, refuse_rows
from forecast_ledger.importers.hubverse import files
from forecast_ledger.importers.hubverse.bins import as_bins
from forecast_ledger.importers.hubverse.files import TASK
from forecast_ledger.records.asked.file_options import Reading
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.phrases import counted
from forecast_ledger.tables import cells
from forecast_ledger.tables.reader import read_named
from forecast_ledger.tables.stacking import table_files, with_partitions

_DATES = [TASK + name for name in ("target_end_date", "target_date", "date")]
_BIN = r"^([\[(])\s*(.+?)\s*,\s*(.+?)\s*([\])])$"


def add_outcomes(
    events: pl.DataFrame,
    days: pl.Series,
    hub: Path,
    output_type: str,
    reading: Reading,
    notes: list[str],
) -> pl.DataFrame:
    """The events with what the hub says of them, as of its latest date for each.

    `days` are the dates that the events are about, whether or not that is one of their task ids.
    """
    folder = hub / "target-data"
    oracle = sorted(folder.glob("oracle-output*"))
    parts = [
        _read(path, path.relative_to(folder), output_type, reading, notes, is_oracle=bool(oracle))
        for each in oracle or sorted(folder.glob("time-series*"))
        for path in (table_files(each, notes) if each.is_dir() else [each])
    ]
    if not parts:
        notes.append("The hub has no target-data/oracle-output or time-series, so no outcomes.")
        return events
    data = pl.concat(parts, how="diagonal")
    dated = [name for name in _DATES if name in data.columns][:1]
    tasks = events.with_columns(
        days.alias(name) for name in dated if name not in events.columns and days.count()
    )
    found = _latest(data, tasks)
    if found.is_empty():
        notes.append("The hub's target data has no outcome of these events.")
        return events
    if output_type not in files.OF_CHANCES:
        occurred = found.drop_nulls("outcome")
    elif not oracle:
        occurred = _observed(found, events, notes)
    else:
        found = found.drop_nulls("probability")
        if output_type == "cdf":
            found = as_bins(found.unique(["id", "label", "probability"]), ["id"])
        occurred = found.filter(probability=1).rename({"label": "outcome"})
    occurred = occurred.unique(["id", "outcome"], maintain_order=True)
    message = "The target data gives the event {id} more than one outcome. Leave just one."
    refuse_rows(occurred.filter(pl.col("id").is_duplicated()), Code.INVALID_OUTCOME, message)
    outcomes = occurred.select("id", "outcome", "data_version", source="file")
    return events.join(outcomes, on="id", how="left", maintain_order="left")


def _latest(data: pl.DataFrame, events: pl.DataFrame) -> pl.DataFrame:
    """The newest rows about each event, with its id."""
    shared = [name for name in data.columns if name.startswith(TASK) and name in events.columns]
    for name in shared:
        _refuse_lost_zeros(data, name, events[name].drop_nulls().unique())
    # An outcome that does not depend on a task id leaves it missing, and resolves all its values.
    pattern = pl.concat_str([pl.lit(""), *(pl.col(n).is_null().cast(pl.String) for n in shared)])
    matches = []
    for part in data.with_columns(pattern=pattern).partition_by("pattern"):
        if on := [name for name in shared if not part[name].has_nulls()]:
            matches.append(part.join(events.select("id", *on), on=on))
    latest = pl.col("data_version").eq_missing(pl.col("data_version").max().over("id"))
    return pl.concat(matches).filter(latest) if matches else pl.DataFrame()


def _observed(found: pl.DataFrame, events: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """Each observation as the label that it is, or as the bin such as [0,10) that it lies in."""
    found = found.drop_nulls("observation")
    rows = found.join(events.select("id", outcome="outcomes"), on="id").explode("outcome")
    opens, least, most, closes = (pl.col("outcome").str.extract(_BIN, n) for n in (1, 2, 3, 4))
    value, least, most = (
        text.cast(pl.Float64, strict=False) for text in (pl.col("observation"), least, most)
    )
    above = (value > least) | ((value == least) & (opens == "["))
    below = (value < most) | ((value == most) & (closes == "]"))
    fitting = rows.filter((pl.col("outcome") == pl.col("observation")) | (above & below))
    if unfit := found["id"].n_unique() - fitting["id"].n_unique():
        notes.append(f"The time series fits no label of {counted(unfit, 'event')}. Add an oracle.")
    return fitting


def _refuse_lost_zeros(data: pl.DataFrame, name: str, values: pl.Series) -> None:
    """A spreadsheet saves location 01 as 1, which would leave its events with no outcome."""
    shortened = values.str.strip_chars_start("0")
    lost = shortened.filter(~shortened.is_in(values.implode()))
    rows = data.filter(pl.col(name).is_in(lost.implode())).rename({name: "value"})
    message = "The task id {value} has lost its leading zero. Save the column as text."
    refuse_rows(rows, Code.UNKNOWN_EVENT, message)


def _read(
    path: Path,
    within: Path,
    output_type: str,
    reading: Reading,
    notes: list[str],
    *,
    is_oracle: bool,
) -> pl.DataFrame:
    table = read_named(path, reading, ["oracle_value", "observation", *files.OUTPUT_COLUMNS])
    table = with_partitions(table, within)
    notes += table.notes
    if output_type not in files.OF_CHANCES:
        if is_oracle and table.find("output_type"):  # Each of these has the observation itself.
            types = [name for name in files.KINDS if name not in files.OF_CHANCES]
            table = files.rows_of(table, types, Counter())
        column = table.column("oracle_value" if is_oracle else "observation")
        said = {"outcome": cells.numbers(table, column).cast(pl.String)}
    elif is_oracle:
        table = files.rows_of(table, [output_type], Counter())
        occurred = cells.truths(table, table.column("oracle_value"))
        said = {"label": files.labels_of(table), "probability": occurred.cast(pl.Float64)}
    else:
        said = {"observation": whole(cells.stated(table, table.column("observation")))}
    as_of = table.find("as_of")
    version = files.days_of(table, as_of) if as_of else pl.lit(None, pl.String)
    return places(table).with_columns(*files.task_columns(table), **said, data_version=version)
