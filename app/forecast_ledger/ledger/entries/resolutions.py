"""Resolving, voiding, disputing and correcting."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from forecast_ledger.kinds.kind import Kind, Unfit
from forecast_ledger.ledger.columns import OBJECT_BYTES, Column, Rows
from forecast_ledger.ledger.entries.open_write import OpenWrite
from forecast_ledger.ledger.entries.rows import (
    IdLookup,
)
from forecast_ledger.ledger.schedule import Schedule
from forecast_ledger.ledger.tables import LogTable
from forecast_ledger.proofs import canonical
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.refusals import Conflict, Faults, Invalid
from forecast_ledger.records.sent.resolutions import Resolution, Status
from forecast_ledger.records.times import NEVER, format_instant

if TYPE_CHECKING:
    from forecast_ledger.ledger.state import Ledger

UNRESOLVED, RESOLVED, VOID, DISPUTED = range(4)
STATUS_CODES: dict[Status, int] = {"resolved": RESOLVED, "void": VOID, "disputed": DISPUTED}


class Resolutions(LogTable):
    COLUMNS = ("position", "event", "status", "outcome", "known_at", "fingerprint")

    def __init__(self, kind: Kind) -> None:
        super().__init__()
        self.event = Column(np.int32)
        self.status = Column(np.int8)
        self.outcome = Column(kind.outcome_type)
        """The outcome. It is 0, and means nothing, unless the status is `RESOLVED`."""
        self.known_at = Column(np.int64)
        self.fingerprint = Column(np.int64)
        self.latest: dict[int, int] = {}
        """The latest resolution of each event that has one."""
        self._first_outcomes: dict[int, int] = {}
        self._searched = 0

    @property
    def nbytes(self) -> int:
        return (27 + OBJECT_BYTES) * len(self)

    def _extend(self, rows: Rows) -> None:
        first = len(self)
        self.status.extend([STATUS_CODES[status] for status in rows["status"]])
        self.outcome.extend([outcome or 0 for outcome in rows["outcome"]])
        self.known_at.extend([NEVER if at is None else at for at in rows["known_at"]])
        self.fingerprint.extend(rows["fingerprint"])
        self.event.extend(rows["event"])
        events = self.event.values[first:].tolist()
        self.latest.update(zip(events, range(first, len(self.event)), strict=True))

    def first_outcome(self, event: int) -> int | None:
        """The first resolution that gave it an outcome. Few ask, so it is indexed on demand."""
        start, self._searched = self._searched, len(self)
        numbers = start + np.flatnonzero(self.status.values[start : len(self)] == RESOLVED)
        for own, number in zip(self.event.values[numbers].tolist(), numbers.tolist(), strict=True):
            self._first_outcomes.setdefault(own, number)
        return self._first_outcomes.get(event)


class Over(NamedTuple):
    code: Code
    why: str


def why_over(ledger: Ledger, schedule: Schedule, event: int, now: int) -> Over | None:
    """Why an event can be neither forecast nor moved: something may be known of its outcome."""
    resolution = ledger.resolutions.latest.get(event)
    if now > (closes_at := schedule.closes_at.item(event)):
        code, why = Code.EVENT_CLOSED, f"closed at {format_instant(closes_at)}"
    elif resolution is None:
        return None
    elif ledger.resolutions.status.values[resolution] == VOID:
        code, why = Code.EVENT_VOID, "is void"
    else:
        code, why = Code.ALREADY_RESOLVED, "has an outcome"
    return Over(code, f"Event '{ledger.events.ids[event]}' {why}")


class ResolutionWrite(OpenWrite):
    kind = table = "resolutions"
    record, role, action = Resolution, "resolver", "resolve events"

    spellings: ClassVar = {"outcome": canonical.form}

    @classmethod
    def checked(cls, ledger: Ledger, records: Columns, faults: Faults) -> Rows:
        rows = super().checked(ledger, records, faults)
        rows["outcome"] = outcomes = [None] * len(rows["event"])
        for row, (event, outcome) in enumerate(zip(rows["event"], records["outcome"], strict=True)):
            if event is not None and outcome is not None:
                try:
                    stored: Any = ledger.kind.stored_outcome(outcome, ledger.events.labels[event])
                    outcomes[row] = stored
                except Unfit as unfit:
                    faults.add(row, *unfit.args)
        return rows

    def _new_rows(self, ledger: Ledger, now: int) -> list[int]:
        rows, stored, invalid = self.rows, ledger.resolutions, Faults(Invalid)
        for row, known_at in enumerate(rows["known_at"]):
            if known_at is not None and known_at > now:
                message = f"It is now {format_instant(now)}. Send a time that has passed, or none."
                invalid.add(row, "known_at", Code.IN_THE_FUTURE, message)
        invalid.refuse_if_any()

        conflicts, new, schedule = Faults(Conflict), [], Schedule(ledger)
        for row, event in enumerate(rows["event"]):
            standing, name = stored.latest.get(event), ledger.events.ids[event]
            if standing is None:
                if rows["correction"][row]:
                    message = f"Event '{name}' has no resolution. Remove `correction`."
                    conflicts.add(row, "correction", Code.NOTHING_TO_CORRECT, message)
            elif stored.fingerprint.values[standing] == rows["fingerprint"][row]:
                continue
            elif not (rows["correction"][row] and rows["reason"][row]):
                message = (
                    f"Event '{name}' already has a resolution. "
                    'To replace it, send "correction": true and a reason.'
                )
                conflicts.add(row, "event", Code.ALREADY_RESOLVED, message)
            elif self.version > 1 and self._backdates(ledger, row):
                message = (
                    "Only an event's first outcome can say when it became known. Leave this out. "
                    f"If '{name}' was known before its origin, void it, with that as the reason."
                )
                invalid.add(row, "known_at", Code.NOT_ALLOWED, message)
            if rows["status"][row] == "disputed" and now <= schedule.closes_at[event]:
                message = f"Event '{name}' is still open. Dispute it once it closes."
                conflicts.add(row, "status", Code.EVENT_OPEN, message)
            new.append(row)
        invalid.refuse_if_any()
        conflicts.refuse_if_any()
        return new

    def _backdates(self, ledger: Ledger, row: int) -> bool:
        """Whether a correction has a `known_at` that no result would heed.

        In a retrospective study, a time after the first outcome's dates the correction itself.
        """
        event, known_at = self.rows["event"][row], self.rows["known_at"][row]
        if known_at is None or self.rows["status"][row] != "resolved":
            return False
        if (first := ledger.resolutions.first_outcome(event)) is None:
            return False
        stated = ledger.resolutions.known_at.values[first]
        if ledger.study.live:
            return bool(known_at != stated)
        return bool(known_at < (Schedule(ledger).resolves_at[event] if stated == NEVER else stated))

    @classmethod
    def _as_sent(cls, ids: IdLookup, rows: Rows) -> Columns:
        outcomes = [
            None if outcome is None else ids.kind.sent_outcome(outcome, ids.labels[event])
            for event, outcome in zip(rows["event"], rows["outcome"], strict=True)
        ]
        return super()._as_sent(ids, rows) | {"outcome": outcomes}
