"""A study as one file of JSON lines: a signed header, each entry with its records, and an end."""

import re
from base64 import b64decode
from binascii import unhexlify
from codecs import BOM_UTF8
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import BinaryIO, Self

import orjson

from forecast_ledger.proofs.entries import TIME, VERSION, Entry, decode_time
from forecast_ledger.proofs.notes import (
    BASE64,
    Checkpoint,
    VerifierKey,
    base64,
    note_text,
    signer_of,
)
from forecast_ledger.proofs.openings import Group, Opening, Stamp
from forecast_ledger.records import limits
from forecast_ledger.records.log import Unsound
from forecast_ledger.records.times import format_instant

FORMAT = "forecast-ledger/export/v1"
MEDIA_TYPE = "application/jsonl"
END = b'{"end":true}'

# Both are above what the largest request that a server accepts can grow to.
LINE_BYTES = 4 * 1024 * 1024
ENTRY_BYTES = 512 * 1024 * 1024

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


def statement(checkpoint: Checkpoint, at: int) -> str:
    """What an exporter signs: that the log stood so at an instant. No checkpoint reads like it."""
    return f"{FORMAT}\n{checkpoint.text}{format_instant(at)}\n"


@dataclass(frozen=True)
class Header:
    """Two signed notes."""

    checkpoint: str
    statement: str

    @classmethod
    def decode(cls, line: bytes) -> Self:
        try:
            fields = orjson.loads(line)
        except orjson.JSONDecodeError:
            fields = None
        match fields:
            case {"format": named, "checkpoint": str(), "statement": str()} if named == FORMAT:
                return cls(fields["checkpoint"], fields["statement"])
        raise Unsound("malformed", f"This is not an export in the format {FORMAT}. {_AS_SENT}.")

    def verified(self, keys: Collection[VerifierKey]) -> tuple[Checkpoint, int]:
        """The checkpoint and the instant that the log's key vouches for."""
        checkpoint = Checkpoint.verified(self.checkpoint, keys)
        signer_of(self.statement, [key for key in keys if key.name == checkpoint.origin])
        text = note_text(self.statement)
        at = decode_time(text.removesuffix("\n").rpartition("\n")[2].encode())
        if text != statement(checkpoint, at):
            raise Unsound("bad_signature", "The signed instant belongs to another checkpoint.")
        return checkpoint, at


def write_export(header: Header, items: Iterable[Opening | Stamp | None]) -> Iterator[bytes]:
    """No chunk takes long. A None among the items, which offers a pause, gives an empty one."""
    held, size = [orjson.dumps({"format": FORMAT, **vars(header)})], 0
    for item in items:
        if item is None:
            yield b""
            continue
        for line in _lines(item):
            held.append(line)
            size += len(line)
            if size >= _CHUNK_BYTES:
                yield b"\n".join([*held, b""])
                held, size = [], 0
    yield b"\n".join([*held, END, b""])


def _lines(item: Opening | Stamp) -> Iterator[bytes]:
    if isinstance(item, Stamp):
        yield orjson.dumps({"timestamp": base64(item.reply), "of": item.checkpoint})
        return
    yield b'{"entry":%b,"leaf":"%b"}' % (item.entry.encode(), item.leaf.hex().encode())
    yield from item.records
    for group in item.groups:
        salt = b'"%b"' % group.salt.hex().encode() if group.salt else b"null"
        yield b'{"group":%b,"salt":%b}' % (group.listing, salt)
        yield from group.rows


