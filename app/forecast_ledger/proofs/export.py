"""A study as one file of JSON lines: a signed header, each entry with its records, and an end."""

import re
from base64 import b64decode
from binascii import unhexlify
from codecs import BOM_UTF8
from collections.abc import Collection, Generator, Iterable, Iterator
from dataclasses import dataclass
from typing import BinaryIO, Self

import orjson

from forecast_ledger.proofs.entries import TIME, VERSION, Entry, decode_time
from forecast_ledger.proofs.export_lines import END, Lines
from forecast_ledger.proofs.groups import Group
from forecast_ledger.proofs.notes import (
    BASE64,
    Checkpoint,
    VerifierKey,
    base64,
    note_text,
    signer_of,
)
from forecast_ledger.proofs.openings import Opening, Stamp
from forecast_ledger.records import limits
from forecast_ledger.records.log import Unsound
from forecast_ledger.records.times import format_instant

_FORMATS = [f"forecast-ledger/export/v{version}" for version in range(1, VERSION + 1)]
FORMAT = _FORMATS[-1]
MEDIA_TYPE = "application/jsonl"

_NOTE_BYTES = 128 * 1024
"""The limit on the header, and on the line of a timestamp."""
_AS_SENT = "Give the file just as the server sent it, neither reformatted nor compressed"
_CHUNK_BYTES = 256 * 1024
_ENTRY = re.compile(rb'\{"entry":(.{1,500}),"leaf":"([0-9a-f]{64})"\}')
_GROUP = re.compile(
    rb'\{"group":(\{"closes_at":"(%b)","count":([1-9]\d{0,8}),"digest":"([0-9a-f]{64})",'
    rb'"model":(".{1,4000}?")\}),"salt":(?:null|"([0-9a-f]{64})")\}' % TIME
)
_STAMP = re.compile(rb'\{"timestamp":"(%b)","of":(".{1,4000}")\}' % BASE64.encode())


def statement(checkpoint: Checkpoint, at: int, format: str = FORMAT) -> str:
    """What an exporter signs: that the log stood so at an instant. No checkpoint reads like it."""
    return f"{format}\n{checkpoint.text}{format_instant(at)}\n"


@dataclass(frozen=True)
class Header:
    """Two signed notes."""

    checkpoint: str
    statement: str
    format: str = FORMAT

    @classmethod
    def decode(cls, line: bytes) -> Self:
        try:
            fields = orjson.loads(line)
        except orjson.JSONDecodeError:
            fields = None
        match fields:
            case {"format": named, "checkpoint": str(), "statement": str()} if named in _FORMATS:
                return cls(fields["checkpoint"], fields["statement"], named)
        raise Unsound(
            "malformed",
            f"This is not an export in the format {FORMAT}, or an earlier one. {_AS_SENT}.",
        )

    def verified(self, keys: Collection[VerifierKey]) -> tuple[Checkpoint, int]:
        """The checkpoint and the instant that the log's key vouches for."""
        checkpoint = Checkpoint.verified(self.checkpoint, keys)
        signer_of(self.statement, [key for key in keys if key.name == checkpoint.origin])
        text = note_text(self.statement)
        at = decode_time(text.removesuffix("\n").rpartition("\n")[2].encode())
        if text != statement(checkpoint, at, self.format):
            raise Unsound("bad_signature", "The signed instant belongs to another checkpoint.")
        return checkpoint, at


def write_export(
    header: Header, items: Iterable[Opening | Stamp | None]
) -> Generator[bytes, None, None]:
    """No chunk takes long. A None among the items, which offers a pause, gives an empty one."""
    held, size = [orjson.dumps({"format": header.format, **vars(header)})], 0
    for item in items:
        if item is None:
            yield b""
            continue
        for line in _lines_of(item):
            held.append(line)
            size += len(line)
            if size >= _CHUNK_BYTES:
                yield b"\n".join([*held, b""])
                held, size = [], 0
    yield b"\n".join([*held, END, b""])


def _lines_of(item: Opening | Stamp) -> Iterator[bytes]:
    if isinstance(item, Stamp):
        yield orjson.dumps({"timestamp": base64(item.reply), "of": item.checkpoint})
        return
    yield b'{"entry":%b,"leaf":"%b"}' % (item.entry.encode(), item.leaf.hex().encode())
    # Many short records are joined at once, which is far quicker than passing on each.
    step = max(_CHUNK_BYTES // 8 // max([1, *map(len, item.records)]), 1)
    for first in range(0, len(item.records), step):
        yield b"\n".join(item.records[first : first + step])
    for group in item.groups:
        salt = b'"%b"' % group.salt.hex().encode() if group.salt else b"null"
        yield b'{"group":%b,"salt":%b}' % (group.listing, salt)
        yield from group.rows


class ExportReader:
    """Holds one entry at a time. It checks the layout, and nothing of what the lines say."""

    def __init__(self, file: BinaryIO) -> None:
        self.header = Header.decode(file.readline(_NOTE_BYTES).removeprefix(BOM_UTF8))
        self._lines = Lines(file)

    def __iter__(self) -> Iterator[Opening | Stamp]:
        lines, position = self._lines, 0
        while (line := lines.next()) != END:
            lines.entry_bytes = 0
            if match := _ENTRY.fullmatch(line):
                yield self._opening(match[1], unhexlify(match[2]))
                lines.position = position = position + 1
            elif len(line) <= _NOTE_BYTES and (match := _STAMP.fullmatch(line)):
                yield Stamp(self._text(match[2]), b64decode(match[1]))
            else:
                # A row that was added to an entry pushes its last one out to here.
                lines.position = max(position - (not line.startswith(b'{"entry"')), 0)
                raise lines.malformed(f"should start the next entry, and does not. {_AS_SENT}")
        lines.position = None
        if lines.has_more():
            raise lines.malformed("ends the export, but more follows")

    def _opening(self, text: bytes, leaf: bytes) -> Opening:
        try:
            entry = Entry.decode(text)
        except Unsound:
            raise self._lines.malformed(
                f"is not an entry of version {VERSION} or earlier. {_AS_SENT}"
            ) from None
        if entry.count > limits.ROWS:
            raise self._lines.malformed(f"claims over {limits.ROWS:,} rows, which no entry has")
        if entry.kind != "forecasts" or entry.version > 1:
            return Opening(entry, leaf, self._lines.take(entry.count), [])
        groups, left = [], entry.count
        while left:
            groups.append(self._group(left))
            left -= groups[-1].count
        return Opening(entry, leaf, [], groups)

    def _group(self, left: int) -> Group:
        match = _GROUP.fullmatch(self._lines.next())
        if match is None or (count := int(match[3])) > left:
            raise self._lines.malformed(
                "should start a group of the entry's forecasts, and does not"
            )
        listing, time, _, digest, model, salt = match.groups()
        try:
            closes_at = decode_time(time)
        except Unsound:
            raise self._lines.malformed("has a closing time that does not exist") from None
        group = Group(self._text(model), closes_at, count, digest.decode(), listing)
        if salt:
            group.salt, group.rows = unhexlify(salt), self._lines.take(count)
        return group

    def _text(self, quoted: bytes) -> str:
        try:
            return str(orjson.loads(quoted))
        except orjson.JSONDecodeError:
            raise self._lines.malformed("is not valid JSON") from None
