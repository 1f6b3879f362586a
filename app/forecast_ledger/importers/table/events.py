"""The events of a table, and their outcomes. An event may be on one row or on many."""

import polars as pl

from forecast_ledger.importers.gathering import whole
from forecast_ledger.importers.history import places
from forecast_ledger.importers.layout import Layout
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.phrases import counted
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.records.times import to_micros
from forecast_ledger.tables import cells, dates
from forecast_ledger.tables.table import FileTable, listed, quoted


class TableEvents:
    def __init__(self, table: FileTable, layout: Layout) -> None:
        self._table, self._layout = table, layout
        self._times = self._instants(layout.time) if layout.time else None
        self.ids = self._ids().alias("event")
        """The event of each row."""
        self._rows = self.ids.to_frame().with_row_index("row")
        self._firsts = self.ids.is_first_distinct()
        self.labels: pl.Series | None = None
        """The label of each row, if each label has a row."""
        if layout.label:
            written = cells.required(
                table, layout.label, cells.texts(table, layout.label), "a label"
            )
            self.labels = self._as_labels(layout.label, written) if layout.labels else written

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
            fields["outcome"] = self._shared(layout.outcome, self._outcomes(layout.outcome))
        events = places(table).with_columns(id=self.ids).filter(self._firsts)
        events = events.with_columns(**fields, source=pl.lit(source))
        if layout.labels:
            return events.with_columns(outcomes=pl.lit(layout.labels))
        if self.labels is not None:
            listing = self._rows.with_columns(label=self.labels).group_by(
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
        row_each = not (layout.model or layout.label or layout.issued)
        if self._times is None:
            if not row_each:
                message = "Name the columns that tell one event from another, or use --time."
                raise Invalid.about("--id", Code.MISSING, message)
            return f"{table.unit} " + table.lines.cast(pl.String)
        ids = dates.spell_days(self._times, table.reading.timezone or "UTC")
        if not row_each or ids.n_unique() == len(ids):
            return ids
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
        stating = pl.col("row").filter(pl.col("value").is_not_null()).first().over("event")
        firsts = self._rows.with_columns(value=values).select(stating).to_series()
        shared = values.gather(firsts)

        def disagreement(row: int) -> str:
            return (
                f", at odds with {self._table.place(firsts[row])}, which is also about the event "
                f"{quoted(self.ids[row])}. If they are different events, tell them apart with "
                f"--id COLUMN,COLUMN.{advice}"
            )

        self._table.refuse(values != shared, column, Code.INCONSISTENT_EVENT, disagreement)
        return shared.filter(self._firsts)

    def _outcomes(self, column: str) -> pl.Series:
        table, layout = self._table, self._layout
        if not layout.labels and self.labels is None:
            advice = " If outcomes are labels, list them with --labels."
            return cells.truths(table, column, advice).cast(pl.String)
        flags, unreadable = cells.loose_truths(table, column)
        if self.labels is not None and not unreadable.any():
            marks = self._rows.with_columns(flag=flags).select(pl.col("flag").any().over("event"))
            occurred = marks.to_series()
            lone = occurred & flags.is_null()
            if lone.any() and not (~flags).any() and self.labels.is_in(["1"]).any():
                advice = ", so 1 could be a label or a mark. Fill in the column on every row."
                table.refuse(lone, column, Code.INVALID_OUTCOME, advice)
            if (occurred & ~flags).any():  # Had these been labels, each event would have just one.
                return self._marked(column, self.labels, flags, occurred)
        return self._as_labels(column, cells.texts(table, column), gaps=True)

    def _marked(
        self, column: str, labels: pl.Series, flags: pl.Series, occurred: pl.Series
    ) -> pl.Series:
        """Outcomes from a column that has 1 beside the label that occurred, and 0 elsewhere."""
        advice = ", as have all its event's labels. Mark the one that occurred, or leave all blank."
        self._table.refuse(~flags & ~occurred, column, Code.INVALID_OUTCOME, advice)
        outcomes = cells.blank(labels, ~flags.fill_null(False))
        winners = self._rows.with_columns(won=outcomes).select(pl.col("won").max().over("event"))
        advice = ", but another row says that this label occurred. Correct one of them."
        self._table.refuse(
            ~flags & (labels == winners.to_series()), column, Code.INVALID_OUTCOME, advice
        )
        return outcomes

    def _as_labels(self, column: str, written: pl.Series, *, gaps: bool = False) -> pl.Series:
        """Each cell as the label that it spells, exactly or else in another case."""
        known = pl.Series(self._layout.labels or self.labels).unique(maintain_order=True)
        loose = whole(known.str.to_lowercase())
        clear = loose.is_unique()
        labels = cells.mapped(written, known, known).fill_null(
            cells.mapped(
                whole(written.str.to_lowercase()), loose.filter(clear), known.filter(clear)
            )
        )
        stated = cells.stated(self._table, column) if gaps else written
        advice = f", which is none of the {counted(len(known), 'label')}: {listed(known)}."
        self._table.refuse(
            labels.is_null() & stated.is_not_null(), column, Code.UNKNOWN_LABEL, advice
        )
        return labels
