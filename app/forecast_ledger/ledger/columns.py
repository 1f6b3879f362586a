"""The containers that a study's tables are made of. They only ever grow."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Rows = dict[str, Any]
"""Consecutive rows of one table: a list or an array for each column, by the column's name."""

Scalar = TypeVar("Scalar", bound=np.generic)
Value = TypeVar("Value")

OBJECT_BYTES = 150
"""Roughly what a short string and its place in a dictionary cost, for estimates of memory."""


class Column(Generic[Scalar]):
    """An array that one thread extends while others read the part that they already know of."""

    def __init__(self, dtype: type[Scalar]) -> None:
        self._buffer: NDArray[Scalar] = np.empty(0, dtype)
        self.values = self._buffer

    def __len__(self) -> int:
        return len(self.values)

    def extend(self, values: ArrayLike) -> None:
        added = np.asarray(values, self._buffer.dtype)
        start = len(self.values)
        end = start + len(added)
        if not start and (added is not values or not added.flags.writeable):
            self.values = added  # Nothing else will change it, so `score` need not copy it.
            return
        if end > len(self._buffer):
            # Spare room takes no memory until it is written, whereas each move takes time.
            self._buffer = np.empty(max(end, start * 4), self._buffer.dtype)
            self._buffer[:start] = self.values
        self._buffer[start:end] = added
        self.values = self._buffer[:end]


class Coded(Generic[Value]):
    """A column of texts that repeat. Each distinct text is decoded and held once."""

    def __init__(self, decode: Callable[[Any], Value]) -> None:
        self.codes = Column(np.int32)
        self.distinct: list[Value] = []
        self.code_of: dict[str | None, int] = {}
        self._decode = decode
        self._decoded_bytes = 0

    @property
    def nbytes(self) -> int:
        return self.codes.values.nbytes + self._decoded_bytes

    def __getitem__(self, row: int) -> Value:
        return self.distinct[self.codes.values.item(row)]

    def extend(self, texts: Sequence[str | None]) -> None:
        # Most columns hold one text throughout, and counting is far quicker than looking up.
        alike = bool(texts) and texts.count(texts[0]) == len(texts)
        some = texts[:1] if alike else texts
        for text in dict.fromkeys(some):
            if text not in self.code_of:
                self.distinct.append(self._decode(text))
                self.code_of[text] = len(self.distinct) - 1
                if text:
                    self._decoded_bytes += 2 * len(text) + OBJECT_BYTES * (2 + text.count(","))
        codes = [self.code_of[text] for text in some]
        self.codes.extend(np.full(len(texts), codes[0]) if len(some) < len(texts) else codes)
