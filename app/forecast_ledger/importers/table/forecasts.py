"""Reads a table of forecasts: wide, with a column a model, or long, with a row a forecast."""

from dataclasses import replace
from functools import partial
from itertools import chain

import polars as pl

from forecast_ledger.importers import gathering
from forecast_ledger.importers.history import History, place, places, refuse_rows
from forecast_ledger.importers.layout import Layout
from forecast_ledger.importers.table import columns, values
from forecast_ledger.importers.table.advice import advised
from forecast_ledger.importers.table.conflicts import refuse_conflicts
from forecast_ledger.importers.table.events import events_of
from forecast_ledger.importers.table.joining import joined
from forecast_ledger.importers.table.models import model_columns
from forecast_ledger.importers.table.outcomes import labels_of, with_outcome
from forecast_ledger.importers.table.quantities import quantity_columns
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.phrases import counted
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.records.study_kinds import StudyKind
from forecast_ledger.tables import cells, dates, expressions
from forecast_ledger.tables.table import FileTable, folded, quoted

_UNDATED = "The forecast by {model} has no time in the column of --issued. Give it one."
_REPEATED = (
    "If they are different events, tell them apart with --id COLUMN,COLUMN; if one is an update, "
    "name the column of its time with --issued; otherwise remove one."
)


def expected_columns(layout: Layout) -> list[str]:
    usual = [
        name
        for names in (columns.USUAL_FOR_QUANTITIES if layout.kind else columns.USUAL_NAMES).values()
        for name in names
    ]
    return [*layout.named, *layout.models, *chain(*layout.columns.values()), *usual]


def read_history(
    table: FileTable, events: FileTable | None, layout: Layout, source: str
) -> History:
    """`events` is the table of `--events`, and `source` is where outcomes are said to come from."""
    for each in (table, events):
        if each is not None and not len(each):
            each.refuse_whole(Code.EMPTY_FILE, "has a header but no rows.")
    if events is not None:
        table, layout = joined(table, events, layout)
    table = table.only(gathering.meeting(table, layout.where, table.notes))
    try:
        return _read(table, layout, source)
    except Invalid as refusal:
        raise advised(refusal, table, layout, partial(_read, source=source)) from None


def _read(table: FileTable, layout: Layout, source: str) -> History:
    table = with_outcome(table, layout)
    if (weight := layout.weight) and not (table.find(weight) or expressions.is_name(weight)):
        table = expressions.with_column(table, weight, "--weight")
    layout = columns.settle(table, layout)
    refuse_conflicts(layout, table)
    if layout.value and layout.is_long:
        table = _with_forecasts(table, layout.value)
    if layout.model and layout.models:
        table = _of_models(table, layout.model, layout.wanted_models)
    labels = labels_of(table, layout)
    events, ids = events_of(table, layout, labels, source)
    rows = _rows(table, layout, ids, labels)
    stated = values.stated(
        table, rows, (quantity_columns if layout.kind else model_columns)(table, layout)
    )
    if layout.issued:
        stated = _in_time(stated, events, table.notes)

    key = [name for name in ("event", "model", "issued_at", "label") if name in stated.columns]
    if len(events) < len(table) or (layout.model and len(stated) > len(table)):
        noun = table.unit if "label" in stated else "forecast"
        stated = gathering.without_repeats(stated, key, _REPEATED, table.notes, noun)
    if layout.label:
        stated = gathering.distributions(stated, events)
    kind: StudyKind = layout.kind or "binary"
    if layout.level or layout.sample:
        stated = gathering.quantities(stated, kind)
    if layout.labels or layout.label:
        kind = "ordinal" if layout.ordinal else "categorical"
    return replace(History.of(kind, events, stated, table.notes), named_by_time=not layout.id)


def _with_forecasts(table: FileTable, column: str) -> FileTable:
    """scoringutils also has rows that hold an observation alone, with no model and no origin."""
    kept = table.only(cells.stated(table, column).is_not_null())
    if not len(kept):
        table.refuse_whole(Code.NO_PROBABILITIES, f"has no forecast in {quoted(column)}.")
    if left := len(table) - len(kept):
        table.notes.append(f"Left out {counted(left, table.unit)} with no forecast.")
    return kept


def _of_models(table: FileTable, column: str, names: list[str]) -> FileTable:
    models = cells.coded(table, column, "a model")
    chosen = gathering.choose(names, models.unique(maintain_order=True), "--models", "model")
    kept = table.only(models.is_in(chosen))
    table.notes.append(f"Left out {counted(len(table) - len(kept), table.unit)} of other models.")
    return kept


def _rows(
    table: FileTable, layout: Layout, ids: pl.Series, labels: pl.Series | None
) -> pl.DataFrame:
    """What each row says of all the forecasts on it."""
    rows = places(table, coded=True).with_columns(event=ids)
    if layout.issued:
        rows = rows.with_columns(issued_at=dates.instants(table, layout.issued))
    if labels is not None:
        rows = rows.with_columns(label=labels)
    elif layout.level:
        rows = rows.with_columns(label=gathering.levels_of(table, layout.level))
    elif layout.sample:
        rows = rows.with_columns(label=cells.coded(table, layout.sample, "the number of its draw"))
    for version in columns.VERSIONS:
        if column := table.find(version):
            rows = rows.with_columns(cells.texts(table, column).alias(version))
    if layout.model:
        models = cells.coded(table, layout.model, "a model")
        if not (layout.models or layout.exact_names):
            _refuse_lookalikes(table, models)
        rows = rows.with_columns(model=models)
    return rows


def _in_time(stated: pl.DataFrame, events: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    refuse_rows(stated.filter(pl.col("issued_at").is_null()), Code.MISSING, _UNDATED)
    late = stated["issued_at"] > events["closes_at"].gather(stated["event"].to_physical())
    if not late.any():
        return stated
    count = counted(stated.filter(late).n_unique(["event", "model", "issued_at"]), "late forecast")
    first = place(stated, late.arg_true()[0])
    notes.append(f"Left out {count}, made after the event closed, the first on {first}.")
    return stated.filter(~late)


def _refuse_lookalikes(table: FileTable, models: pl.Series) -> None:
    """A slip in one model's name would otherwise make a second model of it."""
    spellings: dict[str, list[str]] = {}
    for name in (names := models.unique(maintain_order=True)):
        spellings.setdefault(folded(name).rstrip("."), []).append(name)
    if clashes := [alike for alike in spellings.values() if len(alike) > 1]:
        firsts = dict(zip(names, models.arg_unique(), strict=True))
        shown = "; ".join(
            " and ".join(f"{quoted(name)} ({table.place(firsts[name])})" for name in alike)
            for alike in clashes
        )
        message = (
            f"has models whose names differ only in case or spacing: {shown}. Spell each one way "
            "or, if all are different models, add --exact-names."
        )
        table.refuse_whole(Code.AMBIGUOUS_MODEL, message)
