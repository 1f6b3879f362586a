"""Submitting forecasts."""

import secrets
from collections.abc import Sequence
from hashlib import sha256
from typing import NamedTuple

from forecast_ledger.ledger.appending import Admitted, Write
from forecast_ledger.ledger.columns import Rows
from forecast_ledger.ledger.state import Ledger, TableName
from forecast_ledger.ledger.tables import VOID, Version
from forecast_ledger.ledger.writes.forecast_rows import add_late_cutoff, checked_columns
from forecast_ledger.proofs.entries import SEED_BYTES
from forecast_ledger.proofs.manifests import forecast_groups, forecast_manifest
from forecast_ledger.records import limits
from forecast_ledger.records.forecasts import Forecast
from forecast_ledger.records.refusals import Conflict, Faults, Invalid, TooLarge
from forecast_ledger.records.times import format_instant


class Committed(NamedTuple):
    """What a replay knows of an entry besides its opened rows. It never sees the seed."""

    manifest: bytes
    size: int
    sealed_models: list[str]


class ForecastWrite(Write):
    kind = "forecasts"

    def __init__(
        self, ledger: Ledger, forecasts: Sequence[Forecast], committed: Committed | None = None
    ) -> None:
        self._columns, self._closes_at = checked_columns(ledger, forecasts)
        self._versions = [(row.model, row.model_version, row.data_version) for row in forecasts]
        if committed is None:
            self.size, self.seed = len(forecasts), secrets.token_bytes(SEED_BYTES)
            groups = forecast_groups(forecasts, self._closes_at)
            self._manifest = sha256(forecast_manifest(groups, self.seed)).digest()
        else:
            self.size, self._manifest = committed.size, committed.manifest
            # A sealed forecast adds no row, but its model joins the study, under a blank version.
            self._versions += [(model, "", "") for model in committed.sealed_models]

    def admit(self, ledger: Ledger, now: int) -> Admitted:
        live, rows = ledger.study.live, len(self._closes_at)
        if live:
            self._refuse_future_data(now)
            self._refuse_hindsight(ledger, now)
        tables, numbers = self._number_versions(ledger)
        tables["forecasts"] = {**self._columns, "version": numbers[:rows]}
        if live:
            tables["forecasts"]["issued_at"] = [now] * rows
        return Admitted(self.size, self._manifest, tables)

    def _refuse_future_data(self, now: int) -> None:
        faults = Faults(Invalid)
        for row, cutoff in enumerate(self._columns["data_cutoff"]):
            if cutoff is not None and cutoff > now:
                add_late_cutoff(faults, row, now)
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
