"""What someone kept from earlier, and a log must still agree with: checkpoints and receipts."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from forecast_ledger.ledger.state import Ledger
from forecast_ledger.proofs import receipts, sent_forecasts
from forecast_ledger.proofs.merkle import Frontier
from forecast_ledger.proofs.notes import Checkpoint, VerifierKey
from forecast_ledger.proofs.openings import Opening
from forecast_ledger.records.log import Unsound
from forecast_ledger.records.receipts import Receipt
from forecast_ledger.records.times import from_micros


@dataclass(frozen=True)
class Evidence:
    name: str
    """What to call it in a finding."""
    position: int
    """The last entry that it is about."""
    check: Callable[[Ledger, Opening], None]
    """Called when the ledger ends with that entry. Raises `Unsound`."""
    fixes: Literal["history", "rows", "place"] = "history"
    """Every entry up to that one, just its records, or just its position, time and count."""


def signed_size(kept: Iterable[Evidence]) -> int:
    """How many entries could not have been changed without contradicting one of these."""
    return max((item.position + 1 for item in kept if item.fixes == "history"), default=0)


def root_of(ledger: Ledger) -> bytes:
    return Frontier(ledger.head.size, ledger.head.frontier).root()


def kept_checkpoint(name: str, checkpoint: Checkpoint) -> Evidence:
    def check(ledger: Ledger, _: Opening) -> None:
        if root_of(ledger) != checkpoint.root:
            message = (
                f"The first {checkpoint.size:,} entries are not the ones that it vouches for. "
                "History has been rewritten."
            )
            raise Unsound("fork", message)

    if not checkpoint.size:
        raise Unsound("malformed", "No study's log is empty, as this checkpoint says.")
    return Evidence(name, checkpoint.size - 1, check)


def kept_signed(name: str, text: str, keys: Collection[VerifierKey]) -> list[Evidence]:
    """From a signed checkpoint, or a `.tlog-proof` receipt."""
    if not text.startswith(receipts.HEADER):
        return [kept_checkpoint(name, Checkpoint.verified(text, keys))]
    receipt = receipts.SignedReceipt.parse(text)
    checkpoint = Checkpoint.verified(receipt.note, keys)
    if receipt.extra:
        receipt.entry(keys)

    def check(_: Ledger, opening: Opening) -> None:
        if not receipt.covers(opening.leaf, checkpoint):
            message = "The receipt is for another entry than this one."
            raise Unsound("fork", message, receipt.position)

    return [Evidence(name, receipt.position, check), kept_checkpoint(name, checkpoint)]


def kept_reply(
    name: str, receipt: Receipt, sent: Sequence[object] | None = None, model: str | None = None
) -> Evidence:
    """From the JSON reply to a write, and perhaps the forecasts that were sent and their model."""
    if receipt.position is None or receipt.position < 0:
        raise Unsound("malformed", "This receipt has no position: its write recorded nothing.")
    check = partial(_check_reply, receipt, sent, model)
    return Evidence(name, receipt.position, check, "place" if sent is None else "rows")


def _check_reply(
    receipt: Receipt,
    sent: Sequence[object] | None,
    model: str | None,
    ledger: Ledger,
    opening: Opening,
) -> None:
    sent_forecasts.check_entry(opening.entry, receipt)
    if sent is not None:
        times = map(from_micros, ledger.events.closes_at.values.tolist())
        sent_forecasts.check_forecasts(
            opening.entry,
            receipt,
            sent,
            closes_at=dict(zip(ledger.events.ids, times, strict=True)),
            model=model,
        )
