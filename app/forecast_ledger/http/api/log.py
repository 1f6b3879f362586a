"""A study's log in the C2SP formats, and proofs about it."""

from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Response

from forecast_ledger.http import problems
from forecast_ledger.http.reading import Reader
from forecast_ledger.http.replies import HEADERS, json_reply
from forecast_ledger.records import queries
from forecast_ledger.records.log import (
    CannotSign,
    ConsistencyProof,
    ConsistencyQuery,
    InclusionProof,
    InclusionQuery,
    LogStatus,
)
from forecast_ledger.service import log
from forecast_ledger.service.reads import StudyReader

router = APIRouter(prefix="/studies/{study}", tags=["Proofs"])

NoQuery = Annotated[queries.Query, Query()]

_TEXT, _BINARY = "text/plain; charset=utf-8", "application/octet-stream"


def _replying(media_type: str, *, signed: bool = False) -> dict[str, Any]:
    responses = problems.documented(CannotSign) if signed else {}
    responses[200] = {"content": {media_type: {}}}
    return {"response_class": Response, "responses": responses}


@router.get("/log", response_model=LogStatus)
def get_log(reader: Reader, query: NoQuery) -> Response:
    """The log's key and size, and anything that keeps it from being signed or timestamped."""
    return json_reply(log.status(reader))


@router.get("/log/checkpoint", **_replying(_TEXT, signed=True))
def get_checkpoint(reader: Reader, query: NoQuery) -> Response:
    """The signed size and root of the log, covering every write that has been acknowledged."""
    return Response(log.checkpoint(reader), headers=HEADERS, media_type=_TEXT)


@router.get("/log/tile/entries/{index:path}", **_replying(_BINARY))
def get_entry_bundle(reader: Reader, index: str, query: NoQuery) -> Response:
    """Up to 256 entries, each after its length in two bytes."""
    return _tile_reply(reader, log.entry_bundle(reader, index))


@router.get("/log/tile/{level}/{index:path}", **_replying(_BINARY))
def get_tile(
    reader: Reader, level: Annotated[int, Path(ge=0, le=63)], index: str, query: NoQuery
) -> Response:
    """Up to 256 hashes of one level of the tree."""
    return _tile_reply(reader, log.hash_tile(reader, level, index))


@router.get("/log/inclusion", response_model=InclusionProof)
def prove_inclusion(reader: Reader, query: Annotated[InclusionQuery, Query()]) -> Response:
    """An entry, and the proof that it is in the tree."""
    return json_reply(log.prove_inclusion(reader, query))


@router.get("/log/consistency", response_model=ConsistencyProof)
def prove_consistency(reader: Reader, query: Annotated[ConsistencyQuery, Query()]) -> Response:
    """The proof that the tree has only grown since it had `old` entries."""
    return json_reply(log.prove_consistency(reader, query))


@router.get("/log/receipts/{position}", **_replying(_TEXT, signed=True))
def get_signed_receipt(
    reader: Reader, position: Annotated[int, Path(ge=0)], query: NoQuery
) -> Response:
    """A `.tlog-proof` file: the entry, its inclusion proof and a signed checkpoint."""
    receipt, study = log.signed_receipt(reader, position), reader.opened.study.id
    name = {"Content-Disposition": f'attachment; filename="{study}-{position}.tlog-proof"'}
    return Response(str(receipt), headers=HEADERS | name, media_type=_TEXT)


def _tile_reply(reader: StudyReader, content: bytes) -> Response:
    # Only a day: a log that is restarted after losing entries keeps its paths.
    lasting = {"Cache-Control": "public, max-age=86400, immutable"}
    public = reader.opened.study.visibility == "public"
    return Response(content, headers=HEADERS | lasting if public else HEADERS, media_type=_BINARY)
