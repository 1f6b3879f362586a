"""The bytes of a log entry. It holds the digest of a manifest, which commits to its records."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Literal, Self, cast, get_args

from forecast_ledger.proofs import canonical
from forecast_ledger.records.log import Unsound
from forecast_ledger.records.times import from_micros, to_micros

VERSION = 2
"""That of new entries. Those of version 1 stay valid, under the rules that admitted them."""
SEED_BYTES = 32

_FirstKinds = Literal["study", "plan", "events", "forecasts", "resolutions"]
EntryKind = Literal[_FirstKinds, "amendments", "models", "notices"]
_KINDS = {1: get_args(_FirstKinds), 2: get_args(EntryKind)}

TIME = rb"[1-8]\d{3}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.(?!0{6})\d{6})?Z"
_TIME = re.compile(TIME)

# An entry has exactly one spelling, so whatever matches encodes to the same bytes again.
_ENTRY = re.compile(
    rb'\{"count":([1-9]\d{0,8}),"kind":"([a-z]+)","manifest":"([0-9a-f]{64})",'
    rb'"position":(0|[1-9]\d{0,9}),"recorded_at":"(%b)","sent_by":"([\w-]{1,64})",'
    rb'"study":"([\w-]{1,64})","version":(\d)\}' % TIME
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
    version: int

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
                "version": self.version,
            }
        )

    @classmethod
    def decode(cls, text: bytes) -> Self:
        match = _ENTRY.fullmatch(text)
        if match is None or match[2].decode() not in _KINDS.get(int(match[8]), ()):
            raise Unsound("malformed", f"This is not an entry of version {VERSION} or earlier.")
        count, kind, manifest, position, _, sent_by, study, _ = map(bytes.decode, match.groups())
        return cls(
            study=study,
            position=int(position),
            kind=cast(EntryKind, kind),
            recorded_at=decode_time(match[5]),
            sent_by=sent_by,
            count=int(count),
            manifest=bytes.fromhex(manifest),
            version=int(match[8]),
        )


@lru_cache(4096)  # Groups share few closing times.
def decode_time(text: bytes) -> int:
    with suppress(ValueError):
        if _TIME.fullmatch(text):
            return to_micros(datetime.fromisoformat(text.decode()))
    raise Unsound("malformed", "A time in it does not exist.")
