"""Reads a hubverse hub, or files that a model would submit to one."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from forecast_ledger.importers import gathering
from forecast_ledger.importers.history import PLACE, History, refuse_rows
from forecast_ledger.importers.hubverse import files as hub_files
from forecast_ledger.importers.hubverse.bins import as_bins, bin_labels
from forecast_ledger.importers.hubverse.config import Target, Task, read_config
from forecast_ledger.importers.hubverse.files import TASK
from forecast_ledger.importers.hubverse.outcomes import add_outcomes
from forecast_ledger.importers.layout import Layout
from forecast_ledger.records.asked.file_options import Reading
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.phrases import counted
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.records.sent.quantities import level_name
from forecast_ledger.records.times import to_micros
from forecast_ledger.tables.reader import read_named
from forecast_ledger.tables.table import FileTable, listed

Progress = Callable[[Sequence[Path]], Iterable[Path]]

_FORMATS = (".csv", ".parquet", ".arrow", ".feather", ".gz")
_ORDERED = {"ordinal", "date", "discrete"}


def is_hub(path: Path) -> bool:
    return (path / "hub-config" / "tasks.json").is_file()


def read_submission(tables: dict[Path, FileTable], layout: Layout) -> History:
    """Forecasts alone. Their events have ids and labels, and nothing else."""
    notes: list[str] = []
    output_type = hub_files.choose_output_type(layout, hub_files.KINDS, tables.values())
    stated = _stated(tables.items(), output_type, layout, notes)
    events = _wanted(_distinct_events(stated), output_type, layout, notes)
    if output_type in hub_files.OF_CHANCES:
        ids = pl.col("label").unique(maintain_order=True)
        labels = stated.group_by(id="event").agg(outcomes=ids)
        if output_type == "cdf":
            labels = labels.with_columns(
                outcomes=pl.Series(list(map(bin_labels, labels["outcomes"].to_list())))
            )
        events = events.join(labels, on="id", maintain_order="left")
    return _history(output_type, events, stated, notes)


def read_hub(hub: Path, layout: Layout, reading: Reading, progress: Progress) -> History:
    admin, targets = read_config(hub, reading)
    notes: list[str] = []
    paths = _output_files(hub / admin.model_output_dir, layout, notes)

    def read(path: Path) -> FileTable:
        return read_named(path, reading, hub_files.OUTPUT_COLUMNS)

    offered = {target.output_type for target in targets}
    output_type = hub_files.choose_output_type(layout, offered, map(read, paths))
    targets = [target for target in targets if target.output_type == output_type]
    tables = ((path, read(path)) for path in progress(paths))
    task_ids = {name for target in targets for name in target.allowed}
    stated = _stated(tables, output_type, layout, notes, task_ids)
    parts = [_round_events(targets, round_id) for round_id in layout.round]
    events = pl.concat([_distinct_events(stated), *parts], how="diagonal_relaxed")
    events = _wanted(
        events.unique("id", keep="first", maintain_order=True), output_type, layout, notes
    )

    tasks = _tasks(events)
    chosen = [min(targets, key=lambda target: len(target.misfits(task))) for task in tasks]
    misfits = [", ".join(target.misfits(task)) for target, task in zip(chosen, tasks, strict=True)]
    refuse_rows(
        events.with_columns(names=pl.Series(misfits, dtype=pl.String)).filter(
            pl.col("names") != ""
        ),
        Code.UNKNOWN_EVENT,
        f"tasks.json has no {output_type} task with this {{names}}. Check the value, a leading "
        "zero, and that the file is named for the round of its rows.",
    )
    described = [
        _describe(target, task, layout) for target, task in zip(chosen, tasks, strict=True)
    ]
    events = events.hstack(pl.DataFrame(described, infer_schema_length=None)).with_columns(
        pl.lit(f"The oracle output of {admin.name}").alias("resolution_rule.source")
    )
    days = [target.day(task) for target, task in zip(chosen, tasks, strict=True)]
    events = add_outcomes(
        events, pl.Series(days, dtype=pl.Date).cast(pl.String), hub, output_type, reading, notes
    )
    history = _history(output_type, events, stated, notes)
    if output_type == "pmf" and all(target.about.target_type in _ORDERED for target in chosen):
        return replace(history, kind="ordinal")
    levels = _required_levels(chosen) if output_type == "quantile" else None
    return history.at_levels(levels) if levels else history


def _required_levels(targets: list[Target]) -> list[float]:
    """The levels that every forecast must have. Scores over different levels do not compare."""
    distinct = {tuple(target.ids.required or ()) for target in targets}
    return sorted(
        set.intersection(*({float(level_name(level)) for level in of} for of in distinct))
    )


def _output_files(folder: Path, layout: Layout, notes: list[str]) -> list[Path]:
    files = [path for path in sorted(folder.glob("*/*")) if not path.name.startswith(".")]
    paths = [path for path in files if path.suffix.lower() in _FORMATS]
    others = [path for path in files if path.suffix.lower() not in _FORMATS]
    # What is named as a submission is read whatever its suffix, or its model would just vanish.
    paths += [
        path
        for path in others
        if path.is_file()
        and hub_files.split_name(path)[1] == path.parent.name
        and path.stem[0].isdigit()
    ]
    if others := [path for path in others if path not in paths]:
        notes.append(f"Left out {listed((path.name for path in others), 5)}: not model output.")
    for path in paths:
        if hub_files.split_name(path)[1] != path.parent.name:
            message = f"Name {path} for its round and its folder: ROUND-{path.parent.name}.csv."
            raise Invalid.about(None, Code.INVALID_TEXT, message)
    count = len(paths)
    if layout.models:
        models = dict.fromkeys(path.parent.name for path in paths)
        chosen = gathering.choose(layout.wanted_models, models, "--models", "model")
        paths = [path for path in paths if path.parent.name in chosen]
    if layout.round:
        paths = [path for path in paths if hub_files.split_name(path)[0] in layout.round]
    if len(paths) < count:
        notes.append(f"Left out {counted(count - len(paths), 'file')} of other models or rounds.")
    return paths


def _stated(
    tables: Iterable[tuple[Path, FileTable]],
    output_type: str,
    layout: Layout,
    notes: list[str],
    task_ids: set[str] | None = None,
) -> pl.DataFrame:
    """A row for each number, with its event's id. By default any column is a task id."""
    skipped, texts = Counter[str](), dict.fromkeys(("unit", "file", "model", "label"), pl.String)
    number = "probability" if output_type in hub_files.OF_CHANCES else "value"
    parts = [pl.DataFrame(schema={**texts, "line": pl.Int32, number: pl.Float64})]
    for path, table in tables:
        round_id, model = hub_files.split_name(path)
        if not (model := model or layout.model_id):
            message = "is not named ROUND-MODEL.csv. Rename it, or name its model with --model-id."
            table.refuse_whole(Code.MISSING, message)
        parts.append(
            hub_files.read_output(
                table, output_type, round_id=round_id, model=model, skipped=skipped
            )
        )
        notes += table.notes
    notes += [f"Left out {counted(count, 'row')} {why}." for why, count in skipped.items() if count]
    stated = pl.concat(parts, how="diagonal")
    if task_ids and (extra := sorted(set(_task_ids(stated).columns) - task_ids - {"round"})):
        notes.append(f"Left out {listed(extra)}: not task ids of a {output_type} target.")
        stated = stated.drop(TASK + name for name in extra)
    return stated.with_columns(event=hub_files.event_ids(stated.columns))


