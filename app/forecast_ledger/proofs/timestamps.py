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
_GRANTED, _GRANTED_WITH_MODS = b"\x02\x01\x00", b"\x02\x01\x01"
_CERTIFICATES_TAG = 0xA0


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
        response = decode_timestamp_response(_in_strict_form(reply))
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


def _in_strict_form(reply: bytes) -> bytes:
    """Mends two things that the standards allow and `rfc3161_client` refuses. Neither is signed.

    A token may be "granted with modifications" (RFC 3161, 2.4.2), and its certificates may come in
    any order (RFC 5652, 5.3). Neither change alters a length, so both are made in place.
    """
    whole = memoryview(bytearray(reply))
    status_info, *token = _children(whole)
    if (status := _children(status_info)[0]) == _GRANTED_WITH_MODS:
        status[:] = _GRANTED
    if not token:
        raise ValueError("the authority refused the request")
    [signed_data] = _children(_children(token[0])[1])
    for part in _children(signed_data):
        if part[0] == _CERTIFICATES_TAG:
            _split(part)[0][:] = b"".join(sorted(map(bytes, _children(part))))
    return bytes(whole)


def _children(element: memoryview) -> list[memoryview]:
    """The elements inside a DER sequence or set, as views that can be written to."""
    children, (rest, _) = [], _split(element)
    while rest:
        _, size = _split(rest)
        children.append(rest[:size])
        rest = rest[size:]
    return children


def _split(der: memoryview) -> tuple[memoryview, int]:
    """The contents of the first DER element, and its size with its tag and length."""
    start, length = 2, der[1]
    if length & 0x80:
        start += length & 0x7F
        length = int.from_bytes(der[2:start])
    return der[start : start + length], start + length
