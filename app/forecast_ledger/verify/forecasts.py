"""Replays entries of forecasts, and checks that an export opens those of closed events."""

from collections import Counter
from collections.abc import Iterator
from operator import itemgetter

import jiter
from pydantic import TypeAdapter, ValidationError

from forecast_ledger.ledger.entries.forecast_rows import first_closing_times
from forecast_ledger.ledger.entries.forecasts import Committed, ForecastWrite
from forecast_ledger.ledger.schedule import Schedule
from forecast_ledger.ledger.state import Ledger
from forecast_ledger.proofs.entries import Entry
from forecast_ledger.proofs.groups import Group
from forecast_ledger.proofs.manifests import PARSED_BYTES, ReadRows, joined
from forecast_ledger.records.fields import Columns, ModelId
from forecast_ledger.records.log import Unsound
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.records.sent.forecasts import Forecast
from forecast_ledger.records.times import format_instant
from forecast_ledger.records.validation import validate_rows

_MODEL_ID = TypeAdapter(ModelId)


class ForecastReplay:
    """A later entry may move an event, so what is withheld is judged only at the log's end."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._sealed = Counter[int]()
        """How many forecasts of each event are withheld."""
        self._first_sealed: dict[int, tuple[int, str]] = {}
        """The position and the model of the first of them."""
        self._first_closing_at: dict[int, int] = {}
        """The first event that was defined with each closing time."""
        self._events_seen = 0

    def of_rows(self, entry: Entry, rows: ReadRows) -> ForecastWrite:
        events, models = [row[0] for row in rows.sealed], [row[1] for row in rows.sealed]
        _require_model_ids(models)
        committed = Committed(entry.manifest, entry.count, models, events)
        write = ForecastWrite(self._ledger, rows.opened, version=entry.version, committed=committed)
        for event, model in rows.sealed:
            self._withhold(self._ledger.events.number_of[event], 1, entry.position, model)
        return write

    def of_groups(self, entry: Entry, groups: list[Group]) -> ForecastWrite:
        """An entry of version 1."""
        ledger = self._ledger
        rows, opened = _pairs([line for group in groups for line in group.rows], entry.count)
        homes = [group for group in groups for _ in group.rows]
        if rows != sorted(rows):
            in_order = itemgetter(*sorted(range(len(rows)), key=rows.__getitem__))
            opened = {field: list(in_order(column)) for field, column in opened.items()}
            homes = list(in_order(homes))
        sealed = [group for group in groups if group.salt is None]
        _require_model_ids(models := [group.model for group in sealed])
        for group in sealed:
            self._withhold(self._event_of(group), group.count, entry.position, group.model)
        committed = Committed(entry.manifest, entry.count, models)
        write = ForecastWrite(ledger, opened, version=entry.version, committed=committed)
        times = first_closing_times(ledger, write.rows["event"])
        for group, event, model, closes_at in zip(
            homes, opened["event"], opened["model"], times, strict=True
        ):
            if model != group.model or closes_at != group.closes_at:
                raise Invalid(f"A forecast of '{event}' is not one of {group}.")
        ledger.forecast_events.add_groups((group.closes_at, entry.position) for group in groups)
        return write

    def sealed_until(self, at: int) -> Counter[int]:
        """How many forecasts are withheld, by closing time. Refuses any that had closed by `at`."""
        schedule, until = Schedule(self._ledger), Counter[int]()
        sealed = schedule.sealed(at)
        for event, (position, model) in self._first_sealed.items():
            closes_at = schedule.closes_at.item(event)
            if not sealed[event]:
                message = (
                    f"Nothing seals the forecasts by '{model}' that close at "
                    f"{format_instant(closes_at)} at {format_instant(at)}, but they are withheld."
                )
                raise Unsound("unopened", message, position)
            until[closes_at] += self._sealed[event]
        return until

    def _withhold(self, event: int, count: int, position: int, model: str) -> None:
        self._sealed[event] += count
        self._first_sealed.setdefault(event, (position, model))

    def _event_of(self, group: Group) -> int:
        """One event that stands for all that the group may hold, since they only move together."""
        times = self._ledger.events.closes_at.values
        for event, closes_at in enumerate(times[self._events_seen :].tolist(), self._events_seen):
            self._first_closing_at.setdefault(closes_at, event)
        self._events_seen = len(times)
        if group.closes_at not in self._first_closing_at:
            raise Invalid(f"The study has no event for {group}.")
        return self._first_closing_at[group.closes_at]


def _require_model_ids(models: list[str]) -> None:
    try:
        for model in set(models):
            _MODEL_ID.validate_python(model)
    except ValidationError:
        raise Invalid("A sealed forecast's model is not a valid model id.") from None


def _pairs(lines: list[bytes], count: int) -> tuple[list[int], Columns]:
    """The row number and the forecast of each `[row, forecast]` pair."""
    step = max(PARSED_BYTES // max([1, *map(len, lines)]), 1)
    rows: list[int] = []
    parts = []
    for first in range(0, len(lines) or 1, step):
        records = []
        for pair in parsed(lines[first : first + step]):
            match pair:
                case [row, record] if type(row) is int and 0 <= row < count:
                    rows.append(row)
                    records.append(record)
        parts.append(validate_rows(Forecast, records, first=first))
    if len(set(rows)) != len(lines):  # A line that is not such a pair added no row.
        raise Invalid("Each forecast has a row of the request to itself.")
    return rows, joined(parts)


def parsed(lines: list[bytes]) -> Iterator[object]:
    try:
        for line in lines:
            yield jiter.from_json(line, catch_duplicate_keys=True, cache_mode="keys")
    except ValueError as error:
        raise Invalid(f"A record is not valid JSON: {str(error)[:200]}.") from None
