"""The bytes of a log entry, and the commitments behind it.

An entry holds the digest of a manifest. The manifest of forecasts holds one salted digest for each
model and closing time, so that each group of rows can be opened when its own events close.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from hashlib import sha256
from typing import Literal, Self, cast, get_args

from forecast_ledger.proofs import canonical
from forecast_ledger.records.log import Unsound
from forecast_ledger.records.times import from_micros, to_micros

VERSION = 1
SEED_BYTES = 32

EntryKind = Literal["study", "plan", "events", "forecasts", "resolutions"]

TIME = rb"[1-8]\d{3}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.(?!0{6})\d{6})?Z"
_TIME = re.compile(TIME)

# An entry has exactly one spelling, so whatever matches encodes to the same bytes again.
_ENTRY = re.compile(
    rb'\{"count":([1-9]\d{0,8}),"kind":"(%b)","manifest":"([0-9a-f]{64})",'
    rb'"position":(0|[1-9]\d{0,9}),"recorded_at":"(%b)","sent_by":"([\w-]{1,64})",'
    rb'"study":"([\w-]{1,64})","version":%d\}'
    % ("|".join(get_args(EntryKind)).encode(), TIME, VERSION)
)


@dataclass(slots=True)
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

    @classmethod
    def decode(cls, text: bytes) -> Self:
        match = _ENTRY.fullmatch(text)
        if match is None:
            raise Unsound("malformed", f"This is not an entry of version {VERSION}.")
        count, kind, manifest, position, _, sent_by, study = map(bytes.decode, match.groups())
        return cls(
            study=study,
            position=int(position),
            kind=cast(EntryKind, kind),
            recorded_at=decode_time(match[5]),
            sent_by=sent_by,
            count=int(count),
            manifest=bytes.fromhex(manifest),
        )


@lru_cache(4096)  # Groups share few closing times.
def decode_time(text: bytes) -> int:
    with suppress(ValueError):
        if _TIME.fullmatch(text):
            return to_micros(datetime.fromisoformat(text.decode()))
    raise Unsound("malformed", "A time in it does not exist.")


def group_salt(seed: bytes, index: int) -> bytes:
    """The salt of a manifest's group. It reveals neither the seed nor another group's salt."""
    return sha256(seed + index.to_bytes(4)).digest()


def group_listing(model: str, closes_at: int, count: int, digest: str) -> canonical.Form:
    """A group as the manifest lists it."""
    time = canonical.instant(closes_at)
    return {"closes_at": time, "count": count, "digest": digest, "model": model}
