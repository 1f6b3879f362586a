"""One process's hold on a study: its state, and the queue of requests that wait for its lock."""

import asyncio
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import TypeVar

from prometheus_client import Histogram

from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.ledger.state import Head, Ledger
from forecast_ledger.ledger.tables import TABLES, TableName
from forecast_ledger.records.queries import AsOfQuery
from forecast_ledger.records.refusals import Refusal, Unavailable
from forecast_ledger.store import heads
from forecast_ledger.store.append import fairness
from forecast_ledger.store.append.committing import Diverged, Submission, commit
from forecast_ledger.store.append.idempotency import Accepted
from forecast_ledger.store.db.database import Database
from forecast_ledger.store.read import loading
from forecast_ledger.store.studies import Registration

Answer = TypeVar("Answer")

_TRANSACTION_SECONDS = Histogram(
    "ledger_transaction_seconds", "How long it took to get a study's lock, work and commit."
)
_WRITES_SHARING = Histogram(
    "ledger_transaction_writes", "Writes in one transaction.", buckets=(0, 1, 4, 16, 64, 256)
)
_GATHERING_ROUNDS = 4


@dataclass(slots=True)
class _Waiting:
    submission: Submission
    answer: asyncio.Future[Accepted]


class OpenStudy:
    """Requests that arrive during one transaction share the next, which is what makes them fast.

    Any number of these may stand for one study, in one process or many. Each is only a cache.
    """

    def __init__(
        self,
        database: Database,
        registration: Registration,
        executor: Executor,
        changed: Callable[["OpenStudy"], None],
    ) -> None:
        self.registration = registration
        self.study = registration.study
        self.ledger = Ledger(registration.study)
        self._database, self._executor, self._changed = database, executor, changed
        self._writers: list[_Waiting] = []
        self._readers: list[asyncio.Future[Head]] = []
        self._draining: asyncio.Task[None] | None = None
        self._loading = threading.Lock()
        self.spoilt = False

    async def submit(self, submission: Submission) -> Accepted:
        """Returns once the write is durable."""
        waiting = _Waiting(submission, asyncio.get_running_loop().create_future())
        self._writers.append(waiting)
        self._wake()
        return await waiting.answer

    async def head(self) -> Head:
        """The end of the log as of now, after every write that has been acknowledged."""
        answer: asyncio.Future[Head] = asyncio.get_running_loop().create_future()
        self._readers.append(answer)
        self._wake()
        return await answer

    def glance(self) -> Head | None:
        """The end of the log as of now, if all of it is in memory. It blocks, but takes no lock.

        Its instant has not been committed, so it can confirm a result but not date a new one.
        """
        head = heads.read_with_time(self._database, self.study.id)
        is_same = head.frontier == self.ledger.head.frontier
        return head if is_same and not loading.rows_behind(self.ledger, head, TABLES) else None

    def snapshot(self, head: Head, query: AsOfQuery) -> Snapshot:
        """Loads what only readers need. It blocks, but holds nothing that a writer waits for."""
        tables: list[TableName] = ["entries", "forecasts"]
        if loading.rows_behind(self.ledger, head, tables):
            with self._loading:
                loading.catch_up(self._database, self.ledger, head, tables)
        return Snapshot.as_of(self.ledger, head, query)

    def _wake(self) -> None:
        if self._draining is None:
            self._draining = asyncio.create_task(self._drain())

    async def _drain(self) -> None:
        while self._writers or self._readers:
            await self._gather()
            writers, readers, self._readers = self._next_writers(), self._readers, []
            answers: Sequence[Accepted | Exception]
            head: Head | Exception
            try:
                answers = await self._commit([waiting.submission for waiting in writers])
                head = self.ledger.head
            except Exception as error:  # noqa: BLE001 - it is handed to each request
                answers, head = [error] * len(writers), error
            for waiting, answer in zip(writers, answers, strict=True):
                _settle(waiting.answer, answer)
            for reader in readers:
                _settle(reader, head)
        self._draining = None

    async def _gather(self) -> None:
        """Lets requests that have already reached the process join, for as long as they keep on."""
        for _ in range(_GATHERING_ROUNDS):
            waiting = len(self._writers)
            for _ in range(3):  # The turns of the event loop that a request takes to get here.
                await asyncio.sleep(0)
            if len(self._writers) == waiting:
                return

    def _next_writers(self) -> list[_Waiting]:
        waiting = dict(enumerate(self._writers))
        chosen = fairness.next_to_share([writer.submission.write.size for writer in self._writers])
        writers = [waiting.pop(place) for place in chosen]
        self._writers = list(waiting.values())
        return writers

    async def _commit(self, submissions: list[Submission]) -> list[Accepted | Refusal]:
        if self.spoilt:
            raise Unavailable("The database failed while this request waited. Retry shortly.")
        before = self.ledger.head
        _WRITES_SHARING.observe(len(submissions))
        try:
            with _TRANSACTION_SECONDS.time():
                return await asyncio.get_running_loop().run_in_executor(
                    self._executor, commit, self._database, self.ledger, submissions
                )
        except Exception as error:
            # The state may now hold rows that were never committed, and it cannot shrink.
            if self.ledger.head.size != before.size or isinstance(error, Diverged):
                self.spoilt = True
            raise
        finally:
            self._changed(self)


def _settle(future: asyncio.Future[Answer], answer: Answer | Exception) -> None:
    if future.cancelled():
        return
    if isinstance(answer, Exception):
        future.set_exception(answer)
    else:
        future.set_result(answer)
