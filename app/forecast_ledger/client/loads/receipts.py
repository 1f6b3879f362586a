"""What a write gives back, and the file that keeps it."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pydantic import Field

from forecast_ledger.records import receipts
from forecast_ledger.records.batches import RowKind
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.phrases import some_of
from forecast_ledger.records.refusals import Invalid, Refusal, Unavailable


class Receipt(receipts.Receipt):
    """A receipt whose seed, which unseals forecasts, stays out of logs and notebooks."""

    seed: str | None = Field(None, repr=False)


@dataclass(frozen=True, repr=False)
class Load:
    """What became of the rows of one call, with a receipt for each request that it took."""

    study: str
    kind: RowKind
    receipts: tuple[Receipt, ...]
    dry_run: bool = False

    @property
    def count(self) -> int:
        """The number of new rows."""
        return sum(receipt.count for receipt in self.receipts)

    @property
    def skipped(self) -> int:
        """The number of rows that repeat what was stored."""
        return sum(receipt.skipped for receipt in self.receipts)

    @property
    def position(self) -> int | None:
        """The last entry that it added to the log, if it added any."""
        return max((r.position for r in self.receipts if r.position is not None), default=None)

    @property
    def late(self) -> list[str]:
        """With `late="skip"`: the event of each forecast that came too late to be stored."""
        return [row.event for receipt in self.receipts for row in receipt.late]

    @property
    def notes(self) -> list[str]:
        """What looks like a mistake, though it was stored."""
        return list(dict.fromkeys(note for receipt in self.receipts for note in receipt.notes))

    def __repr__(self) -> str:
        rows = f"{self.count:,} {self.kind.removesuffix('s') if self.count == 1 else self.kind}"
        said = f"{'Would store' if self.dry_run else 'Stored'} {rows} in {self.study}"
        if self.position is not None:
            said += f" ({'up to ' if len(self.receipts) > 1 else ''}entry {self.position})"
        said += f"; {self.skipped:,} already there." if self.skipped else "."
        if late := self.late:
            said += f" Too late, and left out: {some_of(map(repr, late[:10]), len(late))}."
        return " ".join([said, *self.notes])


class ReceiptFile:
    """Receipts as JSON Lines, in a file that only its owner can read."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = Path(path).expanduser().absolute()
        # Fail now, rather than after a write whose receipt would be lost.
        self._append(b"", refusal=Invalid)

    def keep(self, receipt: Receipt) -> None:
        if receipt.position is not None:
            line = receipt.model_dump_json(exclude_none=True).encode() + b"\n"
            self._append(line, refusal=Unavailable)

    def _append(self, line: bytes, *, refusal: type[Refusal]) -> None:
        try:
            with open(self._path, "ab", opener=partial(os.open, mode=0o600)) as file:
                file.write(line)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            message = f"Cannot write to {self._path}: {error.strerror}."
            raise refusal.about("receipts", Code.UNWRITABLE, message) from None
