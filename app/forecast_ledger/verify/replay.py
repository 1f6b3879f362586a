"""Rebuilds a study from its opened entries, under the rules that admitted them the first time."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from operator import itemgetter

import jiter
from pydantic import TypeAdapter, ValidationError

from forecast_ledger.ledger.appending import Appended, append
from forecast_ledger.ledger.columns import Rows
from forecast_ledger.ledger.entries.forecasts import Committed, ForecastWrite
from forecast_ledger.ledger.entries.plans import PlanWrite, StudyWrite
from forecast_ledger.ledger.entries.registry import BATCH_TYPES
from forecast_ledger.ledger.entries.write import Write
from forecast_ledger.ledger.schedule import sealed_from
from forecast_ledger.ledger.state import Ledger
from forecast_ledger.ledger.tables import ADMISSION_TABLES, TABLES, TableName
from forecast_ledger.proofs.openings import Group, Opening
from forecast_ledger.records.fields import Columns, ModelId
from forecast_ledger.records.log import Unsound
from forecast_ledger.records.refusals import Invalid, Refusal
from forecast_ledger.records.sent.forecasts import Forecast
from forecast_ledger.records.sent.plans import Plan
from forecast_ledger.records.sent.studies import StudyCreate
from forecast_ledger.records.times import format_instant
from forecast_ledger.records.validation import validate, validate_rows

_MODEL_ID = TypeAdapter(ModelId)
_DEFERRED = [name for name in TABLES if name not in ADMISSION_TABLES]
_DEFERRED_ROWS = 20_000
_PARSED_BYTES = 128 * 1024


class Replay:
    """Takes entries in order. Groups whose events had closed at the instant `at` must be open."""

    def __init__(self, at: int, *, to_score: bool) -> None:
        self.at, self.size = at, 0
        self.sealed_until: defaultdict[int, int] = defaultdict(int)
        """How many forecasts are sealed, by their closing time."""
        self.ledger: Ledger
        """Set by the first entry. It has its entries and forecasts after `flush`, if `to_score`."""
        self._closing_times: set[int] = set()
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
        opening.check()
        if self.size and entry.recorded_at <= self.ledger.head.recorded_at:
            message = f"Its time, {format_instant(entry.recorded_at)}, is not after the last one's."
            raise Unsound("time_backwards", message, self.size)
        if entry.recorded_at > self.at:
            message = f"It was recorded after the instant claimed, {format_instant(self.at)}."
            raise Unsound("bad_instant", message, self.size)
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

    def flush(self) -> None:
        for name, waiting in self._deferred.items():
            if waiting.get("position"):
                self.ledger.tables[name].extend(waiting)
            waiting.clear()
        self._deferred_rows = 0

    def _keep(self, appended: Appended) -> None:
        self.size += 1
        if "events" in appended.tables:
            self._closing_times.update(appended.tables["events"]["closes_at"])
        for name, waiting in self._deferred.items():
            if rows := appended.tables.get(name):
                for column in self.ledger.tables[name].COLUMNS:
                    waiting[column] += rows[column]
        self._deferred_rows += appended.entry.count
        if self._deferred_rows >= _DEFERRED_ROWS:
            self.flush()

    def _write(self, opening: Opening) -> Write:
        kind, records = opening.entry.kind, _parsed(opening.records)
        if (kind == "study") != (self.size == 0):
            raise Invalid("A study is registered once, by its first entry.")
        match kind:
            case "forecasts":
                return self._forecasts(opening)
            case "plan":
                plan = validate(Plan, next(records))
                return PlanWrite(self.ledger.study, plan, logged=True)
            case "study":
                write = StudyWrite(validate(StudyCreate, next(records)), logged=True)
                self.ledger = Ledger(write.study)
                return write
            case _:
                batch = BATCH_TYPES[kind]
                return batch(self.ledger, validate_rows(batch.record, records))

    def _forecasts(self, opening: Opening) -> ForecastWrite:
        entry, groups = opening.entry, opening.groups
        rows, opened = _opened([line for group in groups for line in group.rows], entry.count)
        homes = [group for group in groups for _ in group.rows]
        if rows != sorted(rows):
            in_order = itemgetter(*sorted(range(len(rows)), key=rows.__getitem__))
            opened = {field: list(in_order(column)) for field, column in opened.items()}
            homes = list(in_order(homes))
        sealed = [self._sealed_model(group) for group in groups if group.salt is None]
        write = ForecastWrite(self.ledger, opened, Committed(entry.manifest, entry.count, sealed))
        for group, event, model, closes_at in zip(
            homes, opened["event"], opened["model"], write.closes_at, strict=True
        ):
            if model != group.model or closes_at != group.closes_at:
                raise Invalid(f"A forecast of '{event}' is not one of {group}.")
        return write

    def _sealed_model(self, group: Group) -> str:
        if group.closes_at < sealed_from(self.ledger.study, self.at):
            message = f"Nothing seals {group} at {format_instant(self.at)}, but they are withheld."
            raise Unsound("unopened", message, self.size)
        if group.closes_at not in self._closing_times:
            raise Invalid(f"The study has no event for {group}.")
        self.sealed_until[group.closes_at] += group.count
        try:
            return _MODEL_ID.validate_python(group.model)
        except ValidationError:
            raise Invalid("A sealed group's model is not a valid model id.") from None


def _opened(lines: list[bytes], count: int) -> tuple[list[int], Columns]:
    """The row number and the forecast of each pair.

    Invalid JSON may swell when it is parsed, so only so much is parsed before it is validated.
    """
    step = max(_PARSED_BYTES // max([1, *map(len, lines)]), 1)
    rows: list[int] = []
    parts = []
    for first in range(0, len(lines) or 1, step):
        records = []
        for pair in _parsed(lines[first : first + step]):
            match pair:
                case [row, record] if type(row) is int and 0 <= row < count:
                    rows.append(row)
                    records.append(record)
        parts.append(validate_rows(Forecast, records, first=first))
    if len(set(rows)) != len(lines):  # A line that is not such a pair added no row.
        raise Invalid("Each forecast has a row of the request to itself.")
    if len(parts) == 1:
        return rows, parts[0]
    return rows, {name: list(chain.from_iterable(p[name] for p in parts)) for name in parts[0]}


def _parsed(lines: list[bytes]) -> Iterator[object]:
    try:
        for line in lines:
            yield jiter.from_json(line, catch_duplicate_keys=True, cache_mode="keys")
    except ValueError as error:
        raise Invalid(f"A record is not valid JSON: {str(error)[:200]}.") from None
