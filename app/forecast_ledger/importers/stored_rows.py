"""A checked history as the columns that a ledger stores."""

import numpy as np
import polars as pl

from forecast_ledger.importers.as_sent import OUTCOMES
from forecast_ledger.importers.history import SETTLED, History
from forecast_ledger.ledger.columns import Rows
from forecast_ledger.ledger.entries.write import Admitted, Write
from forecast_ledger.ledger.state import Ledger
from forecast_ledger.ledger.tables import TableName
from forecast_ledger.records.sent.quantities import level_name
from forecast_ledger.records.study_kinds import OUTCOME_FORMS
from forecast_ledger.scoring.arrays import Ints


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
    forecasts, numbers = history.forecasts, history.event_numbers
    if forecasts.is_empty():
        return _Forecasts(0, {})
    issued_at = history.events["closes_at"].gather(numbers)
    if forecasts["issued_at"].count():
        issued_at = forecasts["issued_at"].fill_null(issued_at)
    versions, of_row = _versions(forecasts.select("model", "model_version", "data_version"))
    rows = {
        "event": numbers,
        "version": of_row,
        "issued_at": issued_at.to_numpy(),
        **_values(history),
    }
    return _Forecasts(len(forecasts), {"versions": versions, "forecasts": rows})


def _versions(names: pl.DataFrame) -> tuple[Rows, Ints]:
    """The distinct rows, and the number of each row among them."""
    varying = [column.name for column in names if (column != column[0]).any()]
    firsts = names.with_row_index().select(pl.first().first().over(varying or "model")).to_series()
    distinct = firsts.unique().sort()
    return names[distinct].to_dict(as_series=False), distinct.search_sorted(firsts).to_numpy()


def _values(history: History) -> Rows:
    forecasts = history.forecasts
    if history.kind == "binary":
        return {"probability": forecasts["probability"].to_numpy()}
    if history.kind == "point":
        return {"numbers": forecasts["value"].to_numpy()}
    if history.kind == "quantile":
        levels = (
            forecasts["quantiles"].struct.unnest().select(map(level_name, history.levels or ()))
        )
        return {"numbers": levels.to_numpy(order="c").ravel()}
    lists = forecasts["samples" if history.kind == "sample" else "probabilities"]
    return {"numbers": lists.explode().to_numpy(), "sizes": lists.list.len().to_numpy()}


def resolutions(history: History) -> Write:
    resolved = history.events.with_row_index("number").filter(SETTLED)
    if (form := OUTCOME_FORMS[history.kind]) != "label":
        outcomes = resolved.select(OUTCOMES[form].cast(pl.Float64)).to_series()
    else:
        labels = resolved.select("number", "outcome", "outcomes").explode("outcomes")
        occurred = (pl.col("outcome") == pl.col("outcomes")).arg_true().first()
        outcomes = labels.group_by("number", maintain_order=True).agg(occurred)["outcome"]
    count = len(resolved)
    rows = {
        "event": resolved["number"].to_numpy(),
        "status": ["void" if void else "resolved" for void in outcomes.is_null().to_list()],
        "outcome": outcomes.to_list(),
        "known_at": [None] * count,
        "fingerprint": np.zeros(count, np.int64),
    }
    return _Resolutions(count, {"resolutions": rows})
