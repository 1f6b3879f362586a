"""What one server process holds for all its requests."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from cachetools import LRUCache
from fastapi import Request

from forecast_ledger.api.backlog import Backlog
from forecast_ledger.api.settings import Settings
from forecast_ledger.api.startup import open_database, open_signer
from forecast_ledger.api.turns import Turns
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
        self.backlog, self.turns = Backlog(), Turns()
        self.known_keys = LRUCache[bytes, Key](10_000)
        # Separate pools, so that neither heavy reads nor huge bodies queue ahead of a small write.
        self._analysts = ThreadPoolExecutor(4, thread_name_prefix="analyse")
        self._parsers = ThreadPoolExecutor(8, thread_name_prefix="parse")
        # Exports take turns on one thread, so that any number of them slow writes no more than one.
        self._exporter = ThreadPoolExecutor(1, thread_name_prefix="export")

    async def analyse(self, work: Callable[[], Value]) -> Value:
        return await asyncio.get_running_loop().run_in_executor(self._analysts, work)

    async def parse(self, body: bytes, work: Callable[[], Value]) -> Value:
        if len(body) <= _QUICK_BODY_BYTES:
            return work()
        return await asyncio.get_running_loop().run_in_executor(self._parsers, work)

    async def export(self, chunks: Iterator[bytes]) -> AsyncIterator[bytes]:
        loop = asyncio.get_running_loop()
        while (chunk := await loop.run_in_executor(self._exporter, next, chunks, None)) is not None:
            yield chunk

    def close(self) -> None:
        self._exporter.shutdown()
        self._analysts.shutdown()
        self._parsers.shutdown()
        self.catalogue.close()
        self.database.close()


def service_of(request: Request) -> Service:
    service: Service = request.scope["state"]["service"]
    return service
