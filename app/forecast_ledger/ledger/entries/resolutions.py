"""Resolving, voiding, disputing and correcting."""

from hashlib import sha256

from forecast_ledger.ledger.appending import Admitted, Write
from forecast_ledger.ledger.columns import Rows
from forecast_ledger.ledger.entries.rows import (
    IdLookup,
    OpenRows,
    add_unknown_event,
    list_labels,
    optional_times,
)
from forecast_ledger.ledger.state import Ledger
from forecast_ledger.proofs import canonical
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.refusals import Conflict, Faults, Invalid
from forecast_ledger.records.times import format_instant, to_micros

_COPIED_FIELDS = ("status", "source", "data_version", "correction", "reason")


class ResolutionWrite(Write):
    kind = "resolutions"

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
                invalid.add(row, "known_at", "in_the_future", message)
        invalid.refuse_if_any()

        conflicts, new = Faults(Conflict), []
        for row, (event, name) in enumerate(zip(columns["event"], self._ids, strict=True)):
            standing = stored.latest.get(event)
            if standing is None:
                if columns["correction"][row]:
                    message = f"Event '{name}' has no resolution. Remove `correction`."
                    conflicts.add(row, "correction", "nothing_to_correct", message)
            elif stored.fingerprint.values[standing] == columns["fingerprint"][row]:
                continue
            elif not (columns["correction"][row] and columns["reason"][row]):
                message = (
                    f"Event '{name}' already has a resolution. "
                    'To replace it, send "correction": true and a reason.'
                )
                conflicts.add(row, "event", "already_resolved", message)
            if (
                columns["status"][row] == "disputed"
                and now <= ledger.events.closes_at.values[event]
            ):
                message = f"Event '{name}' is still open. Dispute it once it closes."
                conflicts.add(row, "status", "event_open", message)
            new.append(row)
        conflicts.refuse_if_any()
        rows = self._rows.only(new)
        return Admitted(len(new), sha256(rows.manifest()).digest(), {"resolutions": rows.columns})


def encoded_resolutions(ids: IdLookup, rows: Rows) -> list[bytes]:
    """Stored rows as the log holds them."""
    fields = {name: rows[name] for name in _COPIED_FIELDS}
    fields["correction"] = list(map(bool, rows["correction"]))
    fields["event"] = [ids.event_ids[event] for event in rows["event"]]
    fields["known_at"] = optional_times(rows["known_at"])
    fields["outcome"] = [
        None if outcome is None else (ids.labels[event] or (False, True))[outcome]
        for event, outcome in zip(rows["event"], rows["outcome"], strict=True)
    ]
    return list(map(canonical.encode, canonical.objects(fields)))


def _locate(ledger: Ledger, rows: Columns) -> tuple[list[int], list[int | None]]:
    """The number of each row's event and outcome."""
    faults, binary = Faults(Invalid), ledger.study.binary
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
        elif binary and isinstance(outcome, bool):
            outcomes.append(int(outcome))
        elif binary:
            faults.add(row, "outcome", "invalid_outcome", "Send true or false, without quotes.")
        elif isinstance(outcome, str) and outcome in ledger.events.labels[event]:
            outcomes.append(ledger.events.labels[event].index(outcome))
        else:
            message = f"Send one of the event's labels: {list_labels(ledger, event)}."
            faults.add(row, "outcome", "unknown_label", message)
    faults.refuse_if_any()
    return list(first_rows), outcomes
