"""A study's log in the C2SP formats, and proofs about it."""

from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Response

from forecast_ledger.http import etags, problems
from forecast_ledger.http.reading import Reader
from forecast_ledger.http.replies import HEADERS, json_reply
from forecast_ledger.records.asked import queries
from forecast_ledger.records.log import (
    CannotSign,
    ConsistencyProof,
    ConsistencyQuery,
    InclusionProof,
    InclusionQuery,
    LogStatus,
)
from forecast_ledger.service import log

router = APIRouter(prefix="/studies/{study}", tags=["Proofs"])

NoQuery = Annotated[queries.Query, Query()]

_TEXT, _BINARY = "text/plain; charset=utf-8", "application/octet-stream"


def _replying(media_type: str, *, signed: bool = False) -> dict[str, Any]:
    responses = problems.documented(CannotSign) if signed else {}
    responses[200] = {"content": {media_type: {}}}
    return {"response_class": Response, "responses": responses}


@router.get("/log", response_model=LogStatus)
async def get_log(reader: Reader, query: NoQuery) -> Response:
    """The log's key and size, and anything that keeps it from being signed or timestamped."""
    return json_reply(await reader.run(lambda: log.status(reader)))


@router.get("/log/checkpoint", **_replying(_TEXT, signed=True))
async def get_checkpoint(reader: Reader, query: NoQuery) -> Response:
    """The signed size and root of the log, covering every write that has been acknowledged."""
    return Response(
        await reader.run(lambda: log.checkpoint(reader)), headers=HEADERS, media_type=_TEXT
    )


@router.get("/log/tile/entries/{index:path}", **_replying(_BINARY))
async def get_entry_bundle(reader: Reader, index: str, query: NoQuery) -> Response:
    """Up to 256 entries, each after its length in two bytes."""
    return await reader.run(lambda: _tile_reply(reader, log.entry_bundle(reader, index)))


@router.get("/log/tile/{level}/{index:path}", **_replying(_BINARY))
async def get_tile(
    reader: Reader, level: Annotated[int, Path(ge=0, le=63)], index: str, query: NoQuery
) -> Response:
    """Up to 256 hashes of one level of the tree."""
    return await reader.run(lambda: _tile_reply(reader, log.hash_tile(reader, level, index)))


@router.get("/log/inclusion", response_model=InclusionProof)
async def prove_inclusion(reader: Reader, query: Annotated[InclusionQuery, Query()]) -> Response:
    """An entry, and the proof that it is in the tree."""
    return json_reply(await reader.run(lambda: log.prove_inclusion(reader, query)))


@router.get("/log/consistency", response_model=ConsistencyProof)
async def prove_consistency(
    reader: Reader, query: Annotated[ConsistencyQuery, Query()]
) -> Response:
    """The proof that the tree has only grown since it had `old` entries."""
    return json_reply(await reader.run(lambda: log.prove_consistency(reader, query)))


@router.get("/log/receipts/{position}", **_replying(_TEXT, signed=True))
async def get_signed_receipt(
    reader: Reader, position: Annotated[int, Path(ge=0)], query: NoQuery
) -> Response:
    """A `.tlog-proof` file: the entry, its inclusion proof and a signed checkpoint."""
    receipt = await reader.run(lambda: log.signed_receipt(reader, position))
    study = reader.opened.study.id
    name = {"Content-Disposition": f'attachment; filename="{study}-{position}.tlog-proof"'}
    return Response(str(receipt), headers=HEADERS | name, media_type=_TEXT)


def _tile_reply(reader: Reader, content: bytes) -> Response:
    # A cache must ask each time, since `recover log` puts new tiles at the paths of lost ones.
    shared = {"Cache-Control": "public, no-cache"}
    public = reader.opened.registration.current.visibility == "public"
    response = Response(content, 200, HEADERS | shared if public else HEADERS, _BINARY)
    return etags.tagged(response, etags.tag_of(content), etags.kept_by(reader.request))
