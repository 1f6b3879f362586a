"""A study in one process: its state in memory, and the requests that wait for its lock."""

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
from forecast_ledger.records.asked.queries import AsOfQuery
from forecast_ledger.records.refusals import Refusal, Unavailable
from forecast_ledger.store import heads
from forecast_ledger.store.append import fairness
from forecast_ledger.store.append.committing import Diverged, Submission, commit
from forecast_ledger.store.append.idempotency import Accepted
from forecast_ledger.store.db.database import Database
from forecast_ledger.store.read import forecast_events, loading
from forecast_ledger.store.studies import Registration

Answer = TypeVar("Answer")

_TRANSACTION_SECONDS = Histogram(
    "ledger_transaction_seconds", "How long it took to get a study's lock, work and commit."
)
_WRITES_SHARING = Histogram(
    "ledger_transaction_writes", "Writes in one transaction.", buckets=(0, 1, 4, 16, 64, 256)
)
_GATHERING_ROUNDS = 4


class Outdated(Exception):
    """A write was checked against a state that a failed transaction has since invalidated.

    It may refer to events by numbers that were never committed, so it must be made again.
    """


@dataclass(slots=True)
class _Waiting:
    submission: Submission
    checked_against: Ledger
    answer: asyncio.Future[Accepted]


class OpenStudy:
    """Requests that arrive during one transaction share the next, which is what makes them fast.

    A study may be open several times, in one process or many, since each copy is only a cache.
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
        """Whether the state may differ from what is stored, so that it must be opened anew."""

    async def submit(self, submission: Submission, checked_against: Ledger) -> Accepted:
        """Returns once the write is durable. If it raises `Outdated`, nothing was stored."""
        if submission.write.needs_forecast_events:
            await asyncio.to_thread(forecast_events.read_ahead, self._database, self.ledger)
        waiting = _Waiting(submission, checked_against, asyncio.get_running_loop().create_future())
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
        """Loads the rows that only readers need. It blocks its thread, but never a writer."""
        tables: list[TableName] = ["entries", "forecasts"]
        ledger = self.ledger  # A failed transaction may replace it meanwhile.
        if loading.rows_behind(ledger, head, tables):
            with self._loading:
                loading.catch_up(self._database, ledger, head, tables)
        return Snapshot.as_of(ledger, head, query)

    def _wake(self) -> None:
        if self._draining is None:
            self._draining = asyncio.create_task(self._drain())

    async def _drain(self) -> None:
        while self._writers or self._readers:
            await self._gather()
            writers, readers, self._readers = self._next_writers(), self._readers, []
            answers, head = await self._answer([waiting.submission for waiting in writers])
            for waiting, answer in zip(writers, answers, strict=True):
                _settle(waiting.answer, answer)
            for reader in readers:
                _settle(reader, head)
        self._draining = None

    async def _gather(self) -> None:
        """Waits a few turns of the event loop, so that requests now being parsed can join."""
        for _ in range(_GATHERING_ROUNDS):
            waiting = len(self._writers)
            for _ in range(3):  # The turns of the event loop that a request takes to get here.
                await asyncio.sleep(0)
            if len(self._writers) == waiting:
                return

    def _next_writers(self) -> list[_Waiting]:
        waiting: dict[int, _Waiting] = {}
        for writer in self._writers:
            if writer.checked_against is self.ledger:
                waiting[len(waiting)] = writer
            else:
                _settle(writer.answer, Outdated())
        chosen = fairness.next_to_share([each.submission.write.size for each in waiting.values()])
        writers = [waiting.pop(place) for place in chosen]
        self._writers = list(waiting.values())
        return writers

    async def _answer(
        self, submissions: list[Submission]
    ) -> tuple[Sequence[Accepted | Exception], Head | Exception]:
        """The answer to each writer, and the one to all readers."""
        outcome = await self._commit(submissions)
        if not isinstance(outcome, Exception):
            return outcome, self.ledger.head
        if isinstance(outcome, Unavailable):
            return [outcome] * len(submissions), outcome

        # Nothing was stored, and one write may be to blame. Retry each, so that only it fails.
        answers: list[Accepted | Exception] = []
        for submission in submissions:
            alone = await self._commit([submission]) if len(submissions) > 1 else outcome
            answers += [alone] if isinstance(alone, Exception) else alone
        reading = await self._commit([])
        return answers, reading if isinstance(reading, Exception) else self.ledger.head

    async def _commit(self, submissions: list[Submission]) -> list[Accepted | Refusal] | Exception:
        """Runs one transaction. If that fails, it returns the error and leaves a sound state."""
        if self.spoilt:
            return Unavailable("The database failed while this request waited. Retry shortly.")
        size = self.ledger.head.size
        _WRITES_SHARING.observe(len(submissions))
        try:
            with _TRANSACTION_SECONDS.time():
                return await self._run(self.ledger, submissions)
        except Exception as error:  # noqa: BLE001 - it is handed to the requests
            # The state may now hold rows that were never committed, and it cannot shrink.
            if self.ledger.head.size != size or isinstance(error, Diverged):
                self.spoilt = isinstance(error, Unavailable) or not await self._reload()
            return error
        finally:
            self._changed(self)

    async def _reload(self) -> bool:
        """Replaces the state with what is stored. Returns whether it could."""
        stored = Ledger(self.study)
        try:
            await self._run(stored, [])
        except Exception:  # noqa: BLE001 - the next request to open the study meets it again
            return False
        self.ledger = stored
        return True

    def _run(
        self, ledger: Ledger, submissions: list[Submission]
    ) -> asyncio.Future[list[Accepted | Refusal]]:
        loop = asyncio.get_running_loop()
        return loop.run_in_executor(self._executor, commit, self._database, ledger, submissions)


def _settle(future: asyncio.Future[Answer], answer: Answer | Exception) -> None:
    if future.cancelled():
        return
    if isinstance(answer, Exception):
        future.set_exception(answer)
    else:
        future.set_result(answer)
