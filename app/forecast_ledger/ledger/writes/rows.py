"""What the writes of rows have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

from forecast_ledger.ledger.columns import Rows
from forecast_ledger.ledger.state import Ledger
from forecast_ledger.proofs import canonical
from forecast_ledger.records.refusals import Faults


@dataclass(frozen=True)
class OpenRows:
    """Rows that are never sealed, so that their manifest is simply the array of them."""

    encoded: list[bytes]
    columns: Rows

    @classmethod
    def of(cls, forms: Sequence[canonical.Form], columns: Rows) -> "OpenRows":
        encoded = [canonical.encode(form) for form in forms]
        # A fingerprint tells an exact repeat from a change, without holding the row in memory.
        fingerprints = [int.from_bytes(sha256(row).digest()[:8], signed=True) for row in encoded]
        return cls(encoded, {**columns, "fingerprint": fingerprints})

    def only(self, rows: Sequence[int]) -> "OpenRows":
        if len(rows) == len(self.encoded):
            return self
        columns = {name: [column[row] for row in rows] for name, column in self.columns.items()}
        return OpenRows([self.encoded[row] for row in rows], columns)

    def manifest(self) -> bytes:
        return b"[" + b",".join(self.encoded) + b"]"


def json_column(form: canonical.Form) -> str | None:
    return canonical.encode(form).decode() if form else None


def add_unknown_event(faults: Faults, row: int, event: str) -> None:
    message = f"The study has no event '{event}'. Check the id, or register the event first."
    faults.add(row, "event", "unknown_event", message)


def list_labels(ledger: Ledger, event: int) -> str:
    labels = ledger.events.labels[event]
    shown = ", ".join(f"'{label}'" for label in labels[:10])
    return f"{shown} and {len(labels) - 10} more" if len(labels) > 10 else shown
