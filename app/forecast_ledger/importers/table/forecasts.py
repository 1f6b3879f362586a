"""Reads a table of forecasts: wide, with a column a model, or long, with a row a forecast."""

from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import numpy as np
import polars as pl

from forecast_ledger.importers import gathering
from forecast_ledger.importers.history import History, places, refuse_rows
from forecast_ledger.importers.layout import Layout
from forecast_ledger.importers.table import columns
from forecast_ledger.importers.table.events import TableEvents
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.phrases import counted
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.records.study_kinds import StudyKind
from forecast_ledger.scoring.arrays import Mask
from forecast_ledger.tables import cells, dates
from forecast_ledger.tables.table import FileTable, folded, listed

_UNDATED = "The forecast by {model} has no time in the column of --issued. Give it one."
_REPEATED = (
    "If they are different events, tell them apart with --id COLUMN,COLUMN; if one is an update, "
    "name the column of its time with --issued; otherwise remove one."
)


def expected_columns(layout: Layout) -> list[str]:
    usual = [name for names in columns.USUAL_NAMES.values() for name in names]
    return [*layout.columns, *layout.models, *usual]


def read_history(table: FileTable, layout: Layout, path: Path) -> History:
    if not len(table):
        table.refuse_whole(Code.EMPTY_FILE, "has a header but no rows.")
    table = table.only(gathering.meeting(table.cells, layout.where, table.unit, table.notes))
    layout = columns.settle(table, layout)
    _check(layout)
    if layout.model and layout.models:
        table = _of_models(table, layout.model, layout.wanted_models)
    of_models = columns.probability_columns(table, layout)
    found = TableEvents(table, layout)
    events = found.frame(source=path.name)
    stated = _stated(table, layout, found, of_models)

    kind: StudyKind = "binary"
    if layout.labels or layout.label:
        kind = "ordinal" if layout.ordinal else "categorical"
    key = [name for name in ("event", "model", "issued_at", "label") if name in stated.columns]
    if len(events) < len(table):
        gathering.refuse_repeats(stated, key, _REPEATED)
    forecasts = stated if kind == "binary" else gathering.distributions(stated, events)
    return History.of(kind, events, forecasts, table.notes)


def _check(layout: Layout) -> None:
    for option, wrong, message in (
        ("--ordinal", layout.ordinal and not layout.labels, "Give their order with --labels."),
        ("--resolves", layout.resolves and layout.horizon is not None, "Use this or --horizon."),
        (
            "--time",
            not layout.time and (layout.resolves or layout.issued or layout.horizon is not None),
            "Name the column that holds each event's origin, from which other times are reckoned.",
        ),
        (
            "--probability",
            layout.probability and layout.labels and not layout.label,
            "One column holds one label's probability. Name the column of labels with --label.",
        ),
        (
            "--models",
            layout.probability and layout.models and not layout.model,
            "Name the column that holds these ids with --model, or leave out --probability.",
        ),
    ):
        if wrong:
            raise Invalid.about(option, Code.NOT_ALLOWED, message)


def _of_models(table: FileTable, column: str, names: list[str]) -> FileTable:
    models = cells.required(table, column, cells.texts(table, column), "a model")
    chosen = gathering.choose(names, models.unique(maintain_order=True), "--models", "model")
    kept = table.only(models.is_in(chosen))
    table.notes.append(f"Left out {counted(len(table) - len(kept), table.unit)} of other models.")
    return kept


def _stated(
    table: FileTable, layout: Layout, events: TableEvents, of_models: columns.ModelColumns
) -> pl.DataFrame:
    """A row for each probability in the table."""
    rows = places(table).with_columns(event=events.ids)
    if layout.issued:
        rows = rows.with_columns(issued_at=dates.instants(table, layout.issued))
    if events.labels is not None:
        rows = rows.with_columns(label=events.labels)
    for version in columns.VERSIONS:
        if column := table.find(version):
            rows = rows.with_columns(cells.texts(table, column).alias(version))
    if layout.model:
        models = cells.required(table, layout.model, cells.texts(table, layout.model), "a model")
        if not layout.models:
            _refuse_lookalikes(table, layout.model, models)

        rows = rows.with_columns(model=models)
    stated = _stacked(table, rows, of_models)
    if layout.issued:
        refuse_rows(stated.filter(pl.col("issued_at").is_null()), Code.MISSING, _UNDATED)
    if table.reading.percent:
        _refuse_mixed_scales(table, of_models, stated)
    return stated


def _stacked(table: FileTable, rows: pl.DataFrame, of_models: columns.ModelColumns) -> pl.DataFrame:
    """Each cell that holds a probability, with its row of `rows` and its column's meaning."""
    heads = [(model, *pair) for model, of in of_models.items() for pair in of.items()]
    models, labels, names = zip(*heads, strict=True)
    values = np.concatenate([cells.probabilities(table, name).to_numpy() for name in names])
    blank = np.isnan(values)
    _note_gaps(table, names, blank.reshape(len(names), len(table)))
    of_column, of_row = np.divmod(np.flatnonzero(~blank), len(table))
    stated = rows[of_row].with_columns(probability=values[~blank])
    for name, of_heads in (("model", models), ("label", labels)):
        if name not in rows.columns and of_heads[0] is not None:
            stated = stated.with_columns(pl.Series(name, of_heads).gather(of_column))
    return stated


def _refuse_mixed_scales(
    table: FileTable, of_models: columns.ModelColumns, stated: pl.DataFrame
) -> None:
    """A model that never passes 1%, among others that do, most likely wrote fractions."""
    highest = stated.group_by("model", maintain_order=True).agg(pl.col("probability").max())
    low = highest.filter(pl.col("probability").is_between(0, 0.01, closed="right"))["model"]
    signed = any(
        table[c].str.ends_with("%").any() for of in of_models.values() for c in of.values()
    )
    if len(low) and not signed and (highest["probability"] > 0.1).any():
        message = (
            f"has nothing over 1 for {listed(low)}, which --percent would read as under 1%, but "
            "other models pass 10%. Put all on one scale, or write % after each percentage."
        )
        table.refuse_whole(Code.AMBIGUOUS_NUMBER, message)


def _note_gaps(table: FileTable, names: Sequence[str], blank: Mask) -> None:
    if blank.any():
        count = counted(int(np.count_nonzero(blank)), "cell")
        with_gaps = listed(compress(names, np.asarray(blank.any(1))), 10)
        first = table.place(int(blank.any(0).argmax()))
        table.notes.append(f"No forecast in {count} of {with_gaps}, the first on {first}.")


def _refuse_lookalikes(table: FileTable, column: str, models: pl.Series) -> None:
    """A slip in one model's name would otherwise make a second model of it."""
    first: dict[str, str] = {}
    for model in models.unique(maintain_order=True):
        if (other := first.setdefault(folded(model).rstrip("."), model)) != model:
            advice = (
                f", but an earlier one has {listed([other])}. Spell them alike or, if they are "
                "two models, list every model with --models."
            )
            table.refuse(models == model, column, Code.AMBIGUOUS_MODEL, advice)
