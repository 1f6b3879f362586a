"""Events: their table, and the rules for defining them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import compress, count, product
from typing import TYPE_CHECKING, Any

import numpy as np
import orjson

from forecast_ledger.kinds.kind import Kind
from forecast_ledger.ledger import regrets
from forecast_ledger.ledger.columns import OBJECT_BYTES, Coded, Column, Rows
from forecast_ledger.ledger.entries.open_write import OpenWrite, fingerprint
from forecast_ledger.ledger.entries.rows import IdLookup, within_limits
from forecast_ledger.ledger.entries.write import Admitted
from forecast_ledger.ledger.schedule import Schedule
from forecast_ledger.ledger.tables import LogTable
from forecast_ledger.proofs import canonical
from forecast_ledger.records.batches import BATCHES
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.refusals import Conflict, Faults
from forecast_ledger.records.sent.events import Event
from forecast_ledger.records.sent.studies import ResolutionRule
from forecast_ledger.records.times import NEVER, format_instant

if TYPE_CHECKING:
    from forecast_ledger.ledger.state import Ledger

_JSON_FIELDS = ("outcomes", "resolution_rule", "tags", "covariates")
_SPELLINGS: dict[str, Callable[[Any], canonical.Form]] = {
    "weight": canonical.number,
    **dict.fromkeys(_JSON_FIELDS, lambda text: text and orjson.Fragment(text)),
    **dict.fromkeys(
        BATCHES["events"].times, lambda at: None if at is None else canonical.instant(at)
    ),
}


_INDEXED_AT_ONCE = 10_000
"""No other thread can run meanwhile, and a million ids take a third of a second."""


class Events(LogTable):
    COLUMNS = (
        *("position", "id", "opens_at", "closes_at", "resolves_at", "weight"),
        *("outcomes", "tags", "covariates", "fingerprint"),
    )

    def __init__(self, kind: Kind) -> None:
        super().__init__()
        self._kind = kind
        self.ids: list[str] = []
        self._characters = 0
        self._numbers: dict[str, int] = {}
        self.numbers = Column(np.int32)
        """0, 1, 2 and so on, for all who have something at every event to share."""
        self.opens_at = Column(np.int64)
        """`NEVER` where it was not stated."""
        self.closes_at = Column(np.int64)
        self.resolves_at = Column(np.int64)
        """Both as first defined. Read them through a `Schedule`."""
        self.weight = Column(np.float64)
        self.fingerprint = Column(np.int64)
        self.labels = Coded[list[str]](
            lambda text: orjson.loads(text) if text else kind.study.outcomes or []
        )
        self.width = Column(np.int32)
        """That of `Kind.width`."""
        self._label_widths = Column(np.int32)
        self.tags = Coded[dict[str, str]](lambda text: orjson.loads(text) if text else {})
        self.covariates = Coded[dict[str, float]](lambda text: orjson.loads(text) if text else {})

    @property
    def number_of(self) -> dict[str, int]:
        """Indexed on demand, since a board needs no ids. Several threads may do it at once."""
        for start in range(len(self._numbers), len(self.ids), _INDEXED_AT_ONCE):
            self._numbers.update(zip(self.ids[start : start + _INDEXED_AT_ONCE], count(start)))
        return self._numbers

    @property
    def nbytes(self) -> int:
        coded = self.labels.nbytes + self.tags.nbytes + self.covariates.nbytes
        return (52 + OBJECT_BYTES) * len(self) + self._characters + coded

    def _extend(self, rows: Rows) -> None:
        start = len(self)
        self.numbers.extend(np.arange(start, start + len(rows["id"])))
        stated = rows.get("opens_at", [None] * len(rows["id"]))
        self.opens_at.extend([NEVER if at is None else at for at in stated])
        self.closes_at.extend(rows["closes_at"])
        self.resolves_at.extend(rows["resolves_at"])
        self.weight.extend(rows["weight"])
        self.fingerprint.extend(rows["fingerprint"])
        self.tags.extend(rows["tags"])
        self.covariates.extend(rows["covariates"])
        self.labels.extend(rows["outcomes"])
        added = self.labels.distinct[len(self._label_widths) :]
        self._label_widths.extend(list(map(self._kind.width, added)))
        self.width.extend(self._label_widths.values.take(self.labels.codes.values[start:]))
        self.ids.extend(rows["id"])
        self._characters += sum(map(len, rows["id"]))


class EventWrite(OpenWrite):
    kind = table = "events"
    record, role, action = Event, "organiser", "define events"

    @classmethod
    def checked(cls, ledger: Ledger, records: Columns, faults: Faults) -> Rows:
        ledger.kind.check_events(records, faults)
        rows = super().checked(ledger, records, faults)
        stated = zip(rows["resolution_rule"], rows["opens_at"], rows["closes_at"], strict=True)
        for row, (rule, opens_at, closes_at) in enumerate(stated):
            if not (rule or ledger.study.resolution_rule):
                message = "The study has no rule, so send one here, with `source` and `criteria`."
                faults.add(row, "resolution_rule", Code.MISSING, message)
            # An amendment may have closed a stored event before it opened.
            is_backwards = opens_at is not None and opens_at > closes_at
            if is_backwards and rows["id"][row] not in ledger.events.number_of:
                message = "The event cannot open after it closes. Send an earlier time."
                faults.add(row, "opens_at", Code.EMPTY_WINDOW, message)
        return rows

    def _encode(self, records: Columns) -> Iterator[bytes]:
        for name in _JSON_FIELDS:
            if not any(records[name]):
                self.rows[name] = [None] * len(records[name])
                continue
            texts: Iterator[str] = (_json_text(value) if value else "" for value in records[name])
            texts = within_limits(texts) if self.version > 1 else texts
            self.rows[name] = [text or None for text in texts]
        return _encoded(self.rows)

    def admit(self, ledger: Ledger, now: int) -> Admitted:
        admitted = super().admit(ledger, now)
        closes_at = admitted.tables["events"]["closes_at"]
        admitted.notes = list(regrets.of_events(ledger, closes_at, now))
        return admitted

    def _new_rows(self, ledger: Ledger, now: int) -> list[int]:
        stored, rows, live = ledger.events, self.rows, ledger.study.live
        faults, new, changed = Faults(Conflict), [], self._changed(ledger)
        for row, (event, closes_at) in enumerate(zip(rows["id"], rows["closes_at"], strict=True)):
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
                    f"Event '{event}' is already defined otherwise. To change its times or its "
                    "question, send an amendment. For anything else, void it and use another id."
                )
                faults.add(row, "id", Code.ALREADY_DEFINED, message)
        faults.refuse_if_any()
        return new

    @classmethod
    def logged(cls, ids: IdLookup, rows: Rows) -> list[bytes]:
        ids.add_events(rows)
        return list(_encoded(rows))

    def _changed(self, ledger: Ledger) -> set[int]:
        """The rows that define a stored event otherwise.

        To spell out the study's outcomes, unit or rule, or the event's amended times or question,
        as a listing does, is no change.
        """
        study, stored = ledger.study, ledger.events
        differing = {
            row: number
            for row, number in enumerate(map(stored.number_of.get, self.rows["id"]))
            if number is not None
            and stored.fingerprint.values.item(number) != self.rows["fingerprint"][row]
        }
        usual = {"outcomes": study.outcomes, "resolution_rule": study.resolution_rule}
        spellings = {name: (None, _json_text(value)) for name, value in usual.items() if value}
        spellings |= {"unit": (None, study.unit)} if study.unit else {}

        def first_question(event: int, sent: str) -> str:
            is_amended = sent == ledger.amendments.questions.get(event)
            return ledger.amendments.first_questions.get(event, sent) if is_amended else sent

        # Only the stored row's fingerprint is held, so each way of spelling it has to be tried.
        for chosen in product(*spellings.values()) if differing else ():
            rows = {name: [column[row] for row in differing] for name, column in self.rows.items()}
            numbers = list(differing.values())
            for name in ("closes_at", "resolves_at"):
                amended = getattr(Schedule(ledger), name)[numbers] == rows[name]
                first = getattr(stored, name).values[numbers]
                rows[name] = np.where(amended, first, rows[name]).tolist()
            rows["question"] = list(map(first_question, numbers, rows["question"]))
            for (name, same), text in zip(spellings.items(), chosen, strict=True):
                rows[name] = [text if sent in same else sent for sent in rows[name]]
            held = stored.fingerprint.values[numbers] == list(map(fingerprint, _encoded(rows)))
            differing = dict(compress(differing.items(), ~held))
        return set(differing)


def _encoded(rows: Rows) -> Iterator[bytes]:
    """Stored rows as the log holds them."""
    fields = {name: rows[name] for name in Event.model_fields}
    return canonical.encode_each(canonical.objects(fields, _SPELLINGS))


def _json_text(value: object) -> str:
    fields = vars(value) if isinstance(value, ResolutionRule) else value
    return canonical.encode(canonical.form(fields)).decode()
