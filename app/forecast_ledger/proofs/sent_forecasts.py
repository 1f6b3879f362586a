"""Lets a sender check that a receipt covers exactly what was sent, even while it is sealed."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from hashlib import sha256

from forecast_ledger.proofs.entries import Entry
from forecast_ledger.proofs.groups import GroupOpener
from forecast_ledger.proofs.manifests import manifest_digest, salted_rows, salts_of
from forecast_ledger.proofs.notes import VerifierKey
from forecast_ledger.proofs.openings import array
from forecast_ledger.proofs.receipts import SignedReceipt
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.log import Unsound
from forecast_ledger.records.receipts import Receipt
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.records.sent.forecasts import Forecast
from forecast_ledger.records.times import to_micros
from forecast_ledger.records.validation import validate_rows


def check_receipt(
    sent: Sequence[object],
    receipt: Receipt,
    *,
    signed_receipt: str,
    verifier_key: str,
    closes_at: Mapping[str, datetime],
    model: str | None = None,
) -> None:
    """Raises `Unsound` unless the log's key vouches for an entry of exactly these forecasts.

    `sent` holds the request's rows in their order, as `Forecast` records or as parsed JSON.
    `signed_receipt` is the entry's `.tlog-proof`, and `closes_at` has each event's closing time
    as it was first defined.
    `model` stands in where a row left it out. Rows that the receipt calls late are passed over.
    """
    entry = SignedReceipt.parse(signed_receipt).entry([VerifierKey.parse(verifier_key)])
    check_entry(entry, receipt)
    check_forecasts(entry, receipt, sent, closes_at=closes_at, model=model)


def check_entry(entry: Entry, receipt: Receipt) -> None:
    recorded_at = receipt.recorded_at and to_micros(receipt.recorded_at)
    promised = (receipt.study, receipt.position, recorded_at, receipt.count)
    if promised != (entry.study, entry.position, entry.recorded_at, entry.count):
        raise _mismatch(entry, "The entry's study, position, time or count is not the receipt's.")


def check_forecasts(
    entry: Entry,
    receipt: Receipt,
    sent: Sequence[object],
    *,
    closes_at: Mapping[str, datetime],
    model: str | None,
) -> None:
    late = {row.row for row in receipt.late}
    rows = (
        {**row, "model": model} if isinstance(row, dict) and row.get("model") is None else row
        for number, row in enumerate(sent)
        if number not in late
    )
    try:
        forecasts, seed = validate_rows(Forecast, rows), bytes.fromhex(receipt.seed or "")
        closing = [to_micros(closes_at[event]) for event in forecasts["event"]]
    except Invalid as refusal:
        raise _mismatch(entry, f"These are not valid forecasts. {refusal.detail}") from None
    except KeyError as error:
        raise _mismatch(entry, f"No closing time is known for the event {error}.") from None
    except ValueError:
        seed = b""
    if not seed or entry.kind != "forecasts":
        raise _mismatch(entry, "This is not a receipt for forecasts, with its seed.")
    if len(closing) != entry.count or _manifest(entry, forecasts, closing, seed) != entry.manifest:
        raise _mismatch(entry, "The entry does not commit to exactly these rows, in this order.")


def _manifest(entry: Entry, forecasts: Columns, closes_at: list[int], seed: bytes) -> bytes:
    if entry.version > 1:
        rows = salted_rows(forecasts, closes_at, salts_of(seed, entry.count))
        return manifest_digest(forecasts, rows)
    groups = GroupOpener(seed)
    groups.add(forecasts, closes_at)
    return sha256(array(group.listing for group in groups.finish())).digest()


def _mismatch(entry: Entry, message: str) -> Unsound:
    return Unsound("receipt_mismatch", message, entry.position)