class ExportReader:
    """Holds one entry at a time. It checks the layout, and nothing of what the lines say."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._line_number, self._entry_bytes = 1, 0
        self._position: int | None = None
        self._unread: list[bytes] = []
        """The lines of the last block that are still to come, with the next one last."""
        self._partial = b""
        self.header = Header.decode(file.readline(_NOTE_BYTES).removeprefix(BOM_UTF8))

    def __iter__(self) -> Iterator[Opening | Stamp]:
        self._position = 0
        while (line := self._line()) != END:
            self._entry_bytes = 0
            if match := _ENTRY.fullmatch(line):
                yield self._opening(match[1], unhexlify(match[2]))
                self._position += 1
            elif len(line) <= _NOTE_BYTES and (match := _STAMP.fullmatch(line)):
                yield Stamp(self._text(match[2]), b64decode(match[1]))
            else:
                # A row that was added to an entry pushes its last one out to here.
                self._position = max(self._position - (not line.startswith(b'{"entry"')), 0)
                raise self._malformed(f"should start the next entry, and does not. {_AS_SENT}")
        self._position = None
        rest = b"".join([*self._unread, self._partial, self._file.read(_NOTE_BYTES)])
        if rest.strip() or self._file.read(1):
            raise self._malformed("ends the export, but more follows")

    def _opening(self, text: bytes, leaf: bytes) -> Opening:
        try:
            entry = Entry.decode(text)
        except Unsound:
            raise self._malformed(f"is not an entry of version {VERSION}. {_AS_SENT}") from None
        if entry.count > limits.ROWS:
            raise self._malformed(f"claims over {limits.ROWS:,} rows, which no entry has")
        if entry.kind != "forecasts":
            return Opening(entry, leaf, self._lines(entry.count), [])
        groups, left = [], entry.count
        while left:
            groups.append(self._group(left))
            left -= groups[-1].count
        return Opening(entry, leaf, [], groups)

    def _group(self, left: int) -> Group:
        match = _GROUP.fullmatch(self._line())
        if match is None or (count := int(match[3])) > left:
            raise self._malformed("should start a group of the entry's forecasts, and does not")
        listing, time, _, digest, model, salt = match.groups()
        try:
            closes_at = decode_time(time)
        except Unsound:
            raise self._malformed("has a closing time that does not exist") from None
        group = Group(self._text(model), closes_at, count, digest.decode(), listing)
        if salt:
            group.salt, group.rows = unhexlify(salt), self._lines(count)
        return group

    def _text(self, quoted: bytes) -> str:
        try:
            return str(orjson.loads(quoted))
        except orjson.JSONDecodeError:
            raise self._malformed("is not valid JSON") from None

    def _line(self) -> bytes:
        if not self._unread:
            self._read_block()
        line = self._unread.pop()
        self._count(1, len(line))
        return line

    def _lines(self, count: int) -> list[bytes]:
        lines = [self._line()]
        while wanted := count - len(lines):
            if not self._unread:
                self._read_block()
            taken = self._unread[: -wanted - 1 : -1]
            del self._unread[-wanted:]
            self._count(len(taken), sum(map(len, taken)))
            lines += taken
        return lines

    def _count(self, lines: int, size: int) -> None:
        self._line_number += lines
        self._entry_bytes += size + lines
        if self._entry_bytes > ENTRY_BYTES:
            raise self._malformed(f"is over the limit of {ENTRY_BYTES >> 20} MiB an entry")

    def _read_block(self) -> None:
        """Reads at least one more line. A fault in a line is found only once that line is next."""
        first = self._partial + self._file.readline(LINE_BYTES + 1 - len(self._partial))
        if len(first) > LINE_BYTES:
            self._line_number += 1
            raise self._malformed(f"is over the limit of {LINE_BYTES >> 20} MiB a line")
        if not first.endswith(b"\n") and first != END:
            message = f"The file stops short, at line {self._line_number + 1:,}. Download it again."
            raise Unsound("truncated", message, self._position)
        more = self._file.read(_CHUNK_BYTES)
        *lines, self._partial = more.split(b"\n")
        if b"\r" in more:
            lines = [line.rstrip(b"\r") for line in lines]
        self._unread = [*reversed(lines), first.rstrip(b"\r\n")]

    def _malformed(self, fault: str) -> Unsound:
        return Unsound("malformed", f"Line {self._line_number:,} {fault}.", self._position)
