"""Submitting forecasts."""

import secrets
from itertools import count
from typing import Any, NamedTuple

from forecast_ledger.ledger.columns import Rows
from forecast_ledger.ledger.entries.forecast_rows import add_late_cutoff, checked_columns
from forecast_ledger.ledger.entries.forecast_table import Version
from forecast_ledger.ledger.entries.resolutions import VOID
from forecast_ledger.ledger.entries.write import Admitted, BatchWrite
from forecast_ledger.ledger.state import Ledger
from forecast_ledger.ledger.tables import TableName
from forecast_ledger.proofs.entries import SEED_BYTES
from forecast_ledger.proofs.manifests import manifest_digest
from forecast_ledger.records import limits
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.refusals import Conflict, Faults, Invalid, TooLarge
from forecast_ledger.records.sent.forecasts import Forecast
from forecast_ledger.records.times import format_instant


class Committed(NamedTuple):
    """What a replay knows of an entry besides its opened rows. It never sees the seed."""

    manifest: bytes
    size: int
    sealed_models: list[str]


class ForecastWrite(BatchWrite):
    kind = table = "forecasts"
    record, role, action = Forecast, "model", "send forecasts"

    def __init__(
        self, ledger: Ledger, forecasts: Columns, committed: Committed | None = None
    ) -> None:
        self._columns, self.closes_at = checked_columns(ledger, forecasts)
        versions = forecasts["model"], forecasts["model_version"], forecasts["data_version"]
        self._versions: list[Version] = list(zip(*versions, strict=True))
        if committed is None:
            self.size, self.seed = len(self.closes_at), secrets.token_bytes(SEED_BYTES)
            self._manifest = manifest_digest(forecasts, self.closes_at, self.seed)
        else:
            self.size, self._manifest = committed.size, committed.manifest
            # A sealed forecast adds no row, but its model joins the study, under a blank version.
            self._versions += [(model, "", "") for model in committed.sealed_models]

    def admit(self, ledger: Ledger, now: int) -> Admitted:
        live, rows = ledger.study.live, len(self.closes_at)
        if live:
            if self._columns["data_cutoff"].count(None) < rows:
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
        if not events or (now <= min(self.closes_at) and resolved.keys().isdisjoint(events)):
            return
        faults = Faults(Conflict)
        for row, (event, closes_at) in enumerate(zip(events, self.closes_at, strict=True)):
            if now > closes_at:
                code, why = Code.EVENT_CLOSED, f"closed at {format_instant(closes_at)}"
            elif event not in resolved:
                continue
            elif ledger.resolutions.status.values[resolved[event]] == VOID:
                code, why = Code.EVENT_VOID, "is void"
            else:
                code, why = Code.ALREADY_RESOLVED, "has an outcome"
            message = f"Event '{ledger.events.ids[event]}' {why}. Send only open events."
            faults.add(row, "event", code, message)
        faults.refuse_if_any()

    def _number_versions(self, ledger: Ledger) -> tuple[dict[TableName, Rows], list[Any]]:
        """The versions that the study has not seen before, and the number of each row's."""
        stored = ledger.versions
        if None not in (known := list(map(stored.number_of.get, self._versions))):
            return {}, known
        numbers = {
            version: stored.number_of.get(version, -1) for version in dict.fromkeys(self._versions)
        }
        new = [version for version, number in numbers.items() if number < 0]
        numbers.update(zip(new, count(len(stored))))
        models, model_versions, data_versions = zip(*new, strict=True)
        self._check_new_models(ledger, {m for m in models if m not in stored.model.code_of})
        rows = {"model": models, "model_version": model_versions, "data_version": data_versions}
        return {"versions": rows}, list(map(numbers.__getitem__, self._versions))

    def _check_new_models(self, ledger: Ledger, models: set[str]) -> None:
        if len(ledger.versions.model.distinct) + len(models) > limits.ROSTER:
            raise TooLarge(f"A study has at most {limits.ROSTER:,} models. Check the model ids.")
        if taken := models & ledger.plans.pool_ids:
            faults = Faults(Conflict)
            for row, (model, _, _) in enumerate(self._versions):
                if model in taken:
                    message = f"'{model}' is a pool that a plan computes. Use another model id."
                    faults.add(row, "model", Code.ID_TAKEN, message)
            faults.refuse_if_any()
