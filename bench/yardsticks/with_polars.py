"""Scores a long or a wide CSV file on the events that all models share, and checks nothing."""

import json
import sys

import polars as pl

rows = pl.scan_csv(sys.argv[1])
if "model" in rows.collect_schema():
    shared = rows.filter(pl.len().over("id") == pl.col("model").n_unique())
    losses = shared.group_by("model").agg((pl.col("p") - pl.col("happened")).pow(2).mean())
    print(json.dumps(dict(losses.collect().rows())))
else:
    losses = rows.drop_nulls().select((pl.col(r"^m\d+$") - pl.col("happened")).pow(2).mean())
    print(json.dumps(losses.collect().row(0, named=True)))
