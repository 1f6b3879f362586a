"""Reads CSV and its relatives.

polars parses every cell. It expects strict quoting, pads a short row in silence and counts no
lines, so text that is not plainly one full row a line is first put in order, row by row.
"""

import io
import re
from collections.abc import Callable, Sequence, Set
from contextlib import suppress
from functools import partial
from itertools import compress, islice

import polars as pl

from forecast_ledger.records import limits
from forecast_ledger.records.asked.file_options import Reading
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.phrases import counted
from forecast_ledger.records.refusals import Invalid, TooLarge
from forecast_ledger.tables.formats import headers
from forecast_ledger.tables.table import FileTable, quoted

NeverText = Callable[[list[str]], list[bool]]
"""For each heading, whether the caller has no need to tell 0.50 from 0.5 in its column."""

_SEPARATORS = ",;\t|"
_SAMPLE_LENGTH = 1 << 20
_REGULAR_WIDTH = 100
_CODED_FROM, _CODING_ROWS, _REPEATS = 1 << 23, 1_000, 10
_EXCEL_BLOCK = 16
_LIKE_ZLIB = (b"x^", b"x\x01")
"""polars would try to expand a text that starts so."""
_PADDING = b' \t\v\f"'
"""In ASCII rows with none of these, no cell needs trimming."""
_REQUEST_COLUMNS = limits.OUTCOMES + 200
_LINE_END = r"\r\n?|\n"
_ROW = r'[^"\r\n]*+(?:"[^"]*+"[^"\r\n]*+)*+(?:\r\n?|\n)'


def read_delimited(
    data: bytes, reading: Reading, expected: Set[str], never_text: NeverText
) -> FileTable:
    """`data` is known to be UTF-8."""
    separator, top = _find_header(data, expected)
    if len(header := top[-1][1]) == 1 and not reading.request and _is_spaced(header[0], expected):
        spaces = r'(?m)("[^"\n]*")|^ +| +(?=\r?$)|( +)'
        data = re.sub(spaces, lambda m: m[1] or "\t" * bool(m[2]), _text(data)).encode()
        separator, top = _find_header(data, expected)
    if reading.request:
        _check_size(data, separator)
    *above, (line, header) = top
    headers.check_width(len(header), _REQUEST_COLUMNS if reading.request else headers.COLUMNS)
    notes = headers.notes_on_title(above, header, "line")

    line += len(re.findall(_LINE_END, ",".join(filter(None, header))))
    if _is_regular(data, line, separator, len(header)):
        body = _parse_regular(data, line, separator, header, never_text)
        lines = pl.int_range(line + 1, line + 1 + len(body), dtype=pl.Int32, eager=True)
        trim = not data.isascii() or any(m in data for m in _PADDING if m != ord(separator))
    else:
        rows = _rows(_requoted(_text(data), separator, strict=True), separator)
        rows = _even(rows.filter(pl.col("line") > line), separator, header, notes, reading)
        header = header[: rows["width"][0]] if len(rows) else header
        body, lines, trim = _parse_rows(rows, separator, len(header)), rows["line"], True
    if reading.request and len(body) > limits.ROWS:
        raise TooLarge(f"The body has over {limits.ROWS:,} rows. Send less in one request.")
    cells = headers.tidy(body, header, lines, trim=trim)
    return FileTable(*cells, reading, separator=separator, notes=notes)


def _parse_regular(
    data: bytes, skipped: int, separator: str, header: headers.Row, never_text: NeverText
) -> pl.DataFrame:
    """In a large text, a cell takes 16 bytes or more, so two sorts of column are held otherwise.

    One whose first cells repeat is held as codes, which are also 3 times as fast to compare. One
    that starts with probabilities is read as numbers, if it is `never_text` and all its cells are.
    Otherwise it stays text, so that a stray cell is judged and quoted as it was written.
    """
    read = partial(pl.read_csv, data, has_header=False, separator=separator, skip_lines=skipped)
    if len(data) < _CODED_FROM:
        return read(infer_schema=False)
    first = read(infer_schema=False, n_rows=_CODING_ROWS)
    texts = {
        c.name: pl.Categorical if _REPEATS * c.n_unique() <= len(c) else pl.String for c in first
    }
    chances = {
        column.name: pl.Float64
        for column in compress(first, never_text([heading or "" for heading in header]))
        if texts[column.name] == pl.String
        and column.cast(pl.Float64, strict=False).is_between(0, 1).sum() == column.count()
    }
    with suppress(pl.exceptions.ComputeError):  # A later cell may be no number, such as NA.
        body = read(schema=texts | chances)
        if all(body[name].is_between(0, 1).all() for name in chances):
            return body
        del body
    return read(schema=texts)


