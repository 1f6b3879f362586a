"""Rebuilds a study from its opened entries, under the rules that admitted them the first time."""

from collections import Counter, defaultdict

from forecast_ledger.ledger.appending import Appended, append
from forecast_ledger.ledger.columns import Rows
from forecast_ledger.ledger.entries.plans import PlanWrite, StudyWrite
from forecast_ledger.ledger.entries.registry import BATCH_TYPES
from forecast_ledger.ledger.entries.write import Write
from forecast_ledger.ledger.state import Ledger
from forecast_ledger.ledger.tables import ADMISSION_TABLES, TABLES, TableName
from forecast_ledger.proofs.entries import VERSION, Entry
from forecast_ledger.proofs.openings import Opening
from forecast_ledger.records.log import Unsound
from forecast_ledger.records.refusals import Invalid, Refusal
from forecast_ledger.records.sent.plans import Plan
from forecast_ledger.records.sent.studies import StudyCreate
from forecast_ledger.records.times import format_instant
from forecast_ledger.records.validation import validate, validate_rows
from forecast_ledger.verify.forecasts import ForecastReplay, parsed

_DEFERRED = [name for name in TABLES if name not in ADMISSION_TABLES]
_DEFERRED_ROWS = 20_000


class Replay:
    """Takes entries in order. Forecasts of events closed at the instant `at` must be open."""

    def __init__(self, at: int, *, to_score: bool) -> None:
        self.at, self.size = at, 0
        self.sealed_until = Counter[int]()
        """After `finish`, how many forecasts are sealed, by their closing time."""
        self.ledger: Ledger
        """Set by the first entry. It has entries and forecasts after `finish`, if `to_score`."""
        self._forecasts: ForecastReplay
        self._version = 1
        # Extending an array costs more than replaying a small entry, so rows wait in lists.
        self._deferred: dict[TableName, Rows] = {
            name: defaultdict(list) for name in _DEFERRED if to_score
        }
        self._deferred_rows = 0

    def add(self, opening: Opening) -> Appended:
        entry = opening.entry
        if entry.position != self.size:
            message = f"Entry {entry.position} stands in its place."
            raise Unsound("out_of_order", message, self.size)
        try:
            write = self._write(opening)
            appended = append(
                self.ledger,
                write,
                now=entry.recorded_at,
                sent_by=entry.sent_by,
                keep=ADMISSION_TABLES,
            )
        except Refusal as refusal:
            message = f'A ledger must refuse this entry, saying: "{refusal.detail}"'
            raise Unsound("rule_broken", message, self.size) from None
        if appended is None or appended.entry != entry:
            message = (
                "A ledger would have recorded this otherwise: it repeats a record, names another "
                "study or is not in canonical form."
            )
            raise Unsound("rule_broken", message, self.size)
        self._keep(appended)
        return appended

    def finish(self) -> None:
        """Call once every entry has been added."""
        self._flush()
        self.sealed_until = self._forecasts.sealed_until(self.at)

    def _flush(self) -> None:
        for name, waiting in self._deferred.items():
            if waiting.get("position"):
                self.ledger.tables[name].extend(waiting)
            waiting.clear()
        self._deferred_rows = 0

    def _keep(self, appended: Appended) -> None:
        self.size += 1
        for name, waiting in self._deferred.items():
            if rows := appended.tables.get(name):
                for column in self.ledger.tables[name].COLUMNS:
                    waiting[column] += rows[column]
        self._deferred_rows += appended.entry.count
        if self._deferred_rows >= _DEFERRED_ROWS:
            self._flush()

    def _write(self, opening: Opening) -> Write:
        rows, entry, records = opening.check(), opening.entry, parsed(opening.records)
        self._check_place(entry)
        if rows:
            return self._forecasts.of_rows(entry, rows)
        write: Write
        match entry.kind:
            case "forecasts":
                return self._forecasts.of_groups(entry, opening.groups)
            case "plan":
                write = PlanWrite(self.ledger.study, validate(Plan, next(records)), logged=True)
            case "study":
                write = StudyWrite(validate(StudyCreate, next(records)), logged=True)
                self.ledger = Ledger(write.study)
                self._forecasts = ForecastReplay(self.ledger)
            case _:
                batch = BATCH_TYPES[entry.kind]
                columns = validate_rows(batch.record, records)
                return batch(self.ledger, columns, version=entry.version)
        write.version = entry.version
        return write

    def _check_place(self, entry: Entry) -> None:
        if self.size and entry.recorded_at <= self.ledger.head.recorded_at:
            message = f"Its time, {format_instant(entry.recorded_at)}, is not after the last one's."
            raise Unsound("time_backwards", message, self.size)
        if entry.recorded_at > self.at:
            message = f"It was recorded after the instant claimed, {format_instant(self.at)}."
            raise Unsound("bad_instant", message, self.size)
        if (entry.kind == "study") != (self.size == 0):
            raise Invalid("A study is registered once, by its first entry.")
        if not self._version <= entry.version <= VERSION:
            raise Invalid("A log never goes back to an earlier version, and to its laxer rules.")
        self._version = entry.version
