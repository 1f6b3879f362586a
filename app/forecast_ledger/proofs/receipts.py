"""Signed receipts, in the C2SP tlog-proof format."""

import re
from base64 import b64decode
from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

from forecast_ledger.proofs.entries import Entry
from forecast_ledger.proofs.merkle import is_included, leaf_hash
from forecast_ledger.proofs.notes import (
    BASE64,
    BASE64_HASH,
    DECIMAL,
    Checkpoint,
    VerifierKey,
    base64,
)
from forecast_ledger.records.log import Unsound

HEADER = "c2sp.org/tlog-proof@v1\n"

_LAYOUT = re.compile(
    rf"{re.escape(HEADER)}(?:extra ({BASE64})\n)?index ({DECIMAL})\n"
    rf"((?:{BASE64_HASH}\n){{0,64}})\n((?s:.+))"
)


@dataclass(frozen=True)
class SignedReceipt:
    """Shows, with no server, that an entry is in a log."""

    position: int
    proof: list[bytes]
    note: str
    """The signed checkpoint."""
    extra: bytes = b""
    """The entry. The format leaves this field to the log, and vouches for nothing in it."""

    def __str__(self) -> str:
        extra = f"extra {base64(self.extra)}\n" if self.extra else ""
        hashes = "".join(f"{base64(node)}\n" for node in self.proof)
        return f"{HEADER}{extra}index {self.position}\n{hashes}\n{self.note}"

    @classmethod
    def parse(cls, text: str) -> Self:
        match = _LAYOUT.fullmatch(text)
        if match is None:
            raise Unsound("malformed", "This is not a receipt in the .tlog-proof format.")
        proof = [b64decode(line) for line in match[3].split()]
        return cls(int(match[2]), proof, match[4], b64decode(match[1] or ""))

    def covers(self, leaf: bytes, checkpoint: Checkpoint) -> bool:
        size, root = checkpoint.size, checkpoint.root
        return is_included(leaf, position=self.position, size=size, root=root, proof=self.proof)

    def entry(self, keys: Collection[VerifierKey]) -> Entry:
        """The entry, once the signature and the proof have been checked."""
        if not self.covers(leaf_hash(self.extra), Checkpoint.verified(self.note, keys)):
            message = "The receipt's proof does not lead from its entry to the signed root."
            raise Unsound("receipt_mismatch", message, self.position)
        return Entry.decode(self.extra)
