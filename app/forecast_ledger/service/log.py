"""A study's log, and proofs about it. These block: call them through `StudyReader.run`."""

from forecast_ledger.proofs import merkle
from forecast_ledger.proofs.notes import Checkpoint, base64, note_text
from forecast_ledger.proofs.receipts import SignedReceipt
from forecast_ledger.proofs.tiles import TILE_WIDTH, Tile, TiledTree, bundle
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.log import (
    ConsistencyProof,
    ConsistencyQuery,
    InclusionProof,
    InclusionQuery,
    LogStatus,
)
from forecast_ledger.records.refusals import Invalid, NotFound
from forecast_ledger.service.operating import stamping
from forecast_ledger.service.reads import StudyReader
from forecast_ledger.store import heads
from forecast_ledger.store.read import trees


def status(reader: StudyReader) -> LogStatus:
    service, study = reader.service, reader.opened.study.id
    return LogStatus(
        **dict(service.signer.identity(study)),
        timestamps=stamping.status(service, study),
        size=_size(reader),
        signing_problem=service.signer.problem(study),
    )


def checkpoint(reader: StudyReader) -> str:
    return reader.service.signer.checkpoint(reader.opened.study.id)


def entry_bundle(reader: StudyReader, index: str) -> bytes:
    tile = _existing_tile(reader, 0, index)
    return bundle(_entries(reader, tile.index * TILE_WIDTH, tile.width))


def hash_tile(reader: StudyReader, level: int, index: str) -> bytes:
    tile = _existing_tile(reader, level, index)
    return b"".join(_tree(reader).hashes(level, tile.index * TILE_WIDTH, tile.width))


def prove_inclusion(reader: StudyReader, query: InclusionQuery) -> InclusionProof:
    size, position = _size(reader, query.size), query.position
    if position >= size:
        raise Invalid.about("position", Code.OUT_OF_RANGE, f"Ask for a position below {size}.")
    [entry] = _entries(reader, position, 1)
    hashes = list(map(base64, merkle.prove_inclusion(position, size, _tree(reader).hash_of)))
    return InclusionProof(position=position, size=size, entry=entry.decode(), hashes=hashes)


def prove_consistency(reader: StudyReader, query: ConsistencyQuery) -> ConsistencyProof:
    size = _size(reader, query.size)
    if query.old > size:
        raise Invalid.about("old", Code.OUT_OF_RANGE, f"Ask for an earlier size of at most {size}.")
    hashes = list(map(base64, merkle.prove_consistency(query.old, size, _tree(reader).hash_of)))
    return ConsistencyProof(old=query.old, size=size, hashes=hashes)


def signed_receipt(reader: StudyReader, position: int) -> SignedReceipt:
    note = checkpoint(reader)
    size = Checkpoint.parse(note_text(note)).size
    if position >= size:
        raise NotFound(f"The log's last position is {size - 1}. Ask for that or an earlier one.")
    [entry] = _entries(reader, position, 1)
    proof = merkle.prove_inclusion(position, size, _tree(reader).hash_of)
    return SignedReceipt(position, proof, note, entry)


def _tree(reader: StudyReader) -> TiledTree:
    return trees.read_tree(reader.service.database, reader.opened.study.id)


def _entries(reader: StudyReader, first: int, count: int) -> list[bytes]:
    return trees.read_entries(reader.service.database, reader.opened.study.id, first, count)


def _size(reader: StudyReader, asked: int | None = None) -> int:
    size = heads.read(reader.service.database, reader.opened.study.id).size
    if asked is not None and asked > size:
        message = f"The log has {size} entries. Ask for that size or a smaller one."
        raise Invalid.about("size", Code.OUT_OF_RANGE, message)
    return asked or size


def _existing_tile(reader: StudyReader, level: int, index: str) -> Tile:
    tile, size = Tile.parse(level, index), _size(reader)
    if tile is None or not tile.exists_at(size):
        raise NotFound(f"A log of {size} entries has no such tile. Check the path.")
    return tile