def _distinct_events(stated: pl.DataFrame) -> pl.DataFrame:
    firsts = stated.unique("event", keep="first", maintain_order=True)
    return firsts.select(pl.col("event").alias("id"), *PLACE, pl.selectors.starts_with(TASK))


def _round_events(targets: list[Target], round_id: str) -> pl.DataFrame:
    tasks = [task for target in targets for task in target.tasks(round_id)]
    if not tasks:
        raise Invalid.about("--round", Code.UNKNOWN_CHOICE, f"The hub has no round {round_id}.")
    events = pl.DataFrame(tasks, infer_schema_length=None).select(pl.all().name.prefix(TASK))
    return events.with_columns(id=hub_files.event_ids(events.columns), file=pl.lit("tasks.json"))


def _task_ids(events: pl.DataFrame) -> pl.DataFrame:
    tags = events.select(pl.selectors.starts_with(TASK))
    return tags.rename(lambda name: name.removeprefix(TASK))


def _tasks(events: pl.DataFrame) -> list[Task]:
    rows = _task_ids(events).iter_rows(named=True)
    return [{name: value for name, value in row.items() if value is not None} for row in rows]


def _wanted(
    events: pl.DataFrame, output_type: str, layout: Layout, notes: list[str]
) -> pl.DataFrame:
    if events.is_empty() or not _task_ids(events).width:
        message = (
            f"No file has rows of output type {output_type} with task ids. To define a hub's "
            "events before any forecast, use --round."
        )
        raise Invalid.about(None, Code.NO_PROBABILITIES, message)
    return events.filter(gathering.events_meeting(_task_ids(events), layout.where, notes))


def _describe(target: Target, task: Task, layout: Layout) -> dict[str, Any]:
    closes_at, resolves_at = target.closes_at(task), target.resolves_at(task)
    if closes_at is None:
        message = "In tasks.json, submissions_due is relative to something that is not a date."
        raise Invalid.about(None, Code.INVALID_TIME, message)
    if resolves_at is None and layout.horizon is not None:
        resolves_at = closes_at + to_micros(layout.horizon)
    particulars = ", ".join(f"{name} {value}" for name, value in sorted(task.items()))
    return {
        "question": f"{target.about.target_name} ({particulars})",
        "closes_at": closes_at,
        "resolves_at": resolves_at and max(closes_at, resolves_at),
        "outcomes": target.labels,
        "resolution_rule.criteria": target.about.description or target.about.target_name,
    }


def _history(
    output_type: str, events: pl.DataFrame, stated: pl.DataFrame, notes: list[str]
) -> History:
    stated = stated.filter(pl.col("event").is_in(events["id"].implode()))
    stated = gathering.without_repeats(
        stated, ["event", "model", "label"], "Remove one.", notes, "row"
    )
    kind = hub_files.KINDS[output_type]
    if output_type == "cdf":
        stated = as_bins(stated, ["event", "model"])
    if output_type in hub_files.OF_CHANCES:
        stated = gathering.distributions(stated, events)
    elif kind != "point":
        stated = gathering.quantities(stated, kind)
    return replace(History.of(kind, events, stated, notes), output_type=output_type)
