"""A study's state: its tables, and how far its log has come."""

from dataclasses import dataclass, field
from functools import partial

from forecast_ledger.kinds import kind_of
from forecast_ledger.ledger.entries.amendments import Amendments
from forecast_ledger.ledger.entries.entrants import Entrants
from forecast_ledger.ledger.entries.events import Events
from forecast_ledger.ledger.entries.forecast_table import Forecasts, Versions
from forecast_ledger.ledger.entries.notices import Notices
from forecast_ledger.ledger.entries.plans import Plans
from forecast_ledger.ledger.entries.resolutions import Resolutions
from forecast_ledger.ledger.forecast_events import ForecastEvents
from forecast_ledger.ledger.memo import Memo
from forecast_ledger.ledger.tables import TABLES, Entries, LogTable, TableName
from forecast_ledger.records.sent.studies import Study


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
        self.study, self.kind = study, kind_of(study)
        self.head = Head()
        self.entries = Entries()
        self.plans = Plans()
        self.events = Events(self.kind)
        self.versions = Versions()
        self.forecasts = Forecasts(self.kind, self.events, self.versions)
        self.resolutions = Resolutions(self.kind)
        self.amendments = Amendments()
        self.models = Entrants()
        self.notices = Notices(study)
        self.forecast_events = ForecastEvents()
        self.tables: dict[TableName, LogTable] = {name: getattr(self, name) for name in TABLES}
        self.memo = Memo(partial(_bytes_of, self.tables))

    @property
    def nbytes(self) -> int:
        return _bytes_of(self.tables) + self.forecast_events.nbytes + self.memo.nbytes


def _bytes_of(tables: dict[TableName, LogTable]) -> int:
    return sum(table.nbytes for table in tables.values())