def _text(data: bytes) -> str:
    """Decodes bytes that may end in the middle of a character."""
    return data.decode(errors="ignore").lstrip("\ufeff")


def _parse_rows(rows: pl.DataFrame, separator: str, width: int) -> pl.DataFrame:
    """The first `width` cells of each of `_rows`, and blanks for those that it lacks."""
    # The blank first row gives the width, and keeps polars from looking for a compressed file.
    text = f'""{separator * (width - 1)}\n' + (rows["row"] + "\n").str.join("").item()
    return pl.read_csv(
        text.encode(),
        has_header=False,
        separator=separator,
        infer_schema=False,
        truncate_ragged_lines=True,
    ).slice(1)


def _find_header(data: bytes, expected: Set[str]) -> tuple[str, Sequence[tuple[int, headers.Row]]]:
    """The separator that gives the likeliest header, and the numbered rows down to that."""
    sample, layouts = _text(data[:_SAMPLE_LENGTH]), []
    for separator in [mark for mark in _SEPARATORS if mark in sample] or ",":
        rows = _rows(_requoted(sample, separator), separator).head(headers.SEARCHED_ROWS)
        rows = rows.filter(pl.col("width").cum_sum() - pl.col("width") < headers.SCANNED_CELLS)
        widest = min(max(rows["width"]), headers.COLUMNS + 1)
        # polars 1.30 runs a short row that ends in a quotation mark into the next.
        padded = rows.with_columns(pl.col("row") + separator * (widest - 1))
        cells = _parse_rows(padded, separator, widest)
        top = [row[:width] for row, width in zip(cells.rows(), rows["width"], strict=True)]
        start = headers.find_header(top, expected)
        hits, width = headers.likeness(top[start], expected)
        numbered = list(zip(rows["line"], top[: start + 1], strict=False))
        layouts.append(((hits, width > 1, -start, width), separator, numbered))
    return max(layouts, key=lambda layout: layout[0])[1:]


def _is_spaced(heading: str | None, expected: Set[str]) -> bool:
    """Whether a lone heading is really several, lined up with spaces."""
    whole, split = ([heading], (heading or "").split())
    return headers.likeness(split, expected)[0] > headers.likeness(whole, expected)[0]


