"""What one server process holds for all its requests."""

import asyncio
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from enum import IntEnum
from functools import partial
from typing import TypeVar

from cachetools import LRUCache

from forecast_ledger.records import limits
from forecast_ledger.records.sent.keys import Key
from forecast_ledger.service.load.budgets import Budget
from forecast_ledger.service.load.read_queue import ReadQueue
from forecast_ledger.service.load.write_priority import Admission, Throttle, Writers
from forecast_ledger.service.operating.settings import Settings
from forecast_ledger.service.operating.startup import open_database, open_signer
from forecast_ledger.store.study_cache import StudyCache

Value = TypeVar("Value")
Chunks = Generator[bytes, None, None]

_QUICK_BODY_BYTES = 16 * 1024


class Effort(IntEnum):
    """How long a body takes to parse, which decides where that is done."""

    SLIGHT = 0
    """On the event loop."""
    MODERATE = 1
    """In a thread."""
    BULK = 2
    """In a thread that gives way to smaller writes."""

    @classmethod
    def of(cls, body: bytes) -> "Effort":
        if len(body) <= _QUICK_BODY_BYTES:
            return cls.SLIGHT
        return cls.MODERATE if len(body) <= limits.PROMPT_BODY_BYTES else cls.BULK


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.database = open_database(settings)
        self.database.connect_ahead()
        self.study_cache = StudyCache(self.database, budget_bytes=settings.cache_mib * 1024 * 1024)
        self.signer = open_signer(settings, self.database)
        self.body_budget = Budget(
            limits.HELD_BYTES,
            refusal="Too many writes are waiting. Nothing was stored: retry shortly.",
        )
        self.reply_budget = Budget(
            limits.HELD_BYTES, refusal="Too many replies are waiting to be read. Retry shortly."
        )
        self.writers = Writers()
        self.admission = Admission(self.writers)
        self.reading, self.parsing = Throttle(self.writers), Throttle(self.writers)
        # Apart, so that a long download holds up no other read.
        self.read_queue, self.download_queue = ReadQueue(), ReadQueue()
        self.download_places = asyncio.Semaphore(limits.DOWNLOADS)
        self.keyless_download_places = asyncio.Semaphore(limits.KEYLESS_DOWNLOADS)
        self.known_keys = LRUCache[bytes, Key](10_000)
        # Separate pools, so that neither heavy reads nor huge bodies queue ahead of a small write.
        self._analysts = ThreadPoolExecutor(limits.AT_ONCE_PER_STUDY + 1, "analyse")
        self._parsers = ThreadPoolExecutor(4, thread_name_prefix="parse")
        self._bulk_parsers = ThreadPoolExecutor(4, thread_name_prefix="bulk")
        self._downloader = ThreadPoolExecutor(1, thread_name_prefix="download")

    async def analyse(self, work: Callable[[], Value]) -> Value:
        """Runs a read in a thread that gives way to writes. Take a turn in `read_queue` first."""
        return await _on(self._analysts, partial(self.reading.run, work))

    async def next_chunk(self, chunks: Chunks) -> bytes | None:
        return await _on(self._downloader, partial(self.reading.run, lambda: next(chunks, None)))

    async def close_chunks(self, chunks: Chunks) -> None:
        await _on(self._downloader, chunks.close)  # There, it follows any chunk still being made.

    async def parse(self, effort: Effort, work: Callable[[], Value]) -> Value:
        if effort is Effort.SLIGHT:
            return work()
        if effort is Effort.MODERATE:
            return await _on(self._parsers, work)
        return await _on(self._bulk_parsers, partial(self.parsing.run, work))

    def close(self) -> None:
        for threads in (self._downloader, self._analysts, self._parsers, self._bulk_parsers):
            threads.shutdown()
        self.study_cache.close()
        self.database.close()


def _on(threads: ThreadPoolExecutor, work: Callable[[], Value]) -> asyncio.Future[Value]:
    def guarded() -> Value:
        try:
            return work()
        except StopIteration as error:  # In Python 3.11, its future would never finish.
            raise RuntimeError("An iterator ran out.") from error

    return asyncio.get_running_loop().run_in_executor(threads, guarded)
