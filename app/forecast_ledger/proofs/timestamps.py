"""RFC 3161 timestamps: asking for one, and checking what an authority answers."""

from collections.abc import Sequence
from dataclasses import dataclass

from cryptography import x509
from rfc3161_client import (
    HashAlgorithm,
    TimestampRequestBuilder,
    VerifierBuilder,
    decode_timestamp_response,
)

from forecast_ledger.records.log import Unsound
from forecast_ledger.records.times import to_micros

REPLY_BYTES = 64 * 1024

_SECOND = 1_000_000


@dataclass(frozen=True)
class Request:
    encoded: bytes
    nonce: int | None


def request_for(text: str) -> Request:
    builder = TimestampRequestBuilder().data(text.encode()).hash_algorithm(HashAlgorithm.SHA256)
    request = builder.build()
    return Request(request.as_bytes(), request.nonce)


def existed_by(
    text: str, reply: bytes, roots: Sequence[x509.Certificate], *, nonce: int | None = None
) -> int:
    """The instant by which an authority under one of these roots vouches that a text existed."""
    try:
        response = decode_timestamp_response(reply)
        verifier = VerifierBuilder(roots=list(roots), nonce=nonce).build()
        verifier.verify_message(response, text.encode())
        stated, accuracy = response.tst_info.gen_time, response.tst_info.accuracy
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # noqa: BLE001 - on damaged DER, the Rust parser may panic
        cause = str(error).partition("\n")[0][:200]
        raise Unsound("bad_timestamp", f"The timestamp does not hold: {cause}.") from None
    # Times are commonly cut to whole seconds, which an accuracy need not allow for.
    slack = _SECOND
    if accuracy:
        slack += (accuracy.seconds or 0) * _SECOND
        slack += (accuracy.millis or 0) * 1000 + (accuracy.micros or 0)
    return to_micros(stated) + slack
