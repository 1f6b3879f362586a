"""Events: their table, and the rules for defining them."""

from __future__ import annotations

from hashlib import sha256
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
import orjson

from forecast_ledger.ledger.columns import OBJECT_BYTES, Coded, Column, Rows
from forecast_ledger.ledger.entries.rows import IdLookup, OpenRows, fingerprint
from forecast_ledger.ledger.entries.write import Admitted, BatchWrite
from forecast_ledger.ledger.tables import LogTable
from forecast_ledger.proofs import canonical
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.refusals import Conflict, Faults, Invalid
from forecast_ledger.records.sent.events import Event
from forecast_ledger.records.sent.studies import ResolutionRule, Study
from forecast_ledger.records.times import format_instant, to_micros

if TYPE_CHECKING:
    from forecast_ledger.ledger.state import Ledger

_TIME_FIELDS = ("closes_at", "resolves_at")
_JSON_FIELDS = ("outcomes", "resolution_rule", "tags", "covariates")


class Events(LogTable):
    COLUMNS = (
        *("position", "id", "closes_at", "resolves_at", "weight"),
        *("outcomes", "tags", "covariates", "fingerprint"),
    )

    def __init__(self, study: Study) -> None:
        super().__init__()
        self.ids: list[str] = []
        self._characters = 0
        self.number_of: dict[str, int] = {}
        self.numbers = Column(np.int32)
        """0, 1, 2 and so on, for all who have something at every event to share."""
        self.closes_at = Column(np.int64)
        self.resolves_at = Column(np.int64)
        """Both as first defined. Read them through a `Schedule`."""
        self.weight = Column(np.float64)
        self.fingerprint = Column(np.int64)
        self.labels = Coded[list[str]](
            lambda text: orjson.loads(text) if text else study.outcomes or []
        )
        self.width = Column(np.int32)
        """How many probabilities a forecast of the event holds: 1 if it is binary."""
        self._label_widths = Column(np.int32)
        self.tags = Coded[dict[str, str]](lambda text: orjson.loads(text) if text else {})
        self.covariates = Coded[dict[str, float]](lambda text: orjson.loads(text) if text else {})

    @property
    def nbytes(self) -> int:
        coded = self.labels.nbytes + self.tags.nbytes + self.covariates.nbytes
        return (44 + OBJECT_BYTES) * len(self) + self._characters + coded

    def _extend(self, rows: Rows) -> None:
        start = len(self)
        self.numbers.extend(np.arange(start, start + len(rows["id"])))
        self.closes_at.extend(rows["closes_at"])
        self.resolves_at.extend(rows["resolves_at"])
        self.weight.extend(rows["weight"])
        self.fingerprint.extend(rows["fingerprint"])
        self.tags.extend(rows["tags"])
        self.covariates.extend(rows["covariates"])
        self.labels.extend(rows["outcomes"])
        added = self.labels.distinct[len(self._label_widths) :]
        self._label_widths.extend([len(labels) or 1 for labels in added])
        self.width.extend(self._label_widths.values.take(self.labels.codes.values[start:]))
        self.ids.extend(rows["id"])
        self._characters += sum(map(len, rows["id"]))
        self.number_of.update(zip(rows["id"], range(start, len(self.ids)), strict=True))


class EventWrite(BatchWrite):
    kind = table = "events"
    record, role, action = Event, "organiser", "define events"

    def __init__(self, ledger: Ledger, events: Columns) -> None:
        _check(ledger, events)
        self.size = len(events["id"])
        rows = dict(events)
        for name in _TIME_FIELDS:
            rows[name] = list(map(to_micros, rows[name]))
        for name in _JSON_FIELDS:
            rows[name] = [_json_text(v) if v else None for v in rows[name]]
        self._rows = OpenRows.of(_encoded(rows), rows)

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
                faults.add(row, "closes_at", Code.EVENT_CLOSED, message)
            elif number is None:
                new.append(row)
            elif row in changed:
                message = (
                    f"Event '{event}' is already defined otherwise, and cannot change. "
                    "Use another id, and void this event if it is wrong."
                )
                faults.add(row, "id", Code.ALREADY_DEFINED, message)
        faults.refuse_if_any()
        rows = self._rows.only(new)
        return Admitted(len(new), sha256(rows.manifest()).digest(), {"events": rows.columns})

    @staticmethod
    def logged(ids: IdLookup, rows: Rows) -> list[bytes]:
        ids.add_events(rows)
        return _encoded(rows)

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
            respelt = zip(differing.items(), map(fingerprint, _encoded(rows)), strict=True)
            differing = {row: held for (row, held), found in respelt if found != held}
        return set(differing)


def _encoded(rows: Rows) -> list[bytes]:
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


def _check(ledger: Ledger, events: Columns) -> None:
    faults, rows = Faults(Invalid), dict[str, int]()
    ledger.kind.check_events(events, faults)
    for row, (event, rule) in enumerate(zip(events["id"], events["resolution_rule"], strict=True)):
        if (first := rows.setdefault(event, row)) != row:
            faults.add_duplicate(row, of=first, field="id", what=f"event '{event}'")
        if not (rule or ledger.study.resolution_rule):
            message = "The study has no rule, so send one here, with `source` and `criteria`."
            faults.add(row, "resolution_rule", Code.MISSING, message)
    faults.refuse_if_any()
