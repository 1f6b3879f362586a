"""Defining events."""

from hashlib import sha256
from itertools import product

import orjson

from forecast_ledger.ledger.appending import Admitted, Write
from forecast_ledger.ledger.columns import Rows
from forecast_ledger.ledger.entries.rows import OpenRows, fingerprint
from forecast_ledger.ledger.state import Ledger
from forecast_ledger.proofs import canonical
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.refusals import Conflict, Faults, Invalid
from forecast_ledger.records.sent.studies import ResolutionRule, Study
from forecast_ledger.records.times import format_instant, to_micros

_TIME_FIELDS = ("closes_at", "resolves_at")
_JSON_FIELDS = ("outcomes", "resolution_rule", "tags", "covariates")


class EventWrite(Write):
    kind = "events"

    def __init__(self, ledger: Ledger, events: Columns) -> None:
        _check(ledger.study, events)
        self.size = len(events["id"])
        rows = dict(events)
        for name in _TIME_FIELDS:
            rows[name] = list(map(to_micros, rows[name]))
        for name in _JSON_FIELDS:
            rows[name] = [_json_text(v) if v else None for v in rows[name]]
        self._rows = OpenRows.of(encoded_events(rows), rows)

    def admit(self, ledger: Ledger, now: int) -> Admitted:
        stored, columns, live = ledger.events, self._rows.columns, ledger.study.live
        faults, new, changed = Faults(Conflict), [], self._changed(ledger)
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
            elif row in changed:
                message = (
                    f"Event '{event}' is already defined otherwise, and cannot change. "
                    "Use another id, and void this event if it is wrong."
                )
                faults.add(row, "id", "already_defined", message)
        faults.refuse_if_any()
        rows = self._rows.only(new)
        return Admitted(len(new), sha256(rows.manifest()).digest(), {"events": rows.columns})

    def _changed(self, ledger: Ledger) -> set[int]:
        """The rows that define a stored event otherwise.

        To spell out the study's outcomes or rule, as a listing does, is no change.
        """
        study, stored, columns = ledger.study, ledger.events, self._rows.columns
        known = enumerate(map(stored.number_of.get, columns["id"]))
        differing = {
            row: held
            for row, number in known
            if number is not None
            and (held := stored.fingerprint.values.item(number)) != columns["fingerprint"][row]
        }
        usual = {"outcomes": study.outcomes, "resolution_rule": study.resolution_rule}
        spellings = {name: (None, _json_text(value)) for name, value in usual.items() if value}
        # Only the stored row's fingerprint is held, so each way of spelling it has to be tried.
        for chosen in product(*spellings.values()) if differing else ():
            rows = self._rows.only(list(differing)).columns.copy()
            for (name, same), text in zip(spellings.items(), chosen, strict=True):
                rows[name] = [text if sent in same else sent for sent in rows[name]]
            respelt = zip(differing.items(), map(fingerprint, encoded_events(rows)), strict=True)
            differing = {row: held for (row, held), found in respelt if found != held}
        return set(differing)


def encoded_events(rows: Rows) -> list[bytes]:
    """Stored rows as the log holds them."""
    fields = {"id": rows["id"], "question": rows["question"]}
    fields["weight"] = list(map(canonical.number, rows["weight"]))
    for name in _TIME_FIELDS:
        fields[name] = list(map(canonical.instant, rows[name]))
    for name in _JSON_FIELDS:
        fields[name] = [text and orjson.Fragment(text) for text in rows[name]]
    return list(map(canonical.encode, canonical.objects(fields)))


def _json_text(value: object) -> str:
    fields = vars(value) if isinstance(value, ResolutionRule) else value
    return canonical.encode(canonical.form(fields)).decode()


def _check(study: Study, events: Columns) -> None:
    faults, rows, binary = Faults(Invalid), dict[str, int](), study.binary
    for row, (event, outcomes, rule) in enumerate(
        zip(events["id"], events["outcomes"], events["resolution_rule"], strict=True)
    ):
        if (first := rows.setdefault(event, row)) != row:
            faults.add_duplicate(row, of=first, field="id", what=f"event '{event}'")
        if binary and outcomes:
            message = "An event of a binary study is a yes-or-no question. Remove its outcomes."
            faults.add(row, "outcomes", "not_allowed", message)
        if not (binary or outcomes or study.outcomes):
            faults.add(
                row, "outcomes", "missing", "The study lists no outcomes, so list them here."
            )
        if not (rule or study.resolution_rule):
            message = "The study has no rule, so send one here, with `source` and `criteria`."
            faults.add(row, "resolution_rule", "missing", message)
    faults.refuse_if_any()
