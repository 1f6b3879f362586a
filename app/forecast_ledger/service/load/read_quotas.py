"""Shares a few places among readers, so that none can take them all."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from forecast_ledger.records import limits
from forecast_ledger.records.refusals import Unavailable


class ReadQuotas:
    """Readers with no key count as one reader."""

    def __init__(self) -> None:
        self._reads = Counter[str | None]()
        self._gates: dict[str | None, asyncio.Semaphore] = {}

    @asynccontextmanager
    async def taking(self, key_id: str | None) -> AsyncIterator[None]:
        if self._reads[key_id] >= limits.READS_PER_KEY or self._reads.total() >= limits.READS:
            raise Unavailable("Too many reads are waiting. Retry shortly.")
        self._reads[key_id] += 1
        try:
            gate = self._gates.setdefault(key_id, asyncio.Semaphore(limits.AT_ONCE_PER_KEY))
            async with gate:
                yield
        finally:
            self._reads[key_id] -= 1
            if not self._reads[key_id]:
                del self._reads[key_id], self._gates[key_id]
