"""Joins a table of forecasts to a second one, which has each event's times and outcome."""

from dataclasses import replace

import numpy as np
import polars as pl

from forecast_ledger.importers.gathering import whole
from forecast_ledger.importers.layout import Layout
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.phrases import counted
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.tables import cells
from forecast_ledger.tables.table import FileTable, folded, listed

_FORECAST = "forecast"


def joined(table: FileTable, events: FileTable, layout: Layout) -> tuple[FileTable, Layout]:
    """Each forecast's row with its event's cells, which win where both tables have a column.

    An id is a column of both tables, or OURS=THEIRS. If the forecasts lack it, and their headings
    are its values, they are a sheet with a column for each event.
    """
    pairs = [name.partition("=") for name in layout.id or [_key(table, events)]]
    theirs = [events.column(right or left) for left, _, right in pairs]
    if len(pairs) == 1 and not table.find(pairs[0][0]):
        table = _unpivoted(table, events, theirs[0])
        part = "value" if layout.kind else "probability"
        layout, ours = layout.model_copy(update={part: _FORECAST}), theirs
    else:
        ours = [table.column(left) for left, _, _ in pairs]

    events = events.only(events.cells.select(pl.struct(pl.all()).is_first_distinct()).to_series())
    keys, wanted = _keys(events, theirs), _keys(table, ours)
    advice = ", as an earlier row has. Give each event one row."
    events.refuse(
        ~keys.is_first_distinct() & keys.is_not_null(), theirs[0], Code.DUPLICATE_ROW, advice
    )
    rows = cells.mapped(wanted, keys.drop_nulls(), keys.is_not_null().arg_true())
    table.notes.extend(events.notes)
    if rows.has_nulls():
        unknown = listed(
            table[ours[0]].filter(rows.is_null()).fill_null("").unique(maintain_order=True), 3
        )
        if not rows.count():
            message = f"has none of the forecasts' ids, such as {unknown}, in {listed(theirs)}."
            events.refuse_whole(Code.UNKNOWN_EVENT, f"{message} Check --id.")
        left = counted(rows.null_count(), table.unit)
        table.notes.append(f"Left out {left} of events that {events.name} lacks: {unknown}.")
    if unasked := len(events) - rows.drop_nulls().n_unique():
        table.notes.append(f"Left out {counted(unasked, 'event')} that no one forecast.")
    table, events = table.only(rows.is_not_null()), events.take(rows.drop_nulls())

    clashing = {name: f"forecasts.{name}" for name in table.columns if events.find(name)}
    if shadowed := [name for name in clashing if name not in ours]:
        table.notes.append(
            f"Took {listed(shadowed)} from {events.name}. The forecasts' own are "
            f"{listed(map(clashing.__getitem__, shadowed))}."
        )
    table = replace(
        table,
        cells=table.cells.rename(clashing).hstack(events.cells),
        joined=events,
        auxiliary=table.auxiliary.union(
            events.columns, (clashing.get(name, name) for name in ours)
        ),
    )
    return table, layout.model_copy(update={"id": theirs})


def _key(table: FileTable, events: FileTable) -> str:
    """The one column that both have, or else the one whose values head the forecasts' columns.

    Of several that both have, only one that tells the events apart could be their id.
    """
    shared = [name for name in events.columns if table.find(name)]
    if len(shared) > 1:
        shared = [name for name in shared if events[name].is_unique().all()] or shared
    heading = [name for name in events.columns if _headings(table, events, name)]
    if len(found := shared or heading) != 1:
        message = (
            f"Name the column that identifies an event, or the two as FORECASTS=EVENTS. The "
            f"forecasts' columns are {listed(table.columns)}, "
            f"and the events' {listed(events.columns)}."
        )
        raise Invalid.about("--id", Code.MISSING, message)
    return found[0]


def _keys(table: FileTable, columns: list[str]) -> pl.Series:
    parts = [whole(cells.texts(table, name)) for name in columns]
    return pl.select(pl.concat_str(parts, separator="\0")).to_series()


def _headings(table: FileTable, events: FileTable, key: str) -> dict[str, str]:
    """The headings that are ids of events, exactly or else in another case, with those ids."""
    ids = _keys(events, [key]).drop_nulls()
    spellings = {folded(event): event for event in ids} | {event: event for event in ids}
    found = {name: spellings.get(name) or spellings.get(folded(name)) for name in table.columns}
    return {name: event for name, event in found.items() if event}


def _unpivoted(table: FileTable, events: FileTable, key: str) -> FileTable:
    """A row for each cell under a heading that is an event's id."""
    ids = _headings(table, events, key)
    if not (headings := list(ids)):
        table.column(key)
    rest = [name for name in table.columns if name not in {*headings, _FORECAST}]
    table.notes.append(
        f"Took {counted(len(headings), 'column')} as events. The others are {listed(rest)}."
    )
    values = pl.concat([table[name] for name in headings])
    of_heading, rows = np.divmod(np.arange(len(values)), len(table))
    long = replace(table, cells=table.cells.select(*rest, headings[0])).take(pl.Series(rows))
    added = {key: pl.Series(list(ids.values())).gather(of_heading), _FORECAST: values}
    return replace(long, cells=long.cells.with_columns(**added).select(*rest, *added))
