"""From forecasts to stored rows and back. A new field goes here, and in `proofs/manifests.py`."""

from forecast_ledger.kinds.kind import Labels
from forecast_ledger.ledger.columns import Rows
from forecast_ledger.ledger.entries.rows import (
    IdLookup,
    add_unknown_event,
    optional_times,
)
from forecast_ledger.ledger.schedule import Schedule
from forecast_ledger.ledger.state import Ledger
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.refusals import Faults, Invalid
from forecast_ledger.records.sent.prices import PRICE_FIELDS
from forecast_ledger.records.times import format_instant, to_micros

_SELDOM_SENT = ("issued_at", "probabilities", *PRICE_FIELDS)


def checked_columns(ledger: Ledger, forecasts: Columns) -> tuple[Rows, list[int]]:
    """The rows as they are stored, and when the event of each closes."""
    faults, live = Faults(Invalid), ledger.study.live
    names, models = forecasts["event"], forecasts["model"]
    events = list(map(ledger.events.number_of.get, names))
    closing_of = Schedule(ledger).closes_at.item
    stated_times, cutoffs = forecasts["issued_at"], forecasts["data_cutoff"].copy()
    closes, times = [], []
    first_rows: dict[tuple[int, str, int], int] = {}
    for row, event in enumerate(events):
        if event is None:
            add_unknown_event(faults, row, names[row])
            continue
        issued_at = closes_at = closing_of(event)
        if stated_times[row] is not None:
            issued_at = to_micros(stated_times[row])
            if live or issued_at > closes_at:
                _add_bad_time(faults, row, live=live, closes_at=closes_at)
        if cutoffs[row] is not None:
            cutoffs[row] = to_micros(cutoffs[row])
            if not live and cutoffs[row] > issued_at:
                add_late_cutoff(faults, row, issued_at)
        if (first := first_rows.setdefault((event, models[row], issued_at), row)) != row:
            what = f"by '{models[row]}' for '{names[row]}' at the same time"
            faults.add_duplicate(row, of=first, field="event", what=what)
        closes.append(closes_at)
        times.append(issued_at)

    def labels_at(row: int) -> Labels | None:
        return None if (event := events[row]) is None else ledger.events.labels[event]

    values = ledger.kind.stored_values(forecasts, labels_at, faults)
    faults.refuse_if_any()
    return {"event": events, "issued_at": times, "data_cutoff": cutoffs, **values}, closes


def stored_forecasts(ids: IdLookup, rows: Rows) -> tuple[Columns, list[int]]:
    """The inverse of `checked_columns`."""
    events, texts = rows["event"], rows["probabilities"]
    closes = list(map(ids.closes_at.__getitem__, events))
    versions = map(ids.versions.__getitem__, rows["version"])
    models, model_versions, data_versions = map(list, zip(*versions, strict=True))
    forecasts: Columns = {name: [None] * len(events) for name in _SELDOM_SENT}
    forecasts |= {
        "event": list(map(ids.event_ids.__getitem__, events)),
        "model": models,
        "model_version": model_versions,
        "data_version": data_versions,
        "probability": rows["probability"],
        "data_cutoff": optional_times(rows["data_cutoff"]),
    }
    if not ids.study.live and rows["issued_at"] != closes:
        forecasts["issued_at"] = optional_times(rows["issued_at"])
    for row, text in enumerate(texts):
        if text is not None:
            for field, stated in ids.kind.sent_value(text, ids.labels[events[row]]).items():
                forecasts[field][row] = stated
    return forecasts, closes


def _add_bad_time(faults: Faults, row: int, *, live: bool, closes_at: int) -> None:
    if live:
        message = "A live study takes the time from the server. Leave this out."
        faults.add(row, "issued_at", Code.NOT_ALLOWED, message)
    else:
        message = f"The event closed at {format_instant(closes_at)}. Leave out later forecasts."
        faults.add(row, "issued_at", Code.ISSUED_AFTER_CLOSING, message)


def add_late_cutoff(faults: Faults, row: int, issued_at: int) -> None:
    message = f"Send a time no later than the forecast's own, {format_instant(issued_at)}."
    faults.add(row, "data_cutoff", Code.CUTOFF_AFTER_FORECAST, message)
