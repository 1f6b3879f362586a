"""A study's log in the C2SP formats, and proofs about it."""

from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Response

from forecast_ledger.http import problems
from forecast_ledger.http.reading import Reader, StudyReader
from forecast_ledger.http.replies import HEADERS, json_reply
from forecast_ledger.proofs import merkle
from forecast_ledger.proofs.notes import Checkpoint, base64, note_text
from forecast_ledger.proofs.receipts import SignedReceipt
from forecast_ledger.proofs.tiles import TILE_WIDTH, Tile, bundle
from forecast_ledger.records import queries
from forecast_ledger.records.log import (
    CannotSign,
    ConsistencyProof,
    ConsistencyQuery,
    InclusionProof,
    InclusionQuery,
    LogStatus,
    ProofQuery,
)
from forecast_ledger.records.refusals import Invalid, NotFound
from forecast_ledger.service import stamping
from forecast_ledger.store import heads
from forecast_ledger.store.read import trees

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
    service, study = reader.service, reader.opened.study.id
    status = LogStatus(
        **dict(service.signer.identity(study)),
        timestamps=stamping.status(service, study),
        size=_size(reader, ProofQuery()),
        signing_problem=service.signer.problem(study),
    )
    return json_reply(status)


@router.get("/log/checkpoint", **_replying(_TEXT, signed=True))
def get_checkpoint(reader: Reader, query: NoQuery) -> Response:
    """The signed size and root of the log, covering every write that has been acknowledged."""
    note = reader.service.signer.checkpoint(reader.opened.study.id)
    return Response(note, headers=HEADERS, media_type=_TEXT)


@router.get("/log/tile/entries/{index:path}", **_replying(_BINARY))
def get_entry_bundle(reader: Reader, index: str, query: NoQuery) -> Response:
    """Up to 256 entries, each after its length in two bytes."""
    tile, database = _existing_tile(reader, 0, index), reader.service.database
    found = trees.read_entries(
        database, reader.opened.study.id, tile.index * TILE_WIDTH, tile.width
    )
    return _tile_reply(reader, bundle(found))


@router.get("/log/tile/{level}/{index:path}", **_replying(_BINARY))
def get_tile(
    reader: Reader, level: Annotated[int, Path(ge=0, le=63)], index: str, query: NoQuery
) -> Response:
    """Up to 256 hashes of one level of the tree."""
    tile = _existing_tile(reader, level, index)
    tree = trees.read_tree(reader.service.database, reader.opened.study.id)
    return _tile_reply(reader, b"".join(tree.hashes(level, tile.index * TILE_WIDTH, tile.width)))


@router.get("/log/inclusion", response_model=InclusionProof)
def prove_inclusion(reader: Reader, query: Annotated[InclusionQuery, Query()]) -> Response:
    """An entry, and the proof that it is in the tree."""
    size = _size(reader, query)
    if query.position >= size:
        raise Invalid.about("position", "out_of_range", f"Ask for a position below {size}.")
    entry, proof = _inclusion(reader, query.position, size)
    hashes = list(map(base64, proof))
    return json_reply(
        InclusionProof(position=query.position, size=size, entry=entry.decode(), hashes=hashes)
    )


@router.get("/log/consistency", response_model=ConsistencyProof)
def prove_consistency(reader: Reader, query: Annotated[ConsistencyQuery, Query()]) -> Response:
    """The proof that the tree has only grown since it had `old` entries."""
    size = _size(reader, query)
    if query.old > size:
        raise Invalid.about("old", "out_of_range", f"Ask for an earlier size of at most {size}.")
    tree = trees.read_tree(reader.service.database, reader.opened.study.id)
    hashes = list(map(base64, merkle.prove_consistency(query.old, size, tree.hash_of)))
    return json_reply(ConsistencyProof(old=query.old, size=size, hashes=hashes))


@router.get("/log/receipts/{position}", **_replying(_TEXT, signed=True))
def get_signed_receipt(
    reader: Reader, position: Annotated[int, Path(ge=0)], query: NoQuery
) -> Response:
    """A `.tlog-proof` file: the entry, its inclusion proof and a signed checkpoint."""
    study = reader.opened.study.id
    note = reader.service.signer.checkpoint(study)
    size = Checkpoint.parse(note_text(note)).size
    if position >= size:
        raise NotFound(f"The log's last position is {size - 1}. Ask for that or an earlier one.")
    entry, proof = _inclusion(reader, position, size)
    name = {"Content-Disposition": f'attachment; filename="{study}-{position}.tlog-proof"'}
    receipt = SignedReceipt(position, proof, note, entry)
    return Response(str(receipt), headers=HEADERS | name, media_type=_TEXT)


def _inclusion(reader: StudyReader, position: int, size: int) -> tuple[bytes, list[bytes]]:
    database, study = reader.service.database, reader.opened.study.id
    [entry] = trees.read_entries(database, study, position, 1)
    return entry, merkle.prove_inclusion(position, size, trees.read_tree(database, study).hash_of)


def _size(reader: StudyReader, query: ProofQuery) -> int:
    size = heads.read(reader.service.database, reader.opened.study.id).size
    if query.size is not None and query.size > size:
        message = f"The log has {size} entries. Ask for that size or a smaller one."
        raise Invalid.about("size", "out_of_range", message)
    return query.size or size


def _existing_tile(reader: StudyReader, level: int, index: str) -> Tile:
    tile, size = Tile.parse(level, index), _size(reader, ProofQuery())
    if tile is None or not tile.exists_at(size):
        raise NotFound(f"A log of {size} entries has no such tile. Check the path.")
    return tile


def _tile_reply(reader: StudyReader, content: bytes) -> Response:
    # Only a day: a log that is restarted after losing entries keeps its paths.
    lasting = {"Cache-Control": "public, max-age=86400, immutable"}
    public = reader.opened.study.visibility == "public"
    return Response(content, headers=HEADERS | lasting if public else HEADERS, media_type=_BINARY)
