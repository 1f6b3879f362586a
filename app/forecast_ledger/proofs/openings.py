"""An entry together with what it commits to: what an export holds, and what an audit rebuilds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256

from forecast_ledger.proofs.entries import Entry
from forecast_ledger.proofs.groups import Group
from forecast_ledger.proofs.manifests import ReadRows, read_rows
from forecast_ledger.proofs.merkle import leaf_hash
from forecast_ledger.records.log import Unsound

_SMALL_BYTES = 1024 * 1024


@dataclass(slots=True)
class Opening:
    entry: Entry
    leaf: bytes
    """The entry's hash as it was recorded. It proves nothing, but says where a change is."""
    records: list[bytes]
    """The encoded records. A sealed forecast is as its manifest lists it."""
    groups: list[Group]
    """The forecasts of an entry of version 1, which are committed to in groups."""

    def check(self) -> ReadRows | None:
        """Refuses records that are not the ones that the entry commits to.

        Forecasts of version 2 have to be read for that, and are returned.
        """
        entry = self.entry
        if leaf_hash(entry.encode()) != self.leaf:
            message = "The entry does not match the hash that was recorded for it."
            raise Unsound("entry_altered", message, entry.position)
        if entry.kind == "forecasts" and entry.version > 1:
            try:
                return read_rows(self.records, entry.manifest)
            except Unsound as unsound:
                raise Unsound("rows_altered", unsound.finding.message, entry.position) from None
        for group in self.groups:
            if group.salt and _array_hash(group.rows, group.salt).hex() != group.digest:
                message = f"The entry committed to other rows than {group}."
                raise Unsound("rows_altered", message, entry.position)
        manifest = _array_hash(self.records or [group.listing for group in self.groups])
        count = len(self.records) + sum(group.count for group in self.groups)
        if manifest != entry.manifest or count != entry.count:
            message = "Its records are not the ones that the entry committed to."
            raise Unsound("rows_altered", message, entry.position)
        return None


@dataclass(frozen=True)
class Stamp:
    """A checkpoint's text, and a timestamp authority's reply about it."""

    checkpoint: str
    reply: bytes


def array(members: Iterable[bytes]) -> bytes:
    return b"[%b]" % b",".join(members)


def _array_hash(members: Sequence[bytes], salt: bytes = b"") -> bytes:
    """Hashes `salt + array(members)`, in parts if large: it may be hundreds of megabytes."""
    if sum(map(len, members)) <= _SMALL_BYTES:
        return sha256(salt + array(members)).digest()
    hashed, comma = sha256(salt + b"["), b""
    for member in members:
        hashed.update(comma + member)
        comma = b","
    hashed.update(b"]")
    return hashed.digest()
