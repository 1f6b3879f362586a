"""Every type of entry. The routes, a replay, an export and an audit all go by this list."""

from forecast_ledger.ledger.entries.amendments import AmendmentWrite
from forecast_ledger.ledger.entries.entrants import EntrantWrite
from forecast_ledger.ledger.entries.events import EventWrite
from forecast_ledger.ledger.entries.forecasts import ForecastWrite
from forecast_ledger.ledger.entries.notices import NoticeWrite
from forecast_ledger.ledger.entries.plans import PlanWrite, StudyWrite
from forecast_ledger.ledger.entries.resolutions import ResolutionWrite
from forecast_ledger.ledger.entries.write import BatchWrite, Write

_BATCHES: list[type[BatchWrite]] = [
    ForecastWrite,
    EventWrite,
    ResolutionWrite,
    AmendmentWrite,
    EntrantWrite,
    NoticeWrite,
]

BATCH_TYPES: dict[str, type[BatchWrite]] = {write.kind: write for write in _BATCHES}
ENTRY_TYPES: dict[str, type[Write]] = {"study": StudyWrite, "plan": PlanWrite, **BATCH_TYPES}
