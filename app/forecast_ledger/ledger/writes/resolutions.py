"""Resolving, voiding, disputing and correcting."""

from collections.abc import Sequence
from hashlib import sha256

from forecast_ledger.ledger.appending import Admitted, Write
from forecast_ledger.ledger.columns import Rows
from forecast_ledger.ledger.state import Ledger
from forecast_ledger.ledger.writes.rows import (
    OpenRows,
    Referents,
    add_unknown_event,
    list_labels,
    optional_time,
)
from forecast_ledger.proofs import canonical
from forecast_ledger.records.refusals import Conflict, Faults, Invalid
from forecast_ledger.records.resolutions import Resolution
from forecast_ledger.records.times import format_instant, to_micros

_COPIED_FIELDS = ("status", "source", "data_version", "correction", "reason")
_SORTED_FIELDS = sorted(Resolution.model_fields)


class ResolutionWrite(Write):
    kind = "resolutions"

    def __init__(self, ledger: Ledger, resolutions: Sequence[Resolution]) -> None:
        self.size = len(resolutions)
        self._resolutions = resolutions
        events, outcomes = _locate(ledger, resolutions)
        self._rows = OpenRows.of(
            [resolution_form(resolution) for resolution in resolutions],
            {
                "event": events,
                "outcome": outcomes,
                "known_at": [row.known_at and to_micros(row.known_at) for row in resolutions],
                **{name: [getattr(row, name) for row in resolutions] for name in _COPIED_FIELDS},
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
        for row, (event, resolution) in enumerate(
            zip(columns["event"], self._resolutions, strict=True)
        ):
            standing = stored.latest.get(event)
            if standing is None:
                if resolution.correction:
                    message = f"Event '{resolution.event}' has no resolution. Remove `correction`."
                    conflicts.add(row, "correction", "nothing_to_correct", message)
            elif stored.fingerprint.values[standing] == columns["fingerprint"][row]:
                continue
            elif not (resolution.correction and resolution.reason):
                message = (
                    f"Event '{resolution.event}' already has a resolution. "
                    'To replace it, send "correction": true and a reason.'
                )
                conflicts.add(row, "event", "already_resolved", message)
            if resolution.status == "disputed" and now <= ledger.events.closes_at.values[event]:
                message = f"Event '{resolution.event}' is still open. Dispute it once it closes."
                conflicts.add(row, "status", "event_open", message)
            new.append(row)
        conflicts.refuse_if_any()
        rows = self._rows.only(new)
        return Admitted(len(new), sha256(rows.manifest()).digest(), {"resolutions": rows.columns})


def stored_resolutions(referents: Referents, rows: Rows) -> list[Resolution]:
    """The resolutions that these stored rows were made from."""
    resolutions = []
    for row, (event, outcome) in enumerate(zip(rows["event"], rows["outcome"], strict=True)):
        fields = {name: rows[name][row] for name in _COPIED_FIELDS}
        fields["correction"] = bool(fields["correction"])
        if outcome is not None:
            fields["outcome"] = (referents.labels[event] or (False, True))[outcome]
        known_at = optional_time(rows["known_at"][row])
        resolutions.append(
            Resolution(event=referents.event_ids[event], known_at=known_at, **fields)
        )
    return resolutions


def resolution_form(resolution: Resolution) -> canonical.Form:
    """A resolution as the log holds it."""
    fields = vars(resolution)
    return {name: fields[name] for name in _SORTED_FIELDS if fields[name] is not None}


def _locate(ledger: Ledger, rows: Sequence[Resolution]) -> tuple[list[int], list[int | None]]:
    """The number of each row's event and outcome."""
    faults, binary = Faults(Invalid), ledger.study.binary
    first_rows: dict[int, int] = {}
    outcomes: list[int | None] = []
    for row, resolution in enumerate(rows):
        event, outcome = ledger.events.number_of.get(resolution.event), resolution.outcome
        if event is None:
            add_unknown_event(faults, row, resolution.event)
        elif (first := first_rows.setdefault(event, row)) != row:
            faults.add_duplicate(row, of=first, field="event", what=f"for '{resolution.event}'")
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
