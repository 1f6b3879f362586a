"""The outcome on each row of a table: yes or no, a label, a number, or void."""

import polars as pl

from forecast_ledger.importers.gathering import comparable, whole
from forecast_ledger.importers.layout import Layout
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.phrases import counted
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.tables import cells, expressions, numerals
from forecast_ledger.tables.table import FileTable, listed

VOID = "\0"
"""Marks a void in a column of outcomes. No cell can hold it."""


def with_outcome(table: FileTable, layout: Layout) -> FileTable:
    """Adds a column of outcomes, if `--outcome` is an expression or a column for each label."""
    text = layout.outcome
    if not text or table.find(text) or expressions.is_name(text):
        return table
    names = [name.strip() for name in text.split(",")]
    if not all(map(table.find, names)):
        return expressions.with_column(table, text, "--outcome")
    if len(names) != len(layout.labels):
        message = "Name one column of 0 and 1 for each of the --labels, in their order."
        raise Invalid.about("--outcome", Code.MISSING_LABEL, message)
    names = list(map(table.column, names))
    outcomes = _from_flags(table, layout, names)
    return table.with_auxiliary(outcomes.alias(text), using=names)


def _from_flags(table: FileTable, layout: Layout, names: list[str]) -> pl.Series:
    void = pl.DataFrame([_void(table, name, layout.void) for name in names]).max_horizontal()
    table = _without(table, names, void)
    flags = pl.DataFrame([cells.truths(table, name).alias(str(n)) for n, name in enumerate(names)])
    stated = flags.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    advice = f", but just one of {listed(names)} must be 1, or all be blank until one has occurred."
    marks = flags.select(pl.sum_horizontal(pl.all())).to_series()
    table.refuse(stated & (marks != 1), names[0], Code.INVALID_OUTCOME, advice)
    marked = (pl.when(str(n)).then(pl.lit(label)) for n, label in enumerate(layout.labels))
    labels = flags.select(pl.coalesce(marked)).to_series()
    return labels.scatter(void.arg_true(), layout.void[0]) if layout.void else labels


def labels_of(table: FileTable, layout: Layout) -> pl.Series | None:
    """The label of each row, if each label has a row."""
    if not layout.label:
        return None
    written = cells.required(table, layout.label, cells.texts(table, layout.label), "a label")
    return (
        as_labels(table, layout.label, written, pl.Series(layout.labels))
        if layout.labels
        else written
    )


def outcomes_of(
    table: FileTable, layout: Layout, column: str, events: pl.Series, labels: pl.Series | None
) -> pl.Series:
    """`events` and `labels` are those of each row, the second only if each label has a row."""
    _refuse_ties_as_gaps(table, column)
    void = _void(table, column, layout.void)
    table = _without(table, [column], void)
    if layout.kind:
        found = cells.numbers(table, column).cast(pl.String)
    elif layout.labels or labels is not None:
        marked = None if labels is None else _marked(table, column, events, labels)
        known = pl.Series(layout.labels or labels)
        written = cells.texts(table, column)
        found = as_labels(table, column, written, known, gaps=True) if marked is None else marked
    else:
        advice = (
            " For a tie or a cancellation use --void VALUE, and for labels --labels. --outcome "
            f'also takes an expression, such as "{column} > 0" or "{column} = \'VALUE\'".'
        )
        found = cells.truths(table, column, advice).cast(pl.String)
    return found.scatter(void.arg_true(), VOID) if void.any() else found


def _void(table: FileTable, column: str, values: list[str]) -> pl.Series:
    if not values:
        return pl.repeat(False, len(table), eager=True).alias(column)
    distinct, wanted = table[column].drop_nulls().unique(), pl.Series(values)
    same = comparable(distinct).is_in(comparable(wanted).implode())
    same |= numerals.parse(distinct).is_in(numerals.parse(wanted).implode()).fill_null(False)
    void = table[column].is_in(distinct.filter(same).implode())
    return void.fill_null("" in values)


def _without(table: FileTable, columns: list[str], where: pl.Series) -> FileTable:
    return table.with_auxiliary(*(cells.blank(table[name], where) for name in columns))


def _refuse_ties_as_gaps(table: FileTable, column: str) -> None:
    """`--missing 0.5` would also take away every forecast of 0.5."""
    for text in table.reading.missing:
        if (
            0 < (numerals.parse(pl.Series([text]))[0] or 0) < 1
            and _void(table, column, [text]).any()
        ):
            message = f"This would also drop forecasts of {text}. For outcomes, use --void {text}."
            raise Invalid.about("--missing", Code.NOT_ALLOWED, message)


def _marked(
    table: FileTable, column: str, events: pl.Series, labels: pl.Series
) -> pl.Series | None:
    """The outcomes, if the column has 1 beside the label that occurred and 0 elsewhere."""
    flags, unreadable = cells.loose_truths(table, column)
    if unreadable.any():
        return None
    rows = events.to_frame("event")
    occurred = rows.with_columns(flag=flags).select(pl.col("flag").any().over("event")).to_series()
    lone = occurred & flags.is_null()
    if lone.any() and not (~flags).any() and labels.is_in(["1"]).any():
        advice = ", so 1 could be a label or a mark. Fill in the column on every row."
        table.refuse(lone, column, Code.INVALID_OUTCOME, advice)
    if not (occurred & ~flags).any():  # As labels, each event has just one.
        return None
    advice = ", as have all its event's labels. Mark the one that occurred, or leave all blank."
    table.refuse(~flags & ~occurred, column, Code.INVALID_OUTCOME, advice)
    outcomes = cells.blank(labels, ~flags.fill_null(False))
    winners = rows.with_columns(won=outcomes).select(pl.col("won").max().over("event")).to_series()
    advice = ", but another row says that this label occurred. Correct one of them."
    table.refuse(~flags & (labels == winners), column, Code.INVALID_OUTCOME, advice)
    return outcomes


def as_labels(
    table: FileTable, column: str, written: pl.Series, known: pl.Series, *, gaps: bool = False
) -> pl.Series:
    """Each cell as the label that it spells, exactly or else in another case."""
    known = known.unique(maintain_order=True)
    loose = whole(known.str.to_lowercase())
    clear = loose.is_unique()
    labels = cells.mapped(written, known, known).fill_null(
        cells.mapped(whole(written.str.to_lowercase()), loose.filter(clear), known.filter(clear))
    )
    stated = cells.stated(table, column) if gaps else written
    advice = f", which is none of the {counted(len(known), 'label')}: {listed(known)}."
    table.refuse(labels.is_null() & stated.is_not_null(), column, Code.UNKNOWN_LABEL, advice)
    return labels
