"""A study in memory, written through the real admission rules at times of the test's choosing."""

from forecast_ledger.analysis.board.leaderboard import leaderboard
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.ledger.appending import append
from forecast_ledger.ledger.entries.amendments import AmendmentWrite
from forecast_ledger.ledger.entries.entrants import EntrantWrite
from forecast_ledger.ledger.entries.events import EventWrite
from forecast_ledger.ledger.entries.forecasts import ForecastWrite
from forecast_ledger.ledger.entries.notices import NoticeWrite
from forecast_ledger.ledger.entries.plans import PlanWrite, StudyWrite
from forecast_ledger.ledger.entries.resolutions import ResolutionWrite
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.ledger.state import Ledger
from forecast_ledger.records.asked.queries import View
from forecast_ledger.records.sent.plans import Plan
from forecast_ledger.records.sent.studies import StudyCreate
from forecast_ledger.records.times import to_micros
from forecast_ledger.records.validation import validate, validate_rows
from tests.support.studies import DAY, PAST, PLAN, registration

_WRITES = {
    write.table: write
    for write in (
        EventWrite,
        ForecastWrite,
        ResolutionWrite,
        AmendmentWrite,
        EntrantWrite,
        NoticeWrite,
    )
}


def day(number):
    return PAST + number * DAY


class MemoryStudy:
    """It is registered on day 0. Every other time is a number of days too."""

    def __init__(self, plan=None, **fields):
        write = StudyWrite(validate(StudyCreate, registration(plan, **fields)))
        self.ledger = Ledger(write.study)
        self._append(0, write)

    def send(self, on, table, *rows, sent_by="anyone"):
        write = _WRITES[table]
        self._append(on, write(self.ledger, validate_rows(write.record, list(rows))), sent_by)

    def lock(self, on, plan):
        self._append(on, PlanWrite(self.ledger.study, validate(Plan, PLAN | plan)))

    def snapshot(self, on):
        head = self.ledger.head
        return Snapshot(self.ledger, head.size - 1, head.clock).earlier(to_micros(day(on)))

    def scope(self, on, **view):
        return Scope.of(self.snapshot(on), View(**view))

    def board(self, on, **view):
        return leaderboard(self.scope(on, **view))

    def _append(self, on, write, sent_by="anyone"):
        append(self.ledger, write, now=to_micros(day(on)), sent_by=sent_by)
