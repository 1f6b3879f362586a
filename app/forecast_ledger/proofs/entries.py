"""The bytes of a log entry, and the commitments behind it.

An entry holds the digest of a manifest. The manifest of forecasts holds one salted digest for each
model and closing time, so that each group of rows can be opened when its own events close.
"""

from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from typing import Literal

from forecast_ledger.proofs import canonical
from forecast_ledger.records.times import from_micros

VERSION = 1
SEED_BYTES = 32

EntryKind = Literal["study", "plan", "events", "forecasts", "resolutions"]


@dataclass(frozen=True, slots=True)
class Entry:
    """One accepted write."""

    study: str
    position: int
    kind: EntryKind
    recorded_at: int
    sent_by: str
    count: int
    manifest: bytes
    """The SHA-256 of the manifest."""

    def encode(self) -> bytes:
        return canonical.encode(
            {
                "count": self.count,
                "kind": self.kind,
                "manifest": self.manifest.hex(),
                "position": self.position,
                "recorded_at": from_micros(self.recorded_at),
                "sent_by": self.sent_by,
                "study": self.study,
                "version": VERSION,
            }
        )


def group_salt(seed: bytes, index: int) -> bytes:
    """The salt of a manifest's group. It reveals neither the seed nor another group's salt."""
    return sha256(seed + index.to_bytes(4)).digest()


def commit_group(
    *, model: str, closes_at: datetime, count: int, salt: bytes, rows: bytes
) -> canonical.Form:
    """A group as the manifest lists it. `rows` is its encoded `[row, forecast]` pairs."""
    digest = sha256(salt + rows).hexdigest()
    return {"closes_at": closes_at, "count": count, "digest": digest, "model": model}