def _is_regular(data: bytes, skipped: int, separator: str, width: int) -> bool:
    """Whether there are lines after those `skipped`, and each is one full row, strictly quoted."""
    start = sum(map(len, islice(io.BytesIO(data), skipped)))
    lone_returns = b"\r" in data and data.count(b"\r") != data.count(b"\r\n")
    if width < 2 or start == len(data) or lone_returns or data.startswith(_LIKE_ZLIB):
        return False
    if data.find(b'"', start) < 0:  # Then only the order of separators and line ends matters.
        others = bytes(set(range(256)) - {ord(separator), ord("\n")})
        marks = data.translate(None, others)[len(data[:start].translate(None, others)) :]
        marks += b"" if data.endswith(b"\n") else b"\n"
        return marks == (separator.encode() * (width - 1) + b"\n") * (len(marks) // width)
    if width > _REGULAR_WIDTH:
        return False
    between = rf"\x{ord(separator):02x}"
    cell = rf'(?:"(?:[^"\r\n]|"")*"|[^"\r\n{between}]*)'
    row = rf"{cell}(?:{between}{cell}){{{width - 1}}}"
    rest = pl.Series([data[start:]]).cast(pl.String)
    return bool(rest.str.contains(rf"\A(?:{row}\r?\n)+(?:{row})?\z").item())


def _requoted(text: str, separator: str, *, strict: bool = False) -> str:
    """Removes spaces before a quoted cell, and puts quotes round a cell such as 5'10"."""
    ends = rf"{re.escape(separator)}\r\n"

    def mended(cell: re.Match[str]) -> str:
        if strict and not cell[1] and cell[2].startswith('"'):
            message = (
                f"Line {len(re.findall(_LINE_END, text[: cell.start()])) + 1} has a quotation mark "
                "that is not closed at the end of its cell. Close it, and write a quotation mark "
                'within a quoted cell as "".'
            )
            raise Invalid.about(None, Code.MALFORMED_CSV, message)
        return cell[1] or '"{}"'.format(cell[2].replace('"', '""'))

    cell = rf'(?<![^{ends}]) *+(?:("(?:[^"]++|"")*+")(?![^{ends}])|([^{ends}"]*+"[^{ends}]*+))'
    return re.sub(cell, mended, text) if '"' in text else text


def _rows(text: str, separator: str) -> pl.DataFrame:
    """The text, first line and number of cells of each row of strictly quoted text."""
    row, breaks = pl.col("row"), pl.col("row").str.count_matches(_LINE_END).cast(pl.Int64)
    # Not polars's `extract_all`, which reserves 16 bytes for each byte of the text.
    return pl.DataFrame({"row": re.findall(_ROW, text + "\n")}).select(
        row.str.strip_chars_end("\r\n"),
        line=breaks.cum_sum() - breaks + 1,
        width=row.str.replace_all('"[^"]*"', "").str.count_matches(separator, literal=True) + 1,
    )


def _even(
    rows: pl.DataFrame, separator: str, header: headers.Row, notes: list[str], reading: Reading
) -> pl.DataFrame:
    """A row of another width is refused, since there is no telling which cells have moved.

    Rows may differ from the header only at the end, and then all alike: in blank cells or, in a
    file, by lacking the last column. Excel also ends each block of 16 rows at its last used column.
    """
    row, width, between = pl.col("row"), pl.col("width"), rf"\x{ord(separator):02x}"
    blank = rf'(?:"\s*"|[\s--{between}]*)'
    rows = rows.filter(~row.str.contains(rf"^{blank}(?:{between}{blank})*$"))
    lone = (width == 1) & row.str.contains(r'^[ "]*#|^[-=_ ]{3,}$')
    remark = (width != len(header)) & (lone | row.str.contains(r'^[ "]*#[ #]'))
    if len(remarks := rows.filter(remark)["line"]):
        notes.append(f"Left out {counted(len(remarks), 'comment line')}, from line {remarks[0]}.")
    rows = rows.filter(~remark)
    named = max((n for n, name in enumerate(header, 1) if name and name.strip()), default=0)
    spare = row.str.extract(rf"((?:{between}{blank})*)$").str.count_matches(between)
    block = (pl.col("line") - 1) // _EXCEL_BLOCK
    alike = (width.n_unique() == 1) & (pl.len() > 1) & (width - spare <= len(header)).all()
    cut_by_excel = (block > 0) & alike.over(block) & (width.first() == len(header))
    if (rows["width"] != len(header)).any():
        rows = rows.with_columns(
            row=pl.when(cut_by_excel).then(row + separator * len(header)).otherwise(row),
            width=pl.when(cut_by_excel).then(len(header)).otherwise(width),
        )
    odd = rows.filter(width != len(header))
    if len(odd) == len(rows):
        short = width < named - (not reading.request and named > 2)
        odd = odd.filter((width != width.first()) | short | (width - spare > len(header)))
        if len(rows) and rows["width"][0] < named:
            notes.append(
                f"No line has a cell for the last column, {quoted(header[named - 1] or '')}."
            )
    if len(odd):
        message = (
            f"Line {odd['line'][0]} has {counted(odd['width'][0], 'cell')}, but the header has "
            f"{len(header)}. Give it one for each column, quote a cell that holds the separator, "
            "or remove a line that is not data."
        )
        raise Invalid.about(None, Code.RAGGED_ROW, message)
    return rows


def _check_size(data: bytes, separator: str) -> None:
    values = data.count(separator.encode()) + max(data.count(b"\n"), data.count(b"\r"))
    for count, limit, what in (
        (values, limits.CSV_VALUES, "values"),
        (data.count(b"{") + data.count(b"["), limits.BODY_CONTAINERS, "objects and arrays"),
    ):
        if count > limit:
            raise TooLarge(f"The body has over {limit:,} {what}. Send less in one request.")
