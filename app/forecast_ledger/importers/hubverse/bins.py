"""Turns a cumulative distribution into the chances of the bins between its thresholds."""

import polars as pl

from forecast_ledger.importers.history import refuse_rows
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.tables.spelling import as_text

_ROUNDING = 1e-9


def as_bins(rows: pl.DataFrame, key: list[str]) -> pl.DataFrame:
    """Each row has a threshold as its `label`, and the `probability` of that much or less.

    The rows that share a `key` become (-inf,a], (a,b] and so on to (z,inf), which is one more.
    """
    order = rows["label"].cast(pl.Float64, strict=False)
    if order.has_nulls():  # Dates and weeks are in order as text.
        rows = rows.sort("label", maintain_order=True)
    else:
        rows = rows.with_columns(label=as_text(order)).sort(order, maintain_order=True)
    label, chance = pl.col("label"), pl.col("probability")
    step = chance - chance.shift().over(key).fill_null(0)
    message = "The cdf is lower at {label} than before it. Give values that never fall."
    refuse_rows(rows.filter(step < -_ROUNDING), Code.OUT_OF_RANGE, message)
    below = label.shift().over(key).fill_null("-inf")
    bins = rows.with_columns(label=pl.format("({},{}]", below, label), probability=step.clip(0))
    last = rows.unique(key, keep="last", maintain_order=True)
    above = last.with_columns(label=pl.format("({},inf)", label), probability=1 - chance)
    return pl.concat([bins, above])


def bin_labels(thresholds: list[str]) -> list[str]:
    rows = pl.Series("label", thresholds, pl.String).to_frame()
    return as_bins(rows.with_columns(probability=0.0, key=0), ["key"])["label"].to_list()
