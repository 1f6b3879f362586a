"""Listings of what was announced while a study ran: amendments, notices and entrants."""

import numpy as np

from forecast_ledger.analysis.listings import cells
from forecast_ledger.analysis.listings.recorded import Fetch
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.ledger.tables import TableName
from forecast_ledger.records.asked.selection import Selection
from forecast_ledger.records.batches import BATCHES, AmendmentsQuery, ModelsQuery, NoticesQuery
from forecast_ledger.records.fields import Columns
from forecast_ledger.scoring.arrays import Ints

_DETAILS = ("owner", "description", "url")
_ROWS_AT_ONCE = 1_000


def amendments(snapshot: Snapshot, query: AmendmentsQuery, fetch: Fetch) -> Selection:
    stored = snapshot.ledger.amendments
    events = stored.event.values[: stored.count_through(snapshot.position)]
    chosen = np.flatnonzero(cells.only_event(snapshot, query.event)[events])
    return _as_stored(snapshot, "amendments", chosen, fetch)


def notices(snapshot: Snapshot, query: NoticesQuery, fetch: Fetch) -> Selection:
    count = snapshot.ledger.notices.count_through(snapshot.position)
    return _as_stored(snapshot, "notices", np.arange(count), fetch)


def _as_stored(snapshot: Snapshot, table: TableName, chosen: Ints, fetch: Fetch) -> Selection:
    batch, ledger = BATCHES[table], snapshot.ledger

    def columns(part: slice) -> Columns:
        rows, names = chosen[part], list(batch.record.model_fields)
        stored = fetch(table, names, rows)
        listed = {name: stored[name] for name in names}
        listed |= {name: cells.optional_instants(stored[name]) for name in batch.times}
        if "event" in listed:
            listed["event"] = cells.lookup(ledger.events.ids, np.asarray(stored["event"], int))
        return listed | cells.entry_columns(snapshot, ledger.tables[table].position.values[rows])

    return Selection(len(chosen), columns)


def models(snapshot: Snapshot, query: ModelsQuery, fetch: Fetch) -> Selection:
    """One row for each model, in the order of their ids."""
    stored = snapshot.ledger.models
    codes = stored.model.codes.values[: stored.count_through(snapshot.position)]
    known = {*snapshot.models, *stored.model.distinct[: codes.max(initial=-1) + 1]}
    chosen = sorted(known if query.model is None else known & {query.model})

    def columns(part: slice) -> Columns:
        names = chosen[part]
        details: dict[str, dict[str, str]] = {field: {} for field in _DETAILS}
        rows = np.flatnonzero(np.isin(codes, [stored.model.code_of.get(m, -1) for m in names]))
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            found = fetch("models", ["model", *_DETAILS], rows[start : start + _ROWS_AT_ONCE])
            for field, latest in details.items():
                latest |= {
                    m: text for m, text in zip(found["model"], found[field], strict=True) if text
                }
        return {
            "model": names,
            **{field: list(map(latest.get, names)) for field, latest in details.items()},
            "forecasts": [len(snapshot.forecasts_by(name)) for name in names],
            "entered_at": cells.optional_instants(list(map(snapshot.entered_at.get, names))),
            "retired": [name in snapshot.retired_at for name in names],
            "retired_at": cells.optional_instants(list(map(snapshot.retired_at.get, names))),
        }

    return Selection(len(chosen), columns)
