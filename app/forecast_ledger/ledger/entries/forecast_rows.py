"""From forecasts to stored rows and back."""

from itertools import compress

from forecast_ledger.kinds.kind import Labels
from forecast_ledger.ledger.columns import Rows
from forecast_ledger.ledger.entries.forecast_table import WITHDRAWN
from forecast_ledger.ledger.entries.rows import IdLookup, event_numbers, optional_times
from forecast_ledger.ledger.state import Ledger
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.refusals import Faults
from forecast_ledger.records.sent.forecasts import VALUE_FIELDS, Forecast
from forecast_ledger.records.times import NEVER, format_instant, to_micros


def checked_columns(ledger: Ledger, forecasts: Columns, faults: Faults) -> Rows:
    """The rows as they are stored, but for their versions and, in a live study, their time."""
    events = event_numbers(ledger, forecasts["event"], faults)
    issued_at, cutoffs = _times(ledger, forecasts, events, faults)
    # Most requests have each event once, which is quicker to see.
    rows = zip(events, forecasts["model"], issued_at, strict=True)
    if len(set(events)) < len(events) and len(set(rows)) < len(events):
        _add_duplicates(forecasts, events, issued_at, faults)
    return {
        "event": events,
        "issued_at": issued_at,
        "data_cutoff": cutoffs,
        "rationale": forecasts["rationale"],
        **_values(ledger, forecasts, events, faults),
    }


def first_closing_times(ledger: Ledger, events: list[int | None]) -> list[int]:
    """As defined, which in a retrospective study is for good."""
    closes_at = ledger.events.closes_at.values.item
    return [NEVER if event is None else closes_at(event) for event in events]


def stored_forecasts(ids: IdLookup, rows: Rows) -> tuple[Columns, list[int]]:
    """The inverse of `checked_columns`, with the closing time that each event was defined with."""
    events, texts = rows["event"], rows["probabilities"]
    closes = list(map(ids.closes_at.__getitem__, events))
    versions = map(ids.versions.__getitem__, rows["version"])
    models, model_versions, data_versions = map(list, zip(*versions, strict=True))
    forecasts: Columns = {name: [None] * len(events) for name in Forecast.model_fields}
    forecasts |= {
        "event": list(map(ids.event_ids.__getitem__, events)),
        "model": models,
        "model_version": model_versions,
        "data_version": data_versions,
        "probability": rows["probability"],
        "data_cutoff": optional_times(rows["data_cutoff"]),
        "rationale": rows["rationale"],
    }
    if not ids.study.live and rows["issued_at"] != closes:
        forecasts["issued_at"] = optional_times(rows["issued_at"])
    for row, text in compress(enumerate(texts), texts) if any(texts) else ():
        if text == WITHDRAWN:
            forecasts["withdrawn"][row] = True
            continue
        for field, stated in ids.kind.sent_value(text, ids.labels[events[row]]).items():
            forecasts[field][row] = stated
    return forecasts, closes


def _times(
    ledger: Ledger, forecasts: Columns, events: list[int | None], faults: Faults
) -> tuple[list[int], list[int | None]]:
    """When each was issued, by default as its event closed, and its data's cutoff."""
    live, times, cutoffs = ledger.study.live, forecasts["issued_at"], forecasts["data_cutoff"]
    issued_at = [NEVER] * len(events) if live else first_closing_times(ledger, events)
    for row, stated in compress(enumerate(times), times) if any(times) else ():
        closes_at, issued_at[row] = issued_at[row], to_micros(stated)
        if live:
            message = "A live study takes the time from the server. Leave this out."
            faults.add(row, "issued_at", Code.NOT_ALLOWED, message)
        elif issued_at[row] > closes_at:
            message = f"The event closed at {format_instant(closes_at)}. Leave out later forecasts."
            faults.add(row, "issued_at", Code.ISSUED_AFTER_CLOSING, message)
    if any(cutoffs):
        cutoffs = [cutoff and to_micros(cutoff) for cutoff in cutoffs]
        if not live:
            add_late_cutoffs(faults, cutoffs, issued_at)
    return issued_at, cutoffs


def add_late_cutoffs(faults: Faults, cutoffs: list[int | None], issued_at: list[int]) -> None:
    for row, (cutoff, at) in enumerate(zip(cutoffs, issued_at, strict=True)):
        if cutoff is not None and cutoff > at:
            message = f"Send a time no later than the forecast's own, {format_instant(at)}."
            faults.add(row, "data_cutoff", Code.CUTOFF_AFTER_FORECAST, message)


def _add_duplicates(
    forecasts: Columns, events: list[int | None], issued_at: list[int], faults: Faults
) -> None:
    first_rows: dict[object, int] = {}
    for row, same in enumerate(zip(events, forecasts["model"], issued_at, strict=True)):
        if same[0] is not None and (first := first_rows.setdefault(same, row)) != row:
            what = f"by '{same[1]}' for '{forecasts['event'][row]}' at the same time"
            faults.add_duplicate(row, of=first, field="event", what=what)


def _values(
    ledger: Ledger, forecasts: Columns, events: list[int | None], faults: Faults
) -> Columns:
    withdrawn = forecasts["withdrawn"]

    def labels_at(row: int) -> Labels | None:
        event = events[row]
        return None if event is None or withdrawn[row] else ledger.events.labels[event]

    values = ledger.kind.stored_values(forecasts, labels_at, faults)
    if any(withdrawn):
        for row in compress(range(len(events)), withdrawn):
            if sum(forecasts[name][row] is not None for name in VALUE_FIELDS) > 1:
                message = "A withdrawal takes the place of a value. Send one or the other."
                faults.add(row, "withdrawn", Code.NOT_ALLOWED, message)
        texts = zip(withdrawn, values["probabilities"], strict=True)
        values["probabilities"] = [WITHDRAWN if is_gone else text for is_gone, text in texts]
    return values
