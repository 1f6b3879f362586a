"""Submitting forecasts."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, islice
from typing import Any, NamedTuple

from forecast_ledger.ledger.columns import Rows
from forecast_ledger.ledger.entries.entrants import add_pool_id, too_many_models
from forecast_ledger.ledger.entries.forecast_rows import (
    add_late_cutoffs,
    checked_columns,
    first_closing_times,
)
from forecast_ledger.ledger.entries.forecast_table import Version
from forecast_ledger.ledger.entries.resolutions import why_over
from forecast_ledger.ledger.entries.rows import event_numbers, within_limits
from forecast_ledger.ledger.entries.write import Admitted, BatchWrite
from forecast_ledger.ledger.schedule import Schedule
from forecast_ledger.ledger.state import Ledger
from forecast_ledger.ledger.tables import TableName
from forecast_ledger.proofs.entries import SEED_BYTES, VERSION
from forecast_ledger.proofs.manifests import manifest_digest, salted_rows, salts_of
from forecast_ledger.records import limits
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.receipts import LateRow
from forecast_ledger.records.refusals import Conflict, Faults, Invalid
from forecast_ledger.records.sent.forecasts import Forecast
from forecast_ledger.records.times import NEVER


class Committed(NamedTuple):
    """What a replay knows of an entry besides its opened rows. It never sees the seed."""

    manifest: bytes
    size: int
    sealed_models: Sequence[str]
    sealed_events: Sequence[str] = ()
    """An entry of version 1 does not show them."""


class ForecastWrite(BatchWrite):
    kind = table = "forecasts"
    record, role, action = Forecast, "model", "send forecasts"
    skips_late = False
    """Whether rows that come too late are left out, in place of refusing them all."""

    def __init__(
        self,
        ledger: Ledger,
        forecasts: Columns,
        /,
        *,
        version: int = VERSION,
        committed: Committed | None = None,
    ) -> None:
        faults, self.version, self._sent = Faults(Invalid), version, forecasts
        self.rows = self.checked(ledger, forecasts, faults)
        self._events: list[int] = self.rows["event"]
        names = forecasts["model"], forecasts["model_version"], forecasts["data_version"]
        self._versions: list[Version] = list(zip(*names, strict=True))
        if committed:
            self.size, self._manifest = committed.size, committed.manifest
            # A sealed forecast adds no row, but its model joins the study, under a blank version.
            self._versions += [(model, "", "") for model in committed.sealed_models]
            self._events = self._events + event_numbers(ledger, committed.sealed_events, faults)
        faults.refuse_if_any()
        self._seed = None
        if not committed:
            self.size, self._seed = len(self._events), os.urandom(SEED_BYTES)
            self._manifest = self._commit(ledger, self._seed)
        self._distinct = dict.fromkeys(self._versions)
        self._deadline, self._deadline_as_of = NEVER, (ledger.amendments, -1)
        if ledger.study.live and self.size > 1:
            self._first_deadline(ledger)

    @classmethod
    def checked(cls, ledger: Ledger, records: Columns, faults: Faults) -> Rows:
        return checked_columns(ledger, records, faults)

    def _commit(self, ledger: Ledger, seed: bytes) -> bytes:
        dated = any(self._sent["issued_at"])
        closes_at = first_closing_times(ledger, self.rows["event"]) if dated else []
        rows = salted_rows(self._sent, closes_at, salts_of(seed, self.size)) if self.size else ()
        return manifest_digest(self._sent, within_limits(rows))

    def admit(self, ledger: Ledger, now: int) -> Admitted:
        rows = self.rows
        late: list[LateRow] = []
        if ledger.study.live:
            rows = {**rows, "issued_at": [now] * len(rows["event"])}
            if rows["data_cutoff"].count(None) < len(rows["event"]):
                faults = Faults(Invalid)
                add_late_cutoffs(faults, rows["data_cutoff"], rows["issued_at"])
                faults.refuse_if_any()
            late = self._late_rows(ledger, now)
        tables, numbers = self._number_versions(ledger)
        # A model that has forecast before is no pool, and is already counted.
        if tables or ledger.models.retired:
            self._refuse_models(ledger)
        if late:
            return self._admit_punctual(ledger, now, late)
        tables["forecasts"] = {**rows, "version": numbers[: len(rows["event"])]}
        is_usual = ledger.plans.open_to_all and "versions" not in tables
        notes = () if is_usual else list(islice(self._notes(ledger), limits.FAULTS_SHOWN))
        return Admitted(self.size, self._manifest, tables, self._events, self._seed, notes=notes)

    def _first_deadline(self, ledger: Ledger) -> int:
        """Found before the lock is taken, and again under it if an event has been moved since."""
        as_of = ledger.amendments, len(ledger.amendments.move_positions)
        if self._deadline_as_of != as_of:
            closes_at = Schedule(ledger).closes_at.item
            self._deadline = min(map(closes_at, self._events), default=NEVER)
            self._deadline_as_of = as_of
        return self._deadline

    def _late_rows(self, ledger: Ledger, now: int) -> list[LateRow]:
        resolved = ledger.resolutions.latest.keys()
        if now <= self._first_deadline(ledger) and resolved.isdisjoint(self._events):
            return []
        faults, late, schedule = Faults(Conflict), [], Schedule(ledger)
        for row, event in enumerate(self._events):
            if over := why_over(ledger, schedule, event, now):
                if self.skips_late:
                    late.append(LateRow(row=row, event=ledger.events.ids[event], code=over.code))
                else:
                    message = f"{over.why}. Send only open events, or ask to skip late rows."
                    faults.add(row, "event", over.code, message)
        faults.refuse_if_any()
        return late

    def _admit_punctual(self, ledger: Ledger, now: int, late: list[LateRow]) -> Admitted:
        kept = sorted(set(range(self.size)) - {row.row for row in late})
        sent = {name: [column[row] for row in kept] for name, column in self._sent.items()}
        return replace(ForecastWrite(ledger, sent).admit(ledger, now), late=late)

    def _refuse_models(self, ledger: Ledger) -> None:
        models, pools = {model for model, _, _ in self._distinct}, ledger.plans.pool_ids
        known, retired = ledger.versions.model.code_of, ledger.models.retired
        if len(known) + len(models.difference(known)) > limits.ROSTER:
            raise too_many_models()
        if pools.isdisjoint(models) and retired.keys().isdisjoint(models):
            return
        faults = Faults(Conflict)
        for row, (model, _, _) in enumerate(self._versions):
            if model in pools:
                add_pool_id(faults, row, model)
            elif model in retired:
                message = f"'{model}' has retired for good. Enter its successor under another id."
                faults.add(row, "model", Code.MODEL_RETIRED, message)
        faults.refuse_if_any()

    def _number_versions(self, ledger: Ledger) -> tuple[dict[TableName, Rows], list[Any]]:
        """The versions that the study has not seen before, and the number of each row's."""
        stored = ledger.versions
        tables: dict[TableName, Rows] = {}
        numbers = {version: stored.number_of.get(version) for version in self._distinct}
        if None in numbers.values():
            new = [version for version, number in numbers.items() if number is None]
            numbers.update(zip(new, count(len(stored))))
            names = ("model", "model_version", "data_version")
            tables["versions"] = dict(zip(names, zip(*new, strict=True), strict=True))
        if len(numbers) == 1:
            return tables, list(numbers.values()) * len(self._versions)
        return tables, list(map(numbers.__getitem__, self._versions))

    def _notes(self, ledger: Ledger) -> Iterator[str]:
        """Points out the model ids that look mistyped."""
        plans, versions, in_request = ledger.plans, ledger.versions, dict[str, str]()
        for model in dict.fromkeys(model for model, _, _ in self._distinct):
            unlisted = not plans.open_to_all and model not in plans.named_models
            if unlisted:
                yield f"'{model}' is on no plan's roster, so it will not be ranked."
            if unlisted or not (model in versions.model.code_of or model in plans.named_models):
                folded = model.casefold()
                other = plans.spellings.get(folded) or versions.spellings.get(folded)
                if (other := other or in_request.setdefault(folded, model)) != model:
                    yield f"'{model}' differs from '{other}' only by case, and is another model."
