"""Opens gzip, zip and tar files, and standard input, within limits on what they expand to."""

import gzip
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import IO

from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.refusals import Invalid, TooLarge

FILE_BYTES = 2 << 30
"""The most that a file may hold, or that a workbook or an archive may expand to."""
MEMBERS = 100_000
GZIP = b"\x1f\x8b"

_CHUNK = 1 << 24
# zipfile raises RuntimeError for a password, or for a compression method that it lacks.
_DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile, tarfile.TarError)


def read_bytes(path: Path) -> bytes:
    """A file's content, expanded if it is gzipped."""
    with _reading(path):
        _check_size(path.stat().st_size)
        with path.open("rb") as file:
            if file.peek(2).startswith(GZIP):
                return _within_limit(gzip.GzipFile(fileobj=file))
            if not file.seekable():
                return file.read()
        return path.read_bytes()  # After a peek, `read` would join two pieces in a second copy.


@contextmanager
def unpacking() -> Iterator[Callable[[Path], Path]]:
    """Gives a function from a path, or `-`, to a plain file or folder that lasts for the block."""
    with TemporaryDirectory(prefix="forecast-ledger-") as scratch:
        yield lambda path: _unpacked(path, scratch)


def visible(folder: Path) -> list[Path]:
    """The files at any depth, without those that macOS, Excel, git and Spark keep beside them."""
    return [
        path
        for path in sorted(folder.rglob("*"))
        if not any(part.startswith((".", "_", "~$")) for part in path.relative_to(folder).parts)
        and path.is_file()
    ]


def _unpacked(path: Path, scratch: str) -> Path:
    def saved(name: str, data: bytes) -> Path:
        copy = Path(mkdtemp(dir=scratch), name)
        copy.write_bytes(data)
        return copy

    with _reading(path):
        if str(path) == "-":
            path = saved("standard input", _within_limit(sys.stdin.buffer))
        elif path.is_dir():
            return path
        elif not path.is_file():  # A pipe can be read only once.
            path = saved(path.name, read_bytes(path))
        with path.open("rb") as file:
            start = file.read(262)
        if start.startswith(GZIP):
            data = read_bytes(path)
            path, start = saved(path.name.removesuffix(".gz") or path.name, data), data[:262]
        is_tar = start[257:] == b"ustar" and b"\0" in start
        if not is_tar and not (start.startswith(b"PK\x03\x04") and _is_plain_zip(path)):
            return path
        folder = Path(mkdtemp(dir=scratch), path.stem)
        (_untar if is_tar else _unzip)(path, folder)
    if not (files := visible(folder)):
        raise Invalid.about(None, Code.EMPTY_FILE, f"{path.name} holds no file.")
    while len(entries := {file.relative_to(folder).parts[0] for file in files}) == 1:
        folder /= entries.pop()
        if folder.is_file():
            break
    return folder


def _is_plain_zip(path: Path) -> bool:
    """A workbook is a zip file too."""
    with zipfile.ZipFile(path) as archive:
        return {"[Content_Types].xml", "META-INF/manifest.xml"}.isdisjoint(archive.namelist())


def _unzip(path: Path, folder: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        check_members([member.file_size for member in archive.infolist()])
        archive.extractall(folder)  # It keeps within the folder and the stated sizes.


def _untar(path: Path, folder: Path) -> None:
    with tarfile.open(path, "r:") as archive:
        members = [member for member in archive if member.isfile()]
        check_members([member.size for member in members])
        for member in members:  # `extractall` is safe only with a filter, which 3.11.2 lacks.
            parts = re.split(r"[/\\:]", member.name)
            target = folder.joinpath(*(part for part in parts if part != ".."))
            target.parent.mkdir(parents=True, exist_ok=True)
            if content := archive.extractfile(member):
                target.write_bytes(content.read())


def check_members(sizes: list[int]) -> None:
    if len(sizes) > MEMBERS:
        raise TooLarge(f"The archive holds over {MEMBERS:,} files. Unpack it, and name the folder.")
    _check_size(sum(sizes))


def _check_size(size: int) -> None:
    if size > FILE_BYTES:
        raise TooLarge(f"The file holds, or expands to, over {FILE_BYTES >> 30} GiB. Split it.")


def _within_limit(stream: IO[bytes] | gzip.GzipFile) -> bytes:
    chunks, size = [], 0
    while chunk := stream.read(_CHUNK):
        _check_size(size := size + len(chunk))
        chunks.append(chunk)
    return b"".join(chunks)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        cause = getattr(error, "strerror", None) or str(error)[:200]
        raise Invalid.about(None, Code.UNREADABLE_FILE, f"Cannot read {path}: {cause}.") from None
