"""The events of a table, and their outcomes. An event may be on one row or on many."""

import numpy as np
import polars as pl

from forecast_ledger.importers.history import places
from forecast_ledger.importers.layout import Layout
from forecast_ledger.importers.table.outcomes import VOID, outcomes_of
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.phrases import in_words
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.records.times import to_micros
from forecast_ledger.tables import cells, dates
from forecast_ledger.tables.stacking import FILE
from forecast_ledger.tables.table import FileTable, quoted


def events_of(
    table: FileTable, layout: Layout, labels: pl.Series | None, source: str
) -> tuple[pl.DataFrame, pl.Series]:
    """The events, and the id of each row's, coded as its row among them.

    `labels` are those of the rows, if each label has one. A row that says of its event just what
    the event's first row does is not read again.
    """
    keys = layout.id or [*filter(None, [layout.time])]
    if not (keys and layout.is_long):
        found = _Events(table, layout, labels)
        return found.frame(source), found.ids
    row = pl.int_range(pl.len(), dtype=pl.UInt32)
    keyed = table.cells.select(row.alias("\0"), *keys)  # No heading can have that name.
    firsts = keyed.select(pl.first().first().over(keys)).to_series()
    single = (layout.time, layout.resolves, layout.question, layout.weight, layout.outcome)
    about = {*filter(None, [*single, layout.label]), *layout.tags, *layout.covariates} - {*keys}
    differing = (pl.col(name).ne_missing(pl.col(name).gather(firsts)) for name in about)
    telling = table.cells.select(pl.any_horizontal(row == firsts, *differing)).to_series()
    found = _Events(table.only(telling), layout, None if labels is None else labels.filter(telling))
    return found.frame(source), found.ids.gather((telling.cum_sum() - 1).gather(firsts))


class _Events:
    def __init__(self, table: FileTable, layout: Layout, labels: pl.Series | None) -> None:
        self._table, self._layout, self._labels = table, layout, labels
        self._times = self._instants(layout.time) if layout.time else None
        ids = self._ids().alias("event")
        self._firsts = ids.is_first_distinct()
        self._distinct = ids.filter(self._firsts)
        self.ids = ids.cast(pl.Enum(self._distinct))
        """The event of each row, coded as its row in `frame`."""
        self._numbers = self.ids.to_physical().to_numpy()

    def frame(self, source: str) -> pl.DataFrame:
        table, layout = self._table, self._layout
        fields: dict[str, pl.Series] = {}
        if layout.time and self._times is not None:
            advice = " If it is the time of an update, name it with --issued and not --time."
            fields["closes_at"] = self._shared(layout.time, self._times, advice)
        if layout.resolves:
            fields["resolves_at"] = self._shared(layout.resolves, self._instants(layout.resolves))
        elif layout.horizon is not None:
            fields["resolves_at"] = fields["closes_at"] + to_micros(layout.horizon)
        if layout.question:
            fields["question"] = self._shared(layout.question, cells.texts(table, layout.question))
        if layout.weight:
            weights = cells.numbers(table, layout.weight)
            cells.required(table, layout.weight, weights, "a weight")
            fields["weight"] = self._shared(layout.weight, weights)
        for column in layout.tags:
            fields[f"tags.{column}"] = self._shared(column, cells.texts(table, column))
        for column in layout.covariates:
            fields[f"covariates.{column}"] = self._shared(column, cells.numbers(table, column))
        if layout.outcome:
            stated = outcomes_of(table, layout, layout.outcome, self.ids, self._labels)
            outcomes = self._shared(layout.outcome, stated)
            fields["outcome"] = cells.blank(outcomes, void := outcomes == VOID)
            if void.any():
                reason = f"Its outcome in {source} is {in_words(layout.void, 'or')}."
                fields["reason"] = pl.select(pl.when(void).then(pl.lit(reason))).to_series()
        events = places(table).filter(self._firsts)
        events = events.with_columns(**fields, id=self._distinct, source=pl.lit(source))
        if layout.labels:
            return events.with_columns(outcomes=pl.lit(layout.labels))
        if self._labels is not None:
            listing = pl.DataFrame({"event": self.ids, "label": self._labels}).group_by(
                "event", maintain_order=True
            )
            return events.with_columns(
                outcomes=listing.agg(pl.col("label").unique(maintain_order=True))["label"]
            )
        return events

    def _instants(self, column: str) -> pl.Series:
        return cells.required(self._table, column, dates.instants(self._table, column), "a time")

    def _ids(self) -> pl.Series:
        table, layout = self._table, self._layout
        parts = [cells.texts(table, column) for column in layout.id]
        if len(parts) == 1:
            return cells.required(table, layout.id[0], parts[0], "an event's id")
        if parts:
            escaped = [part.fill_null("").str.replace_all(r"[\\/]", r"\$0") for part in parts]
            ids = pl.select(pl.concat_str(escaped, separator="/")).to_series()
            unnamed = cells.blank(ids, ids.str.len_bytes() < len(parts))
            return cells.required(table, layout.id[0], unnamed, "an event's id")
        row_each = not layout.is_long
        if self._times is None:
            if not row_each:
                message = "Name the columns that tell one event from another, or use --time."
                raise Invalid.about("--id", Code.MISSING, message)
            ids = f"{table.unit} " + table.lines.cast(pl.String)
            return ids if table.files is None else ids + " of " + table.files
        ids = dates.spell_days(self._times, table.reading.timezone or "UTC")
        if not row_each or ids.n_unique() == len(ids):
            return ids
        if table.files is not None and _same_in_each(ids, table.files):
            message = (
                f"Every file has the same times. If each is one model's, add --model {FILE}. "
                f"If they are about different events, add --id {FILE},{layout.time}."
            )
            raise Invalid.about(None, Code.AMBIGUOUS_COLUMN, message)
        table.notes.append(
            f"Each {table.unit} is an event of its own, though {len(ids) - ids.n_unique():,} "
            "repeat the time of an earlier one. To tell events apart by other columns, use --id."
        )
        turn, name = pl.int_range(1, pl.len() + 1).over("id"), pl.col("id")
        numbered = pl.when(turn > 1).then(pl.format("{} #{}", name, turn)).otherwise(name)
        return ids.to_frame("id").select(numbered).to_series()

    def _shared(self, column: str, values: pl.Series, advice: str = "") -> pl.Series:
        """The one value of each event, on which all its rows that have a value must agree."""
        if self._firsts.all():
            return values
        stating = values.is_not_null().arg_true().to_numpy()
        first_of = np.full(len(self._distinct), len(values))
        np.minimum.at(first_of, self._numbers[stating], stating)
        firsts = cells.blank(pl.Series(first_of), pl.Series(first_of == len(values)))
        shared = values.gather(firsts)

        def disagreement(row: int) -> str:
            first = self._table.place(firsts[int(self._numbers[row])], column)
            return (
                f", at odds with {first}, which is also about the event {quoted(self.ids[row])}. "
                f"If they are different events, tell them apart with --id COLUMN,COLUMN.{advice}"
            )

        at_odds = values != shared.gather(self._numbers)
        self._table.refuse(at_odds, column, Code.INCONSISTENT_EVENT, disagreement)
        return shared


def _same_in_each(ids: pl.Series, files: pl.Series) -> bool:
    pairs = pl.DataFrame({"id": ids, "file": files}).n_unique()
    return files.n_unique() > 1 and pairs >= 0.9 * ids.n_unique() * files.n_unique()
