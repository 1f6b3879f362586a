"""The lines of an export after its header, read in blocks and held to their limits."""

from typing import BinaryIO

from forecast_ledger.records import limits
from forecast_ledger.records.log import Unsound

END = b'{"end":true}'

LINE_BYTES = limits.RECORD_BYTES
ENTRY_BYTES = 4 * limits.ENTRY_BYTES
"""Entries of version 1 were admitted with no limit on their size, so this leaves them room."""

_BLOCK_BYTES = 256 * 1024


class Lines:
    def __init__(self, file: BinaryIO) -> None:
        self.position: int | None = 0
        """The entry to blame for a fault."""
        self.entry_bytes = 0
        self._file, self._number = file, 1
        self._unread: list[bytes] = []
        """The whole lines of the last block that are still to come, with the next one last."""
        self._partial = b""

    def next(self) -> bytes:
        if not self._unread:
            self._read_block()
        line = self._unread.pop()
        self._count(1, len(line))
        return line

    def take(self, count: int) -> list[bytes]:
        lines = [self.next()]
        while wanted := count - len(lines):
            if not self._unread:
                self._read_block()
            taken = self._unread[: -wanted - 1 : -1]
            del self._unread[-wanted:]
            self._count(len(taken), sum(map(len, taken)))
            lines += taken
        return lines

    def has_more(self) -> bool:
        """Whether anything but a little white space is left."""
        rest = b"".join([*self._unread, self._partial, self._file.read(_BLOCK_BYTES)])
        return bool(rest.strip() or self._file.read(1))

    def malformed(self, fault: str) -> Unsound:
        return Unsound("malformed", f"Line {self._number:,} {fault}.", self.position)

    def _count(self, lines: int, size: int) -> None:
        self._number += lines
        self.entry_bytes += size + lines
        if self.entry_bytes > ENTRY_BYTES:
            raise self.malformed(f"is over the limit of {ENTRY_BYTES >> 20} MiB an entry")

    def _read_block(self) -> None:
        """A line that is too long or cut short is found only once it is the next one."""
        first = self._partial + self._file.readline(LINE_BYTES + 1 - len(self._partial))
        if len(first) > LINE_BYTES:
            self._number += 1
            raise self.malformed(f"is over the limit of {LINE_BYTES >> 20} MiB a line")
        if not first.endswith(b"\n") and first != END:
            message = f"The file stops short, at line {self._number + 1:,}. Download it again."
            raise Unsound("truncated", message, self.position)
        block = self._file.read(_BLOCK_BYTES)
        *lines, self._partial = block.split(b"\n")
        if b"\r" in block:
            lines = [line.rstrip(b"\r") for line in lines]
        self._unread = [*reversed(lines), first.rstrip(b"\r\n")]
