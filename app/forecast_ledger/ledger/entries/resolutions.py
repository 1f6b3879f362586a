"""Resolving, voiding, disputing and correcting."""

from __future__ import annotations

from hashlib import sha256
from typing import TYPE_CHECKING

import numpy as np

from forecast_ledger.kinds.kind import Kind, Unfit
from forecast_ledger.ledger.columns import OBJECT_BYTES, Column, Rows
from forecast_ledger.ledger.entries.rows import (
    IdLookup,
    OpenRows,
    add_unknown_event,
    optional_times,
)
from forecast_ledger.ledger.entries.write import Admitted, BatchWrite
from forecast_ledger.ledger.schedule import Schedule
from forecast_ledger.ledger.tables import LogTable
from forecast_ledger.proofs import canonical
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.refusals import Conflict, Faults, Invalid
from forecast_ledger.records.sent.resolutions import Resolution, Status
from forecast_ledger.records.times import NEVER, format_instant, to_micros

if TYPE_CHECKING:
    from forecast_ledger.ledger.state import Ledger

_COPIED_FIELDS = ("status", "source", "data_version", "correction", "reason")


UNRESOLVED, RESOLVED, VOID, DISPUTED = range(4)
STATUS_CODES: dict[Status, int] = {"resolved": RESOLVED, "void": VOID, "disputed": DISPUTED}


class Resolutions(LogTable):
    COLUMNS = ("position", "event", "status", "outcome", "known_at", "fingerprint")

    def __init__(self, kind: Kind) -> None:
        super().__init__()
        self.event = Column(np.int32)
        self.status = Column(np.int8)
        self.outcome = Column(kind.outcome_type)
        """It is 0, and means nothing, unless the status is `RESOLVED`."""
        self.known_at = Column(np.int64)
        self.fingerprint = Column(np.int64)
        self.latest: dict[int, int] = {}
        """The latest resolution of each event that has one."""

    @property
    def nbytes(self) -> int:
        return (27 + OBJECT_BYTES // 2) * len(self)

    def _extend(self, rows: Rows) -> None:
        first = len(self)
        self.status.extend([STATUS_CODES[status] for status in rows["status"]])
        self.outcome.extend([outcome or 0 for outcome in rows["outcome"]])
        self.known_at.extend([NEVER if at is None else at for at in rows["known_at"]])
        self.fingerprint.extend(rows["fingerprint"])
        self.event.extend(rows["event"])
        events = self.event.values[first:].tolist()
        self.latest.update(zip(events, range(first, len(self.event)), strict=True))


class ResolutionWrite(BatchWrite):
    kind = table = "resolutions"
    record, role, action = Resolution, "resolver", "resolve events"

    def __init__(self, ledger: Ledger, resolutions: Columns) -> None:
        self._ids = resolutions["event"]
        self.size = len(self._ids)
        events, outcomes = _locate(ledger, resolutions)
        self._rows = OpenRows.of(
            list(map(canonical.encode, canonical.objects(resolutions))),
            {
                "event": events,
                "outcome": outcomes,
                "known_at": [at and to_micros(at) for at in resolutions["known_at"]],
                **{name: resolutions[name] for name in _COPIED_FIELDS},
            },
        )

    def admit(self, ledger: Ledger, now: int) -> Admitted:
        columns, stored = self._rows.columns, ledger.resolutions
        invalid = Faults(Invalid)
        for row, known_at in enumerate(columns["known_at"]):
            if known_at is not None and known_at > now:
                message = f"It is now {format_instant(now)}. Send a time that has passed, or none."
                invalid.add(row, "known_at", Code.IN_THE_FUTURE, message)
        invalid.refuse_if_any()

        conflicts, new = Faults(Conflict), []
        for row, (event, name) in enumerate(zip(columns["event"], self._ids, strict=True)):
            standing = stored.latest.get(event)
            if standing is None:
                if columns["correction"][row]:
                    message = f"Event '{name}' has no resolution. Remove `correction`."
                    conflicts.add(row, "correction", Code.NOTHING_TO_CORRECT, message)
            elif stored.fingerprint.values[standing] == columns["fingerprint"][row]:
                continue
            elif not (columns["correction"][row] and columns["reason"][row]):
                message = (
                    f"Event '{name}' already has a resolution. "
                    'To replace it, send "correction": true and a reason.'
                )
                conflicts.add(row, "event", Code.ALREADY_RESOLVED, message)
            if columns["status"][row] == "disputed" and now <= Schedule(ledger).closes_at[event]:
                message = f"Event '{name}' is still open. Dispute it once it closes."
                conflicts.add(row, "status", Code.EVENT_OPEN, message)
            new.append(row)
        conflicts.refuse_if_any()
        rows = self._rows.only(new)
        return Admitted(len(new), sha256(rows.manifest()).digest(), {"resolutions": rows.columns})

    @staticmethod
    def logged(ids: IdLookup, rows: Rows) -> list[bytes]:
        fields = {name: rows[name] for name in _COPIED_FIELDS}
        fields["correction"] = list(map(bool, rows["correction"]))
        fields["event"] = [ids.event_ids[event] for event in rows["event"]]
        fields["known_at"] = optional_times(rows["known_at"])
        fields["outcome"] = [
            None if outcome is None else ids.kind.sent_outcome(outcome, ids.labels[event])
            for event, outcome in zip(rows["event"], rows["outcome"], strict=True)
        ]
        return list(map(canonical.encode, canonical.objects(fields)))


def _locate(ledger: Ledger, rows: Columns) -> tuple[list[int], list[int | None]]:
    """The number of each row's event, and its outcome as it is stored."""
    faults = Faults(Invalid)
    first_rows: dict[int, int] = {}
    outcomes: list[int | None] = []
    for row, (name, outcome) in enumerate(zip(rows["event"], rows["outcome"], strict=True)):
        event = ledger.events.number_of.get(name)
        if event is None:
            add_unknown_event(faults, row, name)
        elif (first := first_rows.setdefault(event, row)) != row:
            faults.add_duplicate(row, of=first, field="event", what=f"for '{name}'")
        elif outcome is None:
            outcomes.append(None)
        else:
            try:
                outcomes.append(ledger.kind.stored_outcome(outcome, ledger.events.labels[event]))
            except Unfit as unfit:
                faults.add(row, *unfit.args)
    faults.refuse_if_any()
    return list(first_rows), outcomes
