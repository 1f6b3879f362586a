"""Defining events."""

from collections.abc import Sequence
from hashlib import sha256

import orjson

from forecast_ledger.ledger.appending import Admitted, Write
from forecast_ledger.ledger.columns import Rows
from forecast_ledger.ledger.state import Ledger
from forecast_ledger.ledger.writes.rows import OpenRows, json_column
from forecast_ledger.proofs import canonical
from forecast_ledger.records.events import Event
from forecast_ledger.records.refusals import Conflict, Faults, Invalid
from forecast_ledger.records.studies import Study
from forecast_ledger.records.times import format_instant, from_micros, to_micros

_JSON_FIELDS = ("outcomes", "resolution_rule", "tags", "covariates")


class EventWrite(Write):
    kind = "events"

    def __init__(self, ledger: Ledger, events: Sequence[Event]) -> None:
        _check(ledger.study, events)
        self.size = len(events)
        forms = [event_form(event) for event in events]
        self._rows = OpenRows.of(
            forms,
            {
                "id": [event.id for event in events],
                "question": [event.question for event in events],
                "closes_at": [to_micros(event.closes_at) for event in events],
                "resolves_at": [to_micros(event.resolves_at) for event in events],
                "weight": [event.weight for event in events],
                **{name: [json_column(form.get(name)) for form in forms] for name in _JSON_FIELDS},
            },
        )

    def admit(self, ledger: Ledger, now: int) -> Admitted:
        stored, columns, live = ledger.events, self._rows.columns, ledger.study.live
        faults, new = Faults(Conflict), []
        for row, (event, closes_at) in enumerate(
            zip(columns["id"], columns["closes_at"], strict=True)
        ):
            number = stored.number_of.get(event)
            if number is None and live and now > closes_at:
                message = (
                    f"It closed at {format_instant(closes_at)}, so no one could forecast it. "
                    "Send a later time, or load history into a retrospective study."
                )
                faults.add(row, "closes_at", "event_closed", message)
            elif number is None:
                new.append(row)
            elif stored.fingerprint.values[number] != columns["fingerprint"][row]:
                message = (
                    f"Event '{event}' is already defined otherwise, and cannot change. "
                    "Use another id, and void this event if it is wrong."
                )
                faults.add(row, "id", "already_defined", message)
        faults.refuse_if_any()
        rows = self._rows.only(new)
        return Admitted(len(new), sha256(rows.manifest()).digest(), {"events": rows.columns})


def stored_events(rows: Rows) -> list[Event]:
    """The events that these stored rows were made from."""
    return [
        Event(
            id=rows["id"][row],
            question=rows["question"][row],
            closes_at=from_micros(rows["closes_at"][row]),
            resolves_at=from_micros(rows["resolves_at"][row]),
            weight=rows["weight"][row],
            **{name: orjson.loads(text) for name in _JSON_FIELDS if (text := rows[name][row])},
        )
        for row in range(len(rows["id"]))
    ]


def event_form(event: Event) -> canonical.Form:
    """An event as the log holds it."""
    form: canonical.Form = {"closes_at": event.closes_at}
    if event.covariates:
        form["covariates"] = canonical.form(event.covariates)
    form["id"] = event.id
    if event.outcomes:
        form["outcomes"] = event.outcomes
    form["question"] = event.question
    if event.resolution_rule:
        form["resolution_rule"] = canonical.form(vars(event.resolution_rule))
    form["resolves_at"] = event.resolves_at
    if event.tags:
        form["tags"] = canonical.form(event.tags)
    form["weight"] = canonical.number(event.weight)
    return form


def _check(study: Study, events: Sequence[Event]) -> None:
    faults, rows, binary = Faults(Invalid), dict[str, int](), study.binary
    for row, event in enumerate(events):
        if (first := rows.setdefault(event.id, row)) != row:
            faults.add_duplicate(row, of=first, field="id", what=f"event '{event.id}'")
        if binary and event.outcomes:
            message = "An event of a binary study is a yes-or-no question. Remove its outcomes."
            faults.add(row, "outcomes", "not_allowed", message)
        if not (binary or event.outcomes or study.outcomes):
            faults.add(
                row, "outcomes", "missing", "The study lists no outcomes, so list them here."
            )
        if not (event.resolution_rule or study.resolution_rule):
            message = "The study has no rule, so send one here, with `source` and `criteria`."
            faults.add(row, "resolution_rule", "missing", message)
    faults.refuse_if_any()
