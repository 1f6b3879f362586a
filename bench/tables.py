"""A study of some shape as the one table that `score` and `import` would be given."""

import numpy as np
import polars as pl

from bench.shapes import DAYS

_OPTIONS = ["--id", "id", "--time", "day", "--outcome", "happened", "--horizon", "PT1H"]


def table_of(shape):
    """The table, and the options that say how to read it."""
    random, numbers = np.random.default_rng(1), np.arange(shape.events)
    days = numbers * min(DAYS, shape.events) // shape.events
    events = pl.DataFrame(
        {
            "id": [f"e{number}" for number in numbers],
            "day": (np.datetime64("2020-01-01") + days).astype("datetime64[ms]"),
            "happened": random.integers(shape.outcomes, size=shape.events),
        }
    )
    form = _by_label if shape.outcomes > 2 else _wide if shape.share == shape.updates else _long
    table, options = form(events, shape, random)
    return table, _OPTIONS + options


def _wide(events, shape, random):
    stated = {f"m{model}": random.random(shape.events) for model in range(shape.models)}
    return events.with_columns(**stated), []


def _by_label(events, shape, random):
    labels, stated = [f"c{number}" for number in range(shape.outcomes)], {}
    for model in range(shape.models):
        columns = random.dirichlet([1] * shape.outcomes, shape.events).T
        stated |= {f"m{model}_{label}": c for label, c in zip(labels, columns, strict=True)}
    table = events.with_columns(pl.format("c{}", "happened").alias("happened"), **stated)
    return table, ["--labels", ",".join(labels)]


def _long(events, shape, random):
    made = random.random((shape.updates, shape.models, shape.events)) < shape.share
    updates, models, numbers = np.nonzero(made)
    table = events[numbers].with_columns(
        model=pl.format("m{}", pl.Series(models)),
        p=random.random(len(numbers)),
        issued=pl.col("day") - pl.duration(minutes=pl.Series(updates)),
    )
    options = ["--model", "model", "--probability", "p", "--issued", "issued"]
    filling = ["--matching", "benchmark_fill", "--min-coverage", "0"] if shape.share < 1 else []
    return table, options + filling
