"""The base of every batch whose records are never sealed. Its manifest is simply their array."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from hashlib import sha256
from typing import TYPE_CHECKING, Any, ClassVar

from forecast_ledger.ledger.columns import Rows
from forecast_ledger.ledger.entries.rows import (
    IdLookup,
    event_numbers,
    optional_times,
    within_limits,
)
from forecast_ledger.ledger.entries.write import Admitted, BatchWrite
from forecast_ledger.proofs import canonical
from forecast_ledger.proofs.entries import VERSION
from forecast_ledger.proofs.openings import array
from forecast_ledger.records.batches import BATCHES
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.refusals import Faults, Invalid
from forecast_ledger.records.times import to_micros

if TYPE_CHECKING:
    from forecast_ledger.ledger.state import Ledger


class OpenWrite(BatchWrite):
    """A record is stored as a column for each field, with `event` and times as numbers."""

    spellings: ClassVar[Mapping[str, Callable[[Any], canonical.Form]]] = {}
    """How each field that may hold a float becomes canonical."""

    def __init__(self, ledger: Ledger, records: Columns, /, *, version: int = VERSION) -> None:
        faults, self.version = Faults(Invalid), version
        self.rows = self.checked(ledger, records, faults)
        faults.refuse_if_any()
        encoded = self._encode(records)
        self._encoded = list(within_limits(encoded) if version > 1 else encoded)
        self.size = len(self._encoded)
        self.rows["fingerprint"] = list(map(fingerprint, self._encoded))

    @classmethod
    def checked(cls, ledger: Ledger, records: Columns, faults: Faults) -> Rows:
        batch, rows = BATCHES[cls.kind], dict(records)
        if "event" in rows:
            rows["event"] = event_numbers(ledger, records["event"], faults)
        for name in batch.times:
            rows[name] = [at and to_micros(at) for at in rows[name]]
        [field], first_rows = batch.identity, dict[str, int]()
        for row, name in enumerate(records[field]):
            if (first := first_rows.setdefault(name, row)) != row:
                faults.add_duplicate(row, of=first, field=field, what=batch.about.format(name))
        return rows

    def admit(self, ledger: Ledger, now: int) -> Admitted:
        new, rows, encoded = self._new_rows(ledger, now), self._stored_at(now), self._encoded
        if len(new) < self.size:
            rows = {name: [column[row] for row in new] for name, column in rows.items()}
            encoded = [encoded[row] for row in new]
        return Admitted(len(new), sha256(array(encoded)).digest(), {self.table: rows})

    @abstractmethod
    def _new_rows(self, ledger: Ledger, now: int) -> list[int]:
        """The rows that do not just repeat what stands, or a `Refusal`."""

    def _stored_at(self, now: int) -> Rows:
        return self.rows

    def _encode(self, records: Columns) -> Iterator[bytes]:
        return canonical.encode_each(canonical.objects(records, self.spellings))

    @classmethod
    def logged(cls, ids: IdLookup, rows: Rows) -> list[bytes]:
        records = canonical.objects(cls._as_sent(ids, rows), cls.spellings)
        return list(canonical.encode_each(records))

    @classmethod
    def _as_sent(cls, ids: IdLookup, rows: Rows) -> Columns:
        """The inverse of `checked`."""
        batch = BATCHES[cls.kind]
        records = {name: rows[name] for name in batch.record.model_fields}
        records |= {name: optional_times(rows[name]) for name in batch.times}
        records |= {name: list(map(bool, rows[name])) for name in batch.flags}
        if "event" in records:
            records["event"] = [ids.event_ids[event] for event in rows["event"]]
        return records


def fingerprint(encoded: bytes) -> int:
    """Tells an exact repeat from a change, without holding the row in memory."""
    return int.from_bytes(sha256(encoded).digest()[:8], signed=True)
