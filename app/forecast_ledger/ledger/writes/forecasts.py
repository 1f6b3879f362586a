"""Submitting forecasts."""

import secrets
from collections.abc import Sequence
from hashlib import sha256

import orjson

from forecast_ledger.ledger.appending import Admitted, Write
from forecast_ledger.ledger.columns import Rows
from forecast_ledger.ledger.manifests import forecast_groups, forecast_manifest
from forecast_ledger.ledger.state import Ledger, TableName
from forecast_ledger.ledger.tables import VOID, Version
from forecast_ledger.ledger.writes.rows import add_unknown_event, list_labels
from forecast_ledger.proofs.entries import SEED_BYTES
from forecast_ledger.records import limits
from forecast_ledger.records.forecasts import Forecast
from forecast_ledger.records.refusals import Conflict, Faults, Invalid, TooLarge
from forecast_ledger.records.times import format_instant, to_micros


class ForecastWrite(Write):
    kind = "forecasts"
    seed: bytes

    def __init__(self, ledger: Ledger, forecasts: Sequence[Forecast]) -> None:
        self.size = len(forecasts)
        self.seed = secrets.token_bytes(SEED_BYTES)
        self._columns, self._closes_at = _checked_columns(ledger, forecasts)
        self._versions = [(row.model, row.model_version, row.data_version) for row in forecasts]
        groups = forecast_groups(forecasts, self._closes_at)
        self._manifest = sha256(forecast_manifest(groups, self.seed)).digest()

    def admit(self, ledger: Ledger, now: int) -> Admitted:
        live = ledger.study.live
        if live:
            self._refuse_future_data(now)
            self._refuse_hindsight(ledger, now)
        tables, numbers = self._number_versions(ledger)
        tables["forecasts"] = {**self._columns, "version": numbers}
        if live:
            tables["forecasts"]["issued_at"] = [now] * self.size
        return Admitted(self.size, self._manifest, tables)

    def _refuse_future_data(self, now: int) -> None:
        faults = Faults(Invalid)
        for row, cutoff in enumerate(self._columns["data_cutoff"]):
            if cutoff is not None and cutoff > now:
                _add_late_cutoff(faults, row, now)
        faults.refuse_if_any()

    def _refuse_hindsight(self, ledger: Ledger, now: int) -> None:
        events, resolved = self._columns["event"], ledger.resolutions.latest
        if now <= min(self._closes_at, default=now) and resolved.keys().isdisjoint(events):
            return
        faults = Faults(Conflict)
        for row, (event, closes_at) in enumerate(zip(events, self._closes_at, strict=True)):
            if now > closes_at:
                code, why = "event_closed", f"closed at {format_instant(closes_at)}"
            elif event not in resolved:
                continue
            elif ledger.resolutions.outcome.values[resolved[event]] == VOID:
                code, why = "event_void", "is void"
            else:
                code, why = "already_resolved", "has an outcome"
            message = f"Event '{ledger.events.ids[event]}' {why}. Send only open events."
            faults.add(row, "event", code, message)
        faults.refuse_if_any()

    def _number_versions(self, ledger: Ledger) -> tuple[dict[TableName, Rows], list[int]]:
        """The versions that the study has not seen before, and the number of each row's."""
        stored = ledger.versions
        numbers, new = dict[Version, int](), list[Version]()
        for version in dict.fromkeys(self._versions):
            number = stored.number_of.get(version)
            if number is None:
                number = len(stored) + len(new)
                new.append(version)
            numbers[version] = number
        of_rows = list(map(numbers.__getitem__, self._versions))
        if not new:
            return {}, of_rows
        models, model_versions, data_versions = zip(*new, strict=True)
        self._check_new_models(ledger, {m for m in models if m not in stored.model.code_of})
        rows = {"model": models, "model_version": model_versions, "data_version": data_versions}
        return {"versions": rows}, of_rows

    def _check_new_models(self, ledger: Ledger, models: set[str]) -> None:
        if len(ledger.versions.model.distinct) + len(models) > limits.ROSTER:
            raise TooLarge(f"A study has at most {limits.ROSTER:,} models. Check the model ids.")
        if taken := models & ledger.plans.pool_ids:
            faults = Faults(Conflict)
            for row, (model, _, _) in enumerate(self._versions):
                if model in taken:
                    message = f"'{model}' is a pool that a plan computes. Use another model id."
                    faults.add(row, "model", "id_taken", message)
            faults.refuse_if_any()


def _checked_columns(ledger: Ledger, forecasts: Sequence[Forecast]) -> tuple[Rows, list[int]]:
    """The rows as they are stored, and when the event of each closes."""
    faults, live, binary = Faults(Invalid), ledger.study.live, ledger.study.binary
    number_of, closing = ledger.events.number_of, ledger.events.closes_at
    events, closes, times, cutoffs, distributions = [], [], [], [], []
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
            _add_late_cutoff(faults, row, issued_at)
        if (first := first_rows.setdefault((event, forecast.model, issued_at), row)) != row:
            what = f"by '{forecast.model}' for '{forecast.event}' at the same time"
            faults.add_duplicate(row, of=first, field="event", what=what)
        if not binary:
            distributions.append(_in_label_order(ledger, event, forecast, faults, row))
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
        "probabilities": [None] * len(forecasts) if binary else distributions,
    }
    return columns, closes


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


def _add_late_cutoff(faults: Faults, row: int, issued_at: int) -> None:
    message = f"Send a time no later than the forecast's own, {format_instant(issued_at)}."
    faults.add(row, "data_cutoff", "cutoff_after_forecast", message)
