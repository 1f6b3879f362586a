"""Forecasts in entries of version 1: one salted digest for each model and closing time.

No new entry is made so. A group opens whole, which is why its events can only move together.
"""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from forecast_ledger.proofs import canonical
from forecast_ledger.proofs.manifests import SPELLINGS, logged_fields
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.times import format_instant


@dataclass(slots=True)
class Group:
    """An entry's forecasts by one model, of events that were defined to close at one time."""

    model: str
    closes_at: int
    count: int
    digest: str
    listing: bytes
    """Those four, as the manifest lists them."""
    salt: bytes | None = None
    """None while the group is sealed."""
    rows: Sequence[bytes] = ()
    """The group's encoded `[row, forecast]` pairs, unless it is sealed."""

    def __str__(self) -> str:
        return f"the forecasts by '{self.model}' that close at {format_instant(self.closes_at)}"


def group_listing(model: str, closes_at: int, count: int, digest: str) -> bytes:
    time = canonical.instant(closes_at)
    return canonical.encode({"closes_at": time, "count": count, "digest": digest, "model": model})


class GroupOpener:
    """Rebuilds a manifest's groups from its forecasts, which come a few at a time, in order."""

    def __init__(self, seed: bytes) -> None:
        self._seed, self._count = seed, 0
        self._groups: dict[tuple[str, int], tuple[bytes, Any, list[bytes]]] = {}
        """By model and closing time: the salt, the hash so far and the rows."""

    def add(self, forecasts: Columns, closes_at: Sequence[int]) -> None:
        forms = canonical.objects(logged_fields(forecasts, closes_at), SPELLINGS)
        keys, grouped = zip(forecasts["model"], closes_at, strict=True), defaultdict(list)
        for key, pair in zip(keys, enumerate(forms, self._count), strict=True):
            grouped[key].append(canonical.encode(pair))
        for key, added in grouped.items():
            if key not in self._groups:
                salt = sha256(self._seed + len(self._groups).to_bytes(4)).digest()
                self._groups[key] = salt, sha256(salt), []
            _, hashed, rows = self._groups[key]
            hashed.update((b"," if rows else b"[") + b",".join(added))
            rows += added
        self._count += len(closes_at)

    def finish(self, sealed: Container[int] = ()) -> Iterator[Group]:
        """The groups, with their salts and rows unless their closing time is among `sealed`."""
        for key in list(self._groups):
            (model, closes_at), (salt, hashed, rows) = key, self._groups.pop(key)
            hashed.update(b"]")
            listed = model, closes_at, len(rows), hashed.hexdigest()
            group = Group(*listed, group_listing(*listed))
            if closes_at not in sealed:
                group.salt, group.rows = salt, rows
            yield group
