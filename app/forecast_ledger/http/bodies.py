"""Reads a body, refusing one that is too large, or JSON that is too deep, as it arrives."""

from fastapi import Request

from forecast_ledger.http.json_scanner import JsonScanner
from forecast_ledger.records import limits
from forecast_ledger.records.refusals import Invalid, TooLarge
from forecast_ledger.service.load.body_quotas import BodyQuota
from forecast_ledger.service.parsing import Body

_SMALL_BYTES = 4096


async def read_body(request: Request, *, limit: int, hold: BodyQuota, is_json: bool = True) -> Body:
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > limit:
        raise _too_large(limit)
    chunks, size, shape, more = [], 0, None, True
    while more:
        message = await request.receive()
        if message["type"] != "http.request":
            raise Invalid("The body was cut off. Send it again.")
        chunk, more = message.get("body", b""), message.get("more_body", False)
        if (size := size + len(chunk)) > limit:
            raise _too_large(limit)
        hold.grow_to(size)
        if is_json and (more or shape or not _is_slight(chunk)):
            shape = shape or JsonScanner()
            shape.feed(chunk)
        chunks.append(chunk)
    return Body(b"".join(chunks), shape.cuts if shape else [])


def _too_large(limit: int) -> TooLarge:
    return TooLarge(f"The body is over {limit >> 20} MiB. Split it into smaller requests.")


def _is_slight(body: bytes) -> bool:
    """Whether a glance shows that it is over no limit, as it does for most bodies."""
    return len(body) < _SMALL_BYTES and body.count(b"{") + body.count(b"[") <= limits.BODY_DEPTH
