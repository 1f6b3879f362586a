"""Checks the limits on a JSON body as it arrives, and finds where a long array can be split.

A parser has no such limits, and builds everything before anything can be checked. Measured: 8 MiB
of `[],` costs jiter 162 MiB and 196 ms, and is refused here in 7 ms. Scanning a valid batch of
100,000 forecasts adds 23 ms to the 156 ms that parsing and validating it take.
"""

import numpy as np

from forecast_ledger.records import limits
from forecast_ledger.records.refusals import TooLarge

_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{},'))
_DEPTH_CHANGE = np.zeros(256, np.int8)
_DEPTH_CHANGE[list(b"[{")], _DEPTH_CHANGE[list(b"]}")] = 1, -1
_PART_BYTES = 256 * 1024


class JsonScanner:
    """Follows the nesting of a JSON text and counts its values, without parsing it."""

    def __init__(self) -> None:
        self.cuts: list[int] = []
        """The offsets of some commas between rows, about `_PART_BYTES` apart."""
        self._size = self._last_cut = 0
        self._unscanned = b""
        self._in_string = 0
        self._is_array: bool | None = None
        self._depth = self._containers = self._values = self._rows = self._row_values = 0

    def feed(self, chunk: bytes) -> None:
        start, self._size = self._size, self._size + len(chunk)
        text = self._unscanned + chunk
        if b"\\" in text:
            text = text.replace(b"\\\\", b"").replace(b'\\"', b"")
        self._unscanned = b"\\" if text.endswith(b"\\") else b""
        marks = text.translate(None, _NOT_STRUCTURE).replace(b'""', b"")
        commas_after = self._scan(marks) if marks else None
        if commas_after is not None and start - self._last_cut > _PART_BYTES:
            self._last_cut = start + len(chunk.rsplit(b",", commas_after + 1)[0])
            self.cuts.append(self._last_cut)

    def _scan(self, text: bytes) -> int | None:
        """Returns how many commas come after the last that ends a row, if any does."""
        if self._is_array is None:
            self._is_array = text.startswith(b"[")
        marks = np.frombuffer(text, np.uint8)
        in_string = (np.cumsum(marks == ord('"')) + self._in_string) & 1
        self._in_string = int(in_string[-1])
        marks = marks[places := np.flatnonzero(in_string == 0)]
        changes = _DEPTH_CHANGE[marks]
        depths = self._depth + np.cumsum(changes)
        self._depth += int(changes.sum())
        self._containers += int(np.count_nonzero(changes == 1))

        comma_depths = depths[commas := marks == ord(",")]
        row_ends = np.flatnonzero((comma_depths == 1) & self._is_array)
        row_values = np.diff(row_ends, prepend=-1 - self._row_values, append=len(comma_depths))
        self._row_values = int(row_values[-1]) - 1
        self._values += len(comma_depths)
        self._rows += len(row_ends)

        if depths.max(initial=0) > limits.BODY_DEPTH:
            raise TooLarge(f"The body nests over {limits.BODY_DEPTH} deep. No record needs that.")
        for count, limit, what in (
            (self._rows + 1, limits.ROWS, "rows"),
            (self._values, limits.BODY_VALUES, "values"),
            (self._containers, limits.BODY_CONTAINERS, "objects and arrays"),
            (row_values.max(), limits.ROW_VALUES, "values in one row"),
        ):
            if count > limit:
                raise TooLarge(f"The body has over {limit:,} {what}. Send less in one request.")
        return text.count(b",", places[commas][row_ends[-1]] + 1) if len(row_ends) else None
