"""Refuses to guess which columns are models when a wrong guess would give a misleading board."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import polars as pl

from forecast_ledger.importers.table.advice import Unsettled
from forecast_ledger.importers.table.surveys import FORECAST_WORDS, Survey, survey, words
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.scoring.arrays import Floats
from forecast_ledger.tables import cells
from forecast_ledger.tables.table import FileTable, listed

_MEASURED = {
    *("humidity", "rh", "cloud", "clouds", "moisture", "temperature", "temp", "wind"),
    *("share", "spread", "margin", "volume", "age", "brier", "error", "loss", "bid", "ask"),
}
"""Words in the heading of something that may lie from 0 to 1, or to 100, and is no forecast."""
_COUNTING = {"id", "index", "year", "season", "month", "week", "day", "round"}
"""Words in the heading of a number that is no measurement."""
_ROWS = 100
_PAIRED = 200
"""Among more columns than this, only neighbours are tried as the sides of one forecast."""


def refuse_unless_plain(
    table: FileTable,
    columns: list[str],
    priced: list[str],
    left: dict[str, Survey],
    outcome: str | None,
) -> None:
    """`columns` hold numbers from 0 to 1, `priced` are models with prices, and `left` the rest."""
    if len(columns) + len(priced) < 2:
        return
    measured = [name for name in columns if words(name) & _MEASURED]
    measurements = measured + [
        name
        for name, found in left.items()
        if found.holds in ("percentages", "odds", "numbers") and not words(name) & _COUNTING
    ]
    others = _other_sides(table, columns, outcome)
    other_quotes = [model for model in priced if model.lower() == "no"]
    if not (measurements or others or other_quotes):
        return
    why = f"it also holds measurements such as {listed(measurements, 3)}"
    if others or other_quotes:
        why = f"{listed(others + other_quotes, 5)} seem to be the chances of another outcome"
    likely = [name for name in columns + priced if name not in {*measured, *others, *other_quotes}]
    # A column with values over 1 may well be a quantity, such as rainfall.
    likely = [m for m in likely if m in priced or not survey(table, m).has_strays] or likely
    if measurements:  # Better to suggest too few models than one that forecasts something else.
        likely = [m for m in likely if m in priced or words(m) & FORECAST_WORDS] or likely
    message = (
        f"The table has numbers from 0 to 1 in {listed(columns + priced)}, but {why}. "
        "Name just those that forecast the outcome with --models."
    )
    raise Unsettled.with_options(
        Code.AMBIGUOUS_COLUMN, message, {"models": likely} if likely else {}
    )


def _other_sides(table: FileTable, columns: list[str], outcome: str | None) -> list[str]:
    """Of each two or three columns that add up to 1, all but the one that goes with the outcome."""
    if len(columns) < 2:
        return []
    filled = table.cells.select(pl.sum_horizontal(pl.col(columns).is_not_null()) > 1).to_series()
    rows = filled.arg_true()
    sample = table.take(rows.gather_every(len(rows) // _ROWS + 1))
    percent = bool(table.reading.percent)
    values = np.array(
        [cells.loose_numbers(sample, c, percent=percent)[0].to_numpy() for c in columns]
    )
    count = len(columns)
    reach = count if count <= _PAIRED else 2
    pairs = [(a, b) for a in range(count) for b in range(a + 1, min(a + reach, count))]
    triples = [(a, a + 1, a + 2) for a in range(count - 2)]
    sides = [group for groups in (pairs, triples) for group in _adding_up(values, groups)]

    happened = np.full(len(sample), np.nan)
    if outcome and sides:
        happened = cells.loose_truths(sample, outcome)[0].cast(pl.Float64).to_numpy()

    def distance(side: int) -> tuple[int, float]:
        shared = words(columns[side]) & words(outcome or "")
        return -len(shared), float(np.nansum((values[side] - happened) ** 2))

    others = {side for group in sides for side in sorted(group, key=distance)[1:]}
    return [columns[side] for side in sorted(others)]


def _adding_up(values: Floats, groups: Sequence[tuple[int, ...]]) -> list[tuple[int, ...]]:
    if not groups:
        return []
    errors = abs(values[np.array(groups)].sum(axis=1) - 1)
    near, known = (errors <= 0.0201).sum(axis=1), (~np.isnan(errors)).sum(axis=1)
    # Two people in a crowd may well add up to 1 on the one question that both answered.
    enough = known >= max(min(values.shape[1], 5), 1)
    return list(compress(groups, enough & (near >= 0.9 * known)))
