"""Reads a request's body, and refuses one that is over a limit as soon as that shows."""

import asyncio
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress

from fastapi import Request
from starlette.types import Message

from forecast_ledger.http import access
from forecast_ledger.http.json_scanner import JsonScanner
from forecast_ledger.records import limits
from forecast_ledger.records.refusals import Invalid, Refusal, TooLarge
from forecast_ledger.service.load.budgets import Charge
from forecast_ledger.service.parsing import Body

_SMALL_BYTES = 4096
_LEAST_CHARGE = 64 * 1024
"""What even the smallest body counts for, which bounds how many requests can wait."""
_INFLATED_BYTES = 256 * 1024
_KEY_CHECK_SECONDS = 2


class UnsupportedEncoding(Refusal):
    """The body is compressed with something other than gzip."""

    status, code = 415, "unsupported_encoding"


async def read_body(request: Request, *, limit: int, charge: Charge, is_json: bool = True) -> Body:
    """`limit` applies to the body both as it is sent and once it is decompressed."""
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > limit:
        raise _too_large(limit)
    gzip = _Gzip(limit) if _is_gzip(request) else None
    chunks: list[bytes] = []
    size, scanner = 0, None
    message, key_checked = await request.receive(), time.monotonic()
    while True:
        if message["type"] != "http.request":
            raise Invalid("The body was cut off. Send it again.")
        sent, more = message.get("body", b""), message.get("more_body", False)
        for chunk in gzip.inflate(sent, more=more) if gzip else (sent,):
            if (size := size + len(chunk)) > limit:
                raise _too_large(limit)
            charge.grow_to(max(size, _LEAST_CHARGE))
            if is_json and (more or gzip or scanner or not _is_slight(chunk)):
                scanner = scanner or JsonScanner()
                scanner.feed(chunk)
            chunks.append(chunk)
            if gzip:
                await asyncio.sleep(0)  # A few bytes can take long to inflate: let others in.
        if not more:
            return Body(b"".join(chunks), scanner.cuts if scanner else [])
        message, key_checked = await _receive_while_key_is_valid(request, key_checked)


async def _receive_while_key_is_valid(request: Request, checked: float) -> tuple[Message, float]:
    """Checks the key again every few seconds, so that revoking it frees what its uploads hold."""
    while True:
        if (left := checked + _KEY_CHECK_SECONDS - time.monotonic()) > 0:
            with suppress(TimeoutError):
                async with asyncio.timeout(left):
                    return await request.receive(), checked
        await access.required_key(request)
        checked = time.monotonic()


def _is_gzip(request: Request) -> bool:
    encoding = request.headers.get("content-encoding", "").lower()
    if encoding not in ("", "identity", "gzip", "x-gzip"):
        raise UnsupportedEncoding("Send the body uncompressed, or with `Content-Encoding: gzip`.")
    return encoding.endswith("gzip")


class _Gzip:
    def __init__(self, limit: int) -> None:
        self._limit, self._size = limit, 0
        self._stream = zlib.decompressobj(16 + zlib.MAX_WBITS)

    def inflate(self, sent: bytes, *, more: bool) -> Iterator[bytes]:
        """What `sent` adds to the body, a bounded piece at a time."""
        self._size += len(sent)
        if self._size > self._limit:
            raise _too_large(self._limit)
        stream = self._stream
        try:
            yield stream.decompress(sent, _INFLATED_BYTES)
            while not stream.eof and (
                piece := stream.decompress(stream.unconsumed_tail, _INFLATED_BYTES)
            ):
                yield piece
        except zlib.error:
            raise _not_gzip() from None
        if stream.unused_data or not (more or stream.eof):
            raise _not_gzip()


def _not_gzip() -> Invalid:
    return Invalid(
        "The body is not one whole gzip stream. Compress it again, or leave out Content-Encoding."
    )


def _too_large(limit: int) -> TooLarge:
    return TooLarge(f"The body is over {limit >> 20} MiB. Split it into smaller requests.")


def _is_slight(body: bytes) -> bool:
    """Whether it is too short and too flat to be over any limit, as most bodies are."""
    return len(body) < _SMALL_BYTES and body.count(b"{") + body.count(b"[") <= limits.BODY_DEPTH
