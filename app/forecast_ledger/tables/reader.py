"""The one way that a file becomes a table. Its format is told by its content, not its name."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from forecast_ledger.records.asked.file_options import Reading
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.refusals import Invalid, Refusal
from forecast_ledger.tables.formats import typed
from forecast_ledger.tables.formats.archives import read_bytes
from forecast_ledger.tables.formats.delimited import NeverText, read_delimited
from forecast_ledger.tables.table import FileTable, folded

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # The second is refused with advice.
_JSON = re.compile(r'\s*((#|//|```).*\n\s*){0,9}(\{\s*["}]|\[\s*[{\]])')


def read_table(
    source: Path | bytes,
    reading: Reading,
    expected: Collection[str] = (),
    *,
    never_text: NeverText = lambda header: [False] * len(header),
) -> FileTable:
    """`expected` are names of columns, by which the header is told from a title above it."""
    data = source if isinstance(source, bytes) else read_bytes(source)
    names = set(map(folded, expected))
    if not reading.request and data.startswith(_WORKBOOKS):
        # Importing openpyxl takes longer than scoring a small file does.
        from forecast_ledger.tables.formats.workbooks import read_workbook

        return read_workbook(data, reading, names)
    if reading.sheet is not None:
        message = "The file is not a workbook, so it has no sheets. Leave this out."
        raise Invalid.about("--sheet", Code.NOT_ALLOWED, message)
    if not reading.request and data.startswith(tuple(typed.COLUMNAR)) and b"\0" in data:
        return typed.read_columnar(data, reading)
    if not _is_plain_text(data, reading):
        text = decode(data, reading)
        if not reading.request and _JSON.match(text):
            return typed.read_json(text, reading)
        if reading.encoding != "utf-8":
            data = text.encode(errors="replace")
        del text  # It is as large as the file.
    return read_delimited(data, reading, names, never_text)


def _is_plain_text(data: bytes, reading: Reading) -> bool:
    """Whether it is ASCII that starts with a word, which spares a copy of the file as text."""
    is_text = reading.encoding == "utf-8" and data.isascii() and b"\0" not in data
    return is_text and data[:2].lstrip(b'"')[:1].isalnum()


def read_named(path: Path, reading: Reading, expected: Collection[str]) -> FileTable:
    """One table of several, whose messages say which file they are about."""
    with naming(path):
        table = read_table(path, reading, expected)
    return replace(table, name=path.name, notes=[f"{path.name}: {note}" for note in table.notes])


@contextmanager
def naming(path: Path) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise type(refusal)(f"{path.name}: {refusal.detail}") from None


def decode(data: bytes, reading: Reading) -> str:
    wide = data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) or b"\0" in data[:4]
    advice = "Save it as UTF-8"
    if not reading.request:
        advice += f", or name its encoding, such as --encoding {'utf-16' if wide else 'cp1252'}"
    try:
        text = data.decode(reading.encoding).lstrip("\ufeff")
    except LookupError:
        message = "There is no such encoding. Try utf-8, utf-16 or cp1252."
        raise Invalid.about("--encoding", Code.UNKNOWN_CHOICE, message) from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        message = f"Line {line} is not {reading.encoding.upper()} text. {advice}."
        raise Invalid.about(None, Code.INVALID_TEXT, message) from None
    if (nul := text.find("\0")) >= 0:
        line = text.count("\n", 0, nul) + 1
        message = f"Line {line} holds a NUL character, so the file is not plain text. {advice}."
        raise Invalid.about(None, Code.INVALID_TEXT, message)
    if not text or text.isspace():
        raise Invalid.about(None, Code.EMPTY_FILE, "The file is empty. It needs a header and rows.")
    return text
