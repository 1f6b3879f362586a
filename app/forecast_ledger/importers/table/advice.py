"""When a table cannot be read as it stands, finds the nearest options with which it can."""

import shlex
from collections.abc import Callable, Iterator
from dataclasses import replace
from difflib import get_close_matches
from itertools import islice
from typing import Any, Self

import polars as pl

from forecast_ledger.importers.history import History
from forecast_ledger.importers.layout import Layout
from forecast_ledger.importers.table.surveys import FORECAST_WORDS, survey, words
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import MOST_SLACK
from forecast_ledger.records.refusals import Invalid, Refusal
from forecast_ledger.tables import cells
from forecast_ledger.tables.table import FileTable, listed

Options = dict[str, Any]

_OF_LAYOUT = {
    *(Code.MISSING, Code.MISSING_COLUMN, Code.NO_PROBABILITIES, Code.AMBIGUOUS_COLUMN),
    *(Code.INVALID_OUTCOME, Code.DUPLICATE_ROW, Code.INCONSISTENT_EVENT),
}
_OUTCOME = {
    *("outcome", "result", "ftr", "resolution", "won", "win", "happened", "occurred", "y"),
    *("obs", "observed", "observation", "actual", "truth", "realization", "realisation"),
}
_VOID = r"(?i)^(0?[.,]5|tie|draw|push|void|cancel.*|annul.*|ambiguous|postponed|abandoned)$"
_ROWS, _STEPS, _LABELS = 20_000, 4, 20


class Unsettled(Invalid):
    """A table that cannot be read as it stands, but can with these further options."""

    options: Options

    @classmethod
    def with_options(cls, code: Code, message: str, options: Options) -> Self:
        refusal = cls.about(None, code, message)
        refusal.options = options
        return refusal

    @property
    def arguments(self) -> list[str]:
        """The options as they are typed in a shell."""
        typed = []
        for name, value in self.options.items():
            flag = "--" + name.replace("_", "-")
            if name == "void":
                typed += [word for each in value for word in (flag, each)]
            else:
                typed += (
                    [flag]
                    if value is True
                    else [flag, ",".join(value) if isinstance(value, list) else value]
                )
        return typed


def advised(
    refusal: Invalid, table: FileTable, layout: Layout, read: Callable[[FileTable, Layout], History]
) -> Invalid:
    """The refusal with the table's columns, and with options that `read` was seen to accept."""
    if not refusal.faults or (first := refusal.faults[0]).code not in _OF_LAYOUT:
        return refusal
    sample = table.take(pl.int_range(min(len(table), _ROWS), eager=True))

    def search(refused: Refusal, added: Options) -> Options:
        for remedy in _remedies(refused, sample, layout.model_copy(update=added)):
            if remedy.keys() & added.keys() or len(added) >= _STEPS:
                continue
            options = added | remedy
            reading = sample.reading.model_copy(
                update={"percent": True} if "percent" in options else {}
            )
            try:
                tried = replace(sample, reading=reading, notes=[])
                if _has_every_label(read(tried, layout.model_copy(update=options)).forecasts):
                    return options
            except Refusal as again:
                if found := search(again, options):
                    return found
        return {}

    if "columns are" not in first.message:
        first.message += f" The columns are {listed(table.columns, 40)}."
    if not (options := search(refusal, {})):
        return Invalid.of(refusal.faults)
    typed = shlex.join(Unsettled.with_options(Code(first.code), "-", options).arguments)
    return Unsettled.with_options(Code(first.code), f"{first} It can be read with {typed}", options)


def _remedies(refusal: Refusal, table: FileTable, layout: Layout) -> Iterator[Options]:
    """Only what the headings bear out, since any column of 0 and 1 would give some board."""
    code = refusal.faults[0].code if refusal.faults else None
    outcome = table.find(layout.outcome or "outcome")
    if not layout.kind and (kind := _kind_by_headings(table)):
        yield {"kind": kind}
    elif isinstance(refusal, Unsettled):
        yield from filter(None, [refusal.options])
    elif code == Code.MISSING and not outcome:
        yield from [{"outcome": name} for name in table.columns if words(name) & _OUTCOME][:5]
    elif code == Code.MISSING_COLUMN:
        for part in ("outcome", "time", "resolves", "issued", "model", "probability", "label"):
            if (name := getattr(layout, part)) and not table.find(name):
                yield from ({part: near} for near in get_close_matches(name, table.columns, 1, 0.8))
    elif code in (Code.INVALID_OUTCOME, Code.NO_PROBABILITIES) and outcome and not layout.labels:
        truths, unreadable = cells.loose_truths(table, outcome)
        strays = table[outcome].filter(unreadable).unique(maintain_order=True)
        if truths.n_unique() > 2 and len(strays) and strays.str.contains(_VOID).all():
            yield {"void": strays.to_list()}
        elif (
            len(strays)
            and (labels := cells.stated(table, outcome).drop_nulls()).n_unique() <= _LABELS
        ):
            yield from (
                {"labels": of} for of in _label_sets(table, labels.unique().sort().to_list())
            )
    if code == Code.NO_PROBABILITIES:
        holdings = {name: survey(table, name).holds for name in table.columns}
        if layout.labels and "odds" in holdings.values():
            yield {"odds": True}
        named = [
            n
            for n, holds in holdings.items()
            if holds == "percentages" and words(n) & FORECAST_WORDS
        ]
        if named:
            yield {"percent": True} | ({} if layout.model else {"models": named})


def _kind_by_headings(table: FileTable) -> str | None:
    """That of a table from scoringutils or statsforecast, unless its outcomes are yes and no."""
    outcome = table.find("observed", "y")
    if not outcome or not table.find("predicted", "unique_id"):
        return None
    if cells.loose_numbers(table, outcome)[0].drop_nulls().n_unique() <= 3:
        return None
    if table.find("quantile_level", "quantile") or any("-lo-" in name for name in table.columns):
        return "quantile"
    return "sample" if table.find("sample_id", "sample") else "point"


def _label_sets(table: FileTable, seen: list[str]) -> Iterator[list[str]]:
    """The outcomes that occurred, and then with those that the headings have beside them."""
    yield seen
    prefixes = (name.removesuffix(seen[0]) for name in table.columns if name.endswith(seen[0]))
    for prefix in islice(filter(None, prefixes), 3):
        labels = [name.removeprefix(prefix) for name in table.columns if name.startswith(prefix)]
        if set(labels) > set(seen):
            yield labels


def _has_every_label(forecasts: pl.DataFrame) -> bool:
    """If a label were missing, the chances of the rest would fall short of 1."""
    stated, odds = (pl.col(name).cast(pl.List(pl.Float64)) for name in ("probabilities", "odds"))
    chances = pl.coalesce(stated, odds.list.eval(1 / pl.element()))
    totals = forecasts.select(chances.list.sum()).to_series().drop_nulls()
    return bool(2 * (totals < 1 - MOST_SLACK).sum() <= len(totals))
