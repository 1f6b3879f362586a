"""A study's state: its tables, and how far its log has come."""

from dataclasses import dataclass, field
from functools import partial
from typing import Literal, get_args

from forecast_ledger.ledger.memo import Memo
from forecast_ledger.ledger.tables import (
    Entries,
    Events,
    Forecasts,
    LogTable,
    Plans,
    Resolutions,
    Versions,
)
from forecast_ledger.records.sent.studies import Study

TableName = Literal["entries", "plans", "events", "versions", "forecasts", "resolutions"]

TABLES: tuple[TableName, ...] = get_args(TableName)
"""Every table, each after those that it refers to."""

ADMISSION_TABLES: tuple[TableName, ...] = ("plans", "events", "versions", "resolutions")
"""The tables that the rules need. A process that only writes never holds the others."""


@dataclass(slots=True)
class Head:
    """The end of a study's log."""

    rows: dict[TableName, int] = field(default_factory=lambda: dict.fromkeys(TABLES, 0))
    frontier: bytes = b""
    recorded_at: int = 0
    """The time of the last entry."""
    clock: int = 0
    """The latest time that the study has given to a writer or a reader. Entries come after it."""

    @property
    def size(self) -> int:
        return self.rows["entries"]


class Ledger:
    """One study. It may be ahead of what a reader asked for, so readers take a `Snapshot`."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.head = Head()
        self.entries = Entries()
        self.plans = Plans()
        self.events = Events(study)
        self.versions = Versions()
        self.forecasts = Forecasts(study, self.events, self.versions)
        self.resolutions = Resolutions()
        self.tables: dict[TableName, LogTable] = {name: getattr(self, name) for name in TABLES}
        self.memo = Memo(partial(_bytes_of, self.tables))

    @property
    def nbytes(self) -> int:
        return _bytes_of(self.tables) + self.memo.nbytes


def _bytes_of(tables: dict[TableName, LogTable]) -> int:
    return sum(table.nbytes for table in tables.values())
