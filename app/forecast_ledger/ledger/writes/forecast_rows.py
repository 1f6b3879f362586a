"""From forecasts to stored rows and back. A new field goes here, and in `forecast_form`."""

from collections.abc import Sequence

import orjson

from forecast_ledger.ledger.columns import Rows
from forecast_ledger.ledger.state import Ledger
from forecast_ledger.ledger.writes.price_rows import price_text, stored_prices
from forecast_ledger.ledger.writes.rows import Referents, add_unknown_event, list_labels
from forecast_ledger.records.forecasts import Forecast
from forecast_ledger.records.refusals import Faults, Invalid
from forecast_ledger.records.times import format_instant, from_micros, to_micros

_RECORD_COLUMNS = ("event", "version", "issued_at", "data_cutoff", "probability", "probabilities")
_validate = Forecast.__pydantic_validator__.validate_python


def checked_columns(ledger: Ledger, forecasts: Sequence[Forecast]) -> tuple[Rows, list[int]]:
    """The rows as they are stored, and when the event of each closes."""
    faults, live, binary = Faults(Invalid), ledger.study.live, ledger.study.binary
    number_of, closing = ledger.events.number_of, ledger.events.closes_at
    events, closes, times, cutoffs = [], [], [], []
    texts: list[str | None] = [None] * len(forecasts)
    first_rows: dict[tuple[int, str, int], int] = {}

    for row, forecast in enumerate(forecasts):
        event = number_of.get(forecast.event)
        if event is None:
            add_unknown_event(faults, row, forecast.event)
            continue
        issued_at = closes_at = closing.values.item(event)
        if forecast.issued_at is not None:
            issued_at = to_micros(forecast.issued_at)
            if live or issued_at > closes_at:
                _add_bad_time(faults, row, live=live, closes_at=closes_at)
        cutoff = None if forecast.data_cutoff is None else to_micros(forecast.data_cutoff)
        if cutoff is not None and not live and cutoff > issued_at:
            add_late_cutoff(faults, row, issued_at)
        if (first := first_rows.setdefault((event, forecast.model, issued_at), row)) != row:
            what = f"by '{forecast.model}' for '{forecast.event}' at the same time"
            faults.add_duplicate(row, of=first, field="event", what=what)
        if forecast.odds is not None or forecast.bid is not None or forecast.ask is not None:
            texts[row] = price_text(ledger, event, forecast, faults, row)
        elif not binary:
            texts[row] = _in_label_order(ledger, event, forecast, faults, row)
        elif forecast.probability is None or forecast.probabilities is not None:
            message = "The study is binary. Send just `probability`, the chance of yes."
            faults.add(row, "probability", "missing", message)
        events.append(event)
        closes.append(closes_at)
        times.append(issued_at)
        cutoffs.append(cutoff)
    faults.refuse_if_any()

    columns = {
        "event": events,
        "issued_at": times,
        "data_cutoff": cutoffs,
        "probability": [forecast.probability for forecast in forecasts],
        "probabilities": texts,
    }
    return columns, closes


def stored_forecasts(referents: Referents, rows: Rows) -> list[Forecast]:
    """The forecasts that these stored rows were made from: the inverse of `checked_columns`."""
    forecasts, live = [], referents.study.live
    for event, version, issued_at, cutoff, probability, probabilities in zip(
        *map(rows.__getitem__, _RECORD_COLUMNS), strict=True
    ):
        model, model_version, data_version = referents.versions[version]
        fields: dict[str, object] = {
            "event": referents.event_ids[event],
            "model": model,
            "model_version": model_version,
            "data_version": data_version,
            "probability": probability,
        }
        if probabilities is not None and probabilities.startswith("{"):
            fields |= stored_prices(probabilities, referents.labels[event])
        elif probabilities is not None:
            labels = referents.labels[event]
            fields["probabilities"] = dict(zip(labels, orjson.loads(probabilities), strict=True))
        if cutoff is not None:
            fields["data_cutoff"] = from_micros(cutoff)
        if not live and issued_at != referents.closes_at[event]:
            fields["issued_at"] = from_micros(issued_at)
        forecasts.append(_validate(fields))
    return forecasts


def _in_label_order(
    ledger: Ledger, event: int, forecast: Forecast, faults: Faults, row: int
) -> str | None:
    labels, stated = ledger.events.labels[event], forecast.probabilities
    if stated is None or forecast.probability is not None:
        code, what = "missing", "Send just `probabilities`, an object by label."
    elif None not in (ordered := list(map(stated.get, labels))) and len(stated) == len(labels):
        return orjson.dumps(ordered).decode()
    elif unknown := stated.keys() - labels:
        code, what = "unknown_label", f"The event has no outcome '{min(unknown)}'."
    else:
        code, what = "missing_label", f"'{labels[ordered.index(None)]}' needs one too, if only 0."
    faults.add(row, "probabilities", code, f"{what} The labels are {list_labels(ledger, event)}.")
    return None


def _add_bad_time(faults: Faults, row: int, *, live: bool, closes_at: int) -> None:
    if live:
        message = "A live study takes the time from the server. Leave this out."
        faults.add(row, "issued_at", "not_allowed", message)
    else:
        message = f"The event closed at {format_instant(closes_at)}. Leave out later forecasts."
        faults.add(row, "issued_at", "issued_after_closing", message)


def add_late_cutoff(faults: Faults, row: int, issued_at: int) -> None:
    message = f"Send a time no later than the forecast's own, {format_instant(issued_at)}."
    faults.add(row, "data_cutoff", "cutoff_after_forecast", message)
