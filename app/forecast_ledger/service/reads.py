"""Reading a study as of some moment, off the event loop and within the reader's quota."""

from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import TypeVar

from forecast_ledger.analysis.report.assembly import report
from forecast_ledger.analysis.report.reproduction import from_log
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.ledger.columns import Rows
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.ledger.tables import TableName
from forecast_ledger.proofs.export import write_export
from forecast_ledger.records.asked.queries import AsOfQuery
from forecast_ledger.records.results.reports import Report
from forecast_ledger.records.sent.keys import Key
from forecast_ledger.scoring.arrays import Ints
from forecast_ledger.service.context import Chunks, Service
from forecast_ledger.service.load.budgets import Holder
from forecast_ledger.service.load.read_queue import ReaderLeft
from forecast_ledger.store import heads, keys
from forecast_ledger.store.append.open_study import OpenStudy
from forecast_ledger.store.read import loading
from forecast_ledger.store.read.event_texts import event_texts
from forecast_ledger.store.read.log_reading import StoredEntry, read_log

Value = TypeVar("Value")


@dataclass(frozen=True)
class StudyReader:
    """A key, or a reader with none, that may read a study."""

    service: Service
    opened: OpenStudy
    key: Key | None

    async def has_left(self) -> bool:
        """Whether no one waits for the answer any more. Only an interface can tell."""
        return False

    async def run(self, work: Callable[[], Value]) -> Value:
        """Runs `work` off the event loop when this reader's turn comes."""
        async with self._turn():
            return await self._unless_left(work)

    async def analyse(self, query: AsOfQuery, work: Callable[[Snapshot], Value]) -> Value:
        """Like `run`, and gives `work` the study as of the moment asked for."""
        async with self._turn():
            head = await self.opened.head()
            try:
                return await self._unless_left(lambda: work(self.opened.snapshot(head, query)))
            finally:
                self.service.study_cache.review(self.opened)

    async def glance(self, query: AsOfQuery, work: Callable[[Snapshot], Value]) -> Value | None:
        """Like `analyse` without the study's lock. None if it has grown since it was last read.

        The instant is not committed, so this can confirm a result but not date a new one.
        """

        def if_in_memory() -> Value | None:
            head = self.opened.glance()
            return work(self.opened.snapshot(head, query)) if head else None

        return await self.run(if_in_memory)

    async def export(self, query: AsOfQuery) -> Chunks:
        service, study = self.service, self.opened.study
        size, at, sealed = await self.analyse(query, _extent)
        header = await self.run(lambda: service.signer.export_header(study.id, size, at))
        head = await self.run(lambda: heads.read(service.database, study.id))
        stored = read_log(service.database, study, head, size=size, sealed=sealed)
        items = (item.opening if isinstance(item, StoredEntry) else item for item in stored)
        return write_export(header, items)

    def fetch(self, table: TableName, columns: Sequence[str], numbers: Ints) -> Rows:
        """Stored columns that a snapshot does not hold. It blocks, so call it within `analyse`."""
        return loading.fetch(self.service.database, self.opened.study.id, table, columns, numbers)

    def revoked_keys(self, snapshot: Snapshot) -> list[str]:
        """The keys that were revoked by the snapshot's instant. It blocks, as `fetch` does."""
        return keys.revoked_by(self.service.database, snapshot.at)

    def report(self, scope: Scope) -> Report:
        """The report, with a checkpoint of just the entries it uses. Call it within `analyse`."""
        snapshot, signer = scope.snapshot, self.service.signer
        checkpoint = signer.checkpoint(snapshot.study.id, snapshot.position + 1)
        reproduction = from_log(scope, checkpoint, signer.identity(snapshot.study.id).verifier_key)
        return report(scope, reproduction, event_texts(self.service.database, snapshot))

    def _turn(self) -> AbstractAsyncContextManager[None]:
        holder = Holder(self.opened.study.id, self.key.id if self.key else None)
        return self.service.read_queue.turn(holder)

    async def _unless_left(self, work: Callable[[], Value]) -> Value:
        if await self.has_left():
            raise ReaderLeft
        return await self.service.analyse(work)


def _extent(snapshot: Snapshot) -> tuple[int, int, set[int]]:
    """How many entries an export has, its instant, and the events whose forecasts it seals."""
    return snapshot.position + 1, snapshot.at, set(snapshot.events[snapshot.sealed].tolist())
