"""What the writes of rows have in common."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, TypeVar

import orjson

from forecast_ledger.kinds import kind_of
from forecast_ledger.ledger.columns import Rows
from forecast_ledger.records import limits
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.refusals import Faults, TooLarge
from forecast_ledger.records.sent.studies import Study
from forecast_ledger.records.times import from_micros

if TYPE_CHECKING:
    from forecast_ledger.ledger.state import Ledger

Encoded = TypeVar("Encoded", bytes, str)

_LONGEST = limits.RECORD_BYTES - len("\r\n")


def within_limits(records: Iterable[Encoded]) -> Iterator[Encoded]:
    """Passes on an entry's encoded records, and refuses them once they are too large to verify.

    They can be far larger than their request: a table names each label once, and a record again.
    """
    left = limits.ENTRY_BYTES
    for record in records:
        left -= (size := len(record))
        if left < 0 or size > _LONGEST:
            raise TooLarge(
                f"Written out in full, these rows take over {limits.ENTRY_BYTES >> 20} MiB, or one "
                f"takes {limits.RECORD_BYTES >> 20} MiB. Send fewer at a time, or shorter labels."
            )
        yield record


def event_numbers(ledger: Ledger, ids: Sequence[str], faults: Faults) -> list[Any]:
    """The number of each row's event, or None and a fault."""
    numbers = list(map(ledger.events.number_of.get, ids))
    if None in numbers:
        for row, (number, event) in enumerate(zip(numbers, ids, strict=True)):
            if number is None:
                add_unknown_event(faults, row, event)
    return numbers


class IdLookup:
    """What stored rows refer to by number, gathered as a study's tables are read in order."""

    def __init__(self, study: Study) -> None:
        self.study, self.kind = study, kind_of(study)
        self.event_ids: list[str] = []
        self.closes_at: list[int] = []
        """As first defined."""
        self.labels: list[tuple[str, ...]] = []
        self.versions: list[tuple[str, str, str]] = []
        self._labels_of: dict[str | None, tuple[str, ...]] = {None: tuple(study.outcomes or ())}

    def add_events(self, rows: Rows) -> None:
        self.event_ids += rows["id"]
        self.closes_at += rows["closes_at"]
        for text in set(rows["outcomes"]) - self._labels_of.keys():
            self._labels_of[text] = tuple(orjson.loads(text))
        self.labels += map(self._labels_of.__getitem__, rows["outcomes"])

    def add_versions(self, rows: Rows) -> None:
        self.versions += zip(
            rows["model"], rows["model_version"], rows["data_version"], strict=True
        )


def optional_times(column: Sequence[int | None]) -> list[datetime | None]:
    if column.count(None) == len(column):
        return [None] * len(column)
    return [None if micros is None else from_micros(micros) for micros in column]


def add_unknown_event(faults: Faults, row: int, event: str) -> None:
    message = f"The study has no event '{event}'. Check the id, or register the event first."
    faults.add(row, "event", Code.UNKNOWN_EVENT, message)
