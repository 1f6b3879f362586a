"""What the writes of rows have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256

import orjson

from forecast_ledger.kinds import kind_of
from forecast_ledger.ledger.columns import Rows
from forecast_ledger.proofs.openings import array
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.refusals import Faults
from forecast_ledger.records.sent.studies import Study
from forecast_ledger.records.times import from_micros


@dataclass(frozen=True)
class OpenRows:
    """Rows that are never sealed, so that their manifest is simply the array of them."""

    encoded: list[bytes]
    columns: Rows

    @classmethod
    def of(cls, encoded: list[bytes], columns: Rows) -> "OpenRows":
        return cls(encoded, {**columns, "fingerprint": list(map(fingerprint, encoded))})

    def only(self, rows: Sequence[int]) -> "OpenRows":
        if len(rows) == len(self.encoded):
            return self
        columns = {name: [column[row] for row in rows] for name, column in self.columns.items()}
        return OpenRows([self.encoded[row] for row in rows], columns)

    def manifest(self) -> bytes:
        return array(self.encoded)


def fingerprint(encoded: bytes) -> int:
    """Tells an exact repeat from a change, without holding the row in memory."""
    return int.from_bytes(sha256(encoded).digest()[:8], signed=True)


class IdLookup:
    """What stored rows refer to by number, gathered as a study's tables are read in order."""

    def __init__(self, study: Study) -> None:
        self.study, self.kind = study, kind_of(study)
        self.event_ids: list[str] = []
        self.closes_at: list[int] = []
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
    return [None if micros is None else from_micros(micros) for micros in column]


def add_unknown_event(faults: Faults, row: int, event: str) -> None:
    message = f"The study has no event '{event}'. Check the id, or register the event first."
    faults.add(row, "event", Code.UNKNOWN_EVENT, message)
