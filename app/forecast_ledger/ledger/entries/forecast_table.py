"""The table of forecasts, and of the versions that they refer to."""

from collections import defaultdict
from itertools import pairwise

import numpy as np
import orjson
from numpy.typing import ArrayLike

from forecast_ledger.kinds.kind import Kind
from forecast_ledger.ledger.columns import OBJECT_BYTES, Coded, Column, Rows
from forecast_ledger.ledger.entries.events import Events
from forecast_ledger.ledger.prices import Prices
from forecast_ledger.ledger.tables import LogTable
from forecast_ledger.scoring.arrays import Floats, Ints, Mask, run_starts

Version = tuple[str, str, str]
"""A model, its version and its data's version."""

WITHDRAWN = "[]"
"""The stored `probabilities` of a withdrawal."""
_INDEXED_AT_ONCE = 1 << 19
"""Sorting takes over 20 bytes a row, and the index that it makes only 4."""


def parsed_numbers(arrays: list[str]) -> Floats:
    """The numbers of some JSON arrays, end to end."""
    return np.array(orjson.loads(f"[{','.join(text[1:-1] for text in arrays)}]"), np.float64)


class Versions(LogTable):
    """Each distinct version is held once, so that a forecast's row is only numbers."""

    COLUMNS = ("position", "model", "model_version", "data_version")

    def __init__(self) -> None:
        super().__init__()
        self.all: list[Version] = []
        self.number_of: dict[Version, int] = {}
        self.model = Coded(str)
        self.model_version = Coded(str)
        self.spellings: dict[str, str] = {}
        """The first model for each id in lower case."""

    @property
    def nbytes(self) -> int:
        return 3 * OBJECT_BYTES * len(self) + self.model.nbytes + self.model_version.nbytes

    def _extend(self, rows: Rows) -> None:
        added = list(zip(rows["model"], rows["model_version"], rows["data_version"], strict=True))
        known = len(self.model.distinct)
        self.model.extend(rows["model"])
        for model in self.model.distinct[known:]:
            self.spellings.setdefault(model.casefold(), model)
        self.model_version.extend(rows["model_version"])
        self.all.extend(added)
        self.number_of.update(zip(added, range(len(self), len(self.all)), strict=True))


class Forecasts(LogTable):
    COLUMNS: tuple[str, ...] = ("position", "event", "version", "probability", "probabilities")

    def __init__(self, kind: Kind, events: Events, versions: Versions) -> None:
        super().__init__()
        self._kind, self._events, self._versions = kind, events, versions
        self.event = Column(np.int32)
        self.version = Column(np.int32)
        self.issued_at = Column(np.int64)
        """Empty in a live study, where a forecast is issued when its entry is recorded."""
        if not kind.study.live:
            self.COLUMNS += ("issued_at",)
        self.probabilities = Column(np.float64)
        """All the forecasts' numbers, end to end: as sent, or as prices imply them."""
        self.prices = Prices()
        self.start = Column(np.int64)
        """Where each forecast's probabilities start. Empty if they are one to a forecast."""
        self.size = Column(np.int16)
        """How many each has. Empty unless the kind is ragged."""
        self.withdrawals = Column(np.int32)
        """The numbers of the rows that withdraw a forecast. Their probabilities mean nothing."""
        self.of_model = defaultdict[str, Column[np.int32]](lambda: Column(np.int32))

    @property
    def nbytes(self) -> int:
        wide = len(self.issued_at) + len(self.probabilities) + len(self.start)
        return 16 * len(self) + 8 * wide + 2 * len(self.size) + self.prices.nbytes

    def withdrawn(self, rows: Ints) -> Mask:
        """Which of some rows withdraw a forecast. Like a value, that may be sealed."""
        return np.isin(rows, self.withdrawals.values)

    def _extend(self, rows: Rows) -> None:
        first = len(self)
        self.event.extend(rows["event"])
        self.version.extend(rows["version"])
        if "issued_at" in self.COLUMNS:
            self.issued_at.extend(rows["issued_at"])
        if WITHDRAWN in (texts := rows.get("probabilities", ())):
            self.withdrawals.extend([n for n, text in enumerate(texts, first) if text == WITHDRAWN])
        if self._kind.scalar:
            self._extend_scalars(first, rows)
        elif "numbers" in rows:  # From a packed chunk, or from a file that is scored in memory.
            self._lay_out(first, rows.get("sizes", ()))
            self.probabilities.extend(rows["numbers"])
        else:
            self._extend_rows(first, rows["probabilities"])
        for start in range(first, len(self.version), _INDEXED_AT_ONCE):
            self._index_by_model(start)

    def _extend_scalars(self, first: int, rows: Rows) -> None:
        self.probabilities.extend(rows["probability"])
        if any(texts := rows.get("probabilities", ())):
            for places, implied in self.prices.extend(first, texts):
                self.probabilities.values[first + places] = implied[:, 0]

    def _lay_out(self, first: int, sizes: ArrayLike) -> tuple[Ints, Ints]:
        """Where the new forecasts' numbers start, and how many each has: `sizes`, if ragged."""
        if self._kind.ragged:
            self.size.extend(sizes)
            widths: Ints = self.size.values[first:]
        else:
            widths = self._events.width.values[self.event.values[first:]]
        starts = len(self.probabilities) + np.cumsum(widths) - widths
        self.start.extend(starts)
        return starts, widths

    def _extend_rows(self, first: int, texts: list[str]) -> None:
        sizes = [text.count(",") + 1 for text in texts] if self._kind.ragged else []
        starts, widths = self._lay_out(first, sizes)
        arrays, priced = texts, any(text[0] == "{" for text in texts)
        if priced or WITHDRAWN in texts:
            arrays = [
                str([1] * width) if text[0] == "{" or text == WITHDRAWN else text
                for text, width in zip(texts, widths.tolist(), strict=True)
            ]
        self.probabilities.extend(parsed_numbers(arrays))
        for places, implied in self.prices.extend(first, texts) if priced else ():
            self.probabilities.values[starts[places, None] + np.arange(implied.shape[1])] = implied

    def _index_by_model(self, first: int) -> None:
        models, versions = self._versions.model, self.version.values[first:][:_INDEXED_AT_ONCE]
        # Sixteen bits hold every model a study may have, and numpy sorts them in linear time.
        codes = models.codes.values.take(versions).astype(np.uint16)
        order = codes.argsort(kind="stable")
        codes, numbers = codes.take(order), order.astype(np.int32) + first
        for start, stop in pairwise([*run_starts(codes).tolist(), len(codes)]):
            self.of_model[models.distinct[codes[start]]].extend(numbers[start:stop])
