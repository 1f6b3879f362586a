"""A checked history as the columns that a ledger stores."""

from typing import Any

import numpy as np
import polars as pl

from forecast_ledger.importers.history import SETTLED, History
from forecast_ledger.ledger.columns import Rows
from forecast_ledger.ledger.entries.write import Admitted, Write
from forecast_ledger.ledger.state import Ledger
from forecast_ledger.ledger.tables import TableName


class _Checked(Write):
    """Rows that are known to pass, by column. No proof is made of them, so none is hashed."""

    def __init__(self, size: int, tables: dict[TableName, Rows]) -> None:
        self.size, self._tables = size, tables

    def admit(self, ledger: Ledger, now: int) -> Admitted:
        return Admitted(self.size, bytes(32), self._tables)


class _Events(_Checked):
    kind = "events"


class _Forecasts(_Checked):
    kind = "forecasts"


class _Resolutions(_Checked):
    kind = "resolutions"


def events(events: pl.DataFrame) -> Write:
    rows = {
        "id": events["id"].to_list(),
        **{name: events[name].to_numpy() for name in ("closes_at", "resolves_at", "weight")},
        "outcomes": _labels(events["outcomes"]),
        "tags": _objects(events, "tags."),
        "covariates": _objects(events, "covariates."),
        "fingerprint": np.zeros(len(events), np.int64),
    }
    return _Events(len(events), {"events": rows})


def _labels(outcomes: pl.Series) -> list[str | None]:
    if not outcomes.count():
        return [None] * len(outcomes)
    wrapped = outcomes.to_frame("a").to_struct().struct.json_encode()
    return wrapped.str.strip_prefix('{"a":').str.strip_suffix("}").to_list()


def _objects(events: pl.DataFrame, prefix: str) -> list[str | None]:
    """JSON, with no member where an event has no value."""
    members = [
        pl.when(pl.col(name).is_not_null()).then(
            pl.struct(pl.col(name).alias(name.removeprefix(prefix)))
            .struct.json_encode()
            .str.slice(1)
            .str.strip_suffix("}")
        )
        for name in events.columns
        if name.startswith(prefix)
    ]
    if not members:
        return [None] * len(events)
    joined = pl.concat_str(members, separator=",", ignore_nulls=True)
    return events.select("{" + joined + "}").to_series().to_list()


def forecasts(history: History) -> Write:
    events, numbers = history.events, history.event_numbers
    forecasts, names = history.forecasts, ["model", "model_version", "data_version"]
    varying = [name for name in names if (forecasts[name] != forecasts[name].head(1)).any()]
    firsts = pl.col("row").min().over(varying or "model")
    first_rows = forecasts.with_row_index("row").select(firsts).to_series().to_numpy()
    is_first = first_rows == np.arange(len(forecasts))
    rows: dict[str, Any] = {
        "event": numbers,
        "version": (np.cumsum(is_first) - 1)[first_rows],
        "issued_at": forecasts["issued_at"]
        .fill_null(events["closes_at"].gather(numbers))
        .to_numpy(),
    }
    if history.kind == "binary":
        rows["probability"] = forecasts["probability"].to_numpy()
    else:
        texts = forecasts["probabilities"].cast(pl.List(pl.String)).list.join(",")
        rows["probabilities"] = ("[" + texts + "]").to_list()
    versions = forecasts.select(names).filter(is_first).to_dict(as_series=False)
    return _Forecasts(len(forecasts), {"versions": versions, "forecasts": rows})


def resolutions(history: History) -> Write:
    resolved = history.events.with_row_index("number").filter(SETTLED)
    if history.kind == "binary":
        outcomes = (resolved["outcome"] == "true").cast(pl.Int16)
    else:
        labels = resolved.select("number", "outcome", "outcomes").explode("outcomes")
        occurred = (pl.col("outcome") == pl.col("outcomes")).arg_true().first()
        outcomes = labels.group_by("number", maintain_order=True).agg(occurred)["outcome"]
    count = len(resolved)
    rows = {
        "event": resolved["number"].to_numpy(),
        "status": np.where(outcomes.is_null(), "void", "resolved").tolist(),
        "outcome": outcomes.to_list(),
        "known_at": [None] * count,
        "fingerprint": np.zeros(count, np.int64),
    }
    return _Resolutions(count, {"resolutions": rows})
