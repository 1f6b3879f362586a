"""A study's records as columns, in the order of the log.

Rows are numbered from 0 within their table, and refer to each other by those numbers. Each table
holds just what the rules and the analysis need; `COLUMNS` names the stored columns that is.
Times are microseconds since the Unix epoch.
"""

from abc import ABC, abstractmethod
from typing import Literal, get_args

import numpy as np

from forecast_ledger.ledger.columns import Coded, Column, Rows


class LogTable(ABC):
    COLUMNS: tuple[str, ...]

    def __init__(self) -> None:
        self.position = Column(np.int32)

    def __len__(self) -> int:
        return len(self.position)

    def extend(self, rows: Rows) -> None:
        self._extend(rows)
        # Last, because a table's length promises other threads that its rows are complete.
        self.position.extend(rows["position"])

    def count_through(self, position: int) -> int:
        """How many rows the entries up to and including `position` hold."""
        return int(self.position.values.searchsorted(np.int32(position), "right"))

    @property
    @abstractmethod
    def nbytes(self) -> int:
        """An estimate of the memory held."""

    @abstractmethod
    def _extend(self, rows: Rows) -> None: ...


class Entries(LogTable):
    COLUMNS = ("position", "recorded_at", "sent_by")

    def __init__(self) -> None:
        super().__init__()
        self.recorded_at = Column(np.int64)
        self.sent_by = Coded(str)

    @property
    def nbytes(self) -> int:
        return 16 * len(self)

    def _extend(self, rows: Rows) -> None:
        self.recorded_at.extend(rows["recorded_at"])
        self.sent_by.extend(rows["sent_by"])


TableName = Literal[
    "entries",
    "plans",
    "events",
    "versions",
    "forecasts",
    "resolutions",
    "amendments",
    "models",
    "notices",
]

TABLES: tuple[TableName, ...] = get_args(TableName)
"""Every table, each after those that it refers to."""

ADMISSION_TABLES = tuple(name for name in TABLES if name not in ("entries", "forecasts"))
"""The tables that the rules need. A process that only writes never holds the others."""
