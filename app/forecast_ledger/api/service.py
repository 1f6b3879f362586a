"""What one server process holds for all its requests."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from cachetools import LRUCache
from fastapi import Request

from forecast_ledger.api.backlog import Backlog
from forecast_ledger.api.precedence import Precedence
from forecast_ledger.api.settings import Settings
from forecast_ledger.api.startup import open_database, open_signer
from forecast_ledger.api.turns import Turns
from forecast_ledger.records import limits
from forecast_ledger.records.keys import Key
from forecast_ledger.store.catalogue import Catalogue

Value = TypeVar("Value")

_QUICK_BODY_BYTES = 16 * 1024


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.database = open_database(settings)
        self.catalogue = Catalogue(self.database, budget_bytes=settings.cache_mib * 1024 * 1024)
        self.signer = open_signer(settings, self.database)
        self.backlog, self.precedence = Backlog(), Precedence()
        # Apart, so that a long download holds up no other read.
        self.turns, self.download_turns = Turns(limits.READS), Turns(limits.DOWNLOADS)
        self.known_keys = LRUCache[bytes, Key](10_000)
        # Separate pools, so that neither heavy reads nor huge bodies queue ahead of a small write.
        self._analysts = ThreadPoolExecutor(4, thread_name_prefix="analyse")
        self._parsers = ThreadPoolExecutor(8, thread_name_prefix="parse")
        self._downloader = ThreadPoolExecutor(1, thread_name_prefix="download")

    async def analyse(self, work: Callable[[], Value]) -> Value:
        return await self.precedence.read(self._analysts, work)

    async def parse(self, body: bytes, work: Callable[[], Value]) -> Value:
        if len(body) <= _QUICK_BODY_BYTES:
            return work()
        return await asyncio.get_running_loop().run_in_executor(self._parsers, work)

    async def next_chunk(self, chunks: Iterator[bytes]) -> bytes | None:
        return await self.precedence.read(self._downloader, lambda: next(chunks, None))

    def close(self) -> None:
        self._downloader.shutdown()
        self._analysts.shutdown()
        self._parsers.shutdown()
        self.catalogue.close()
        self.database.close()


def service_of(request: Request) -> Service:
    service: Service = request.scope["state"]["service"]
    return service
