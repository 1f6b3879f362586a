"""Makes readers take turns, so that no key and no study fills all the threads that serve them."""

import asyncio
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from forecast_ledger.records import limits
from forecast_ledger.service.load.budgets import Budget, Charge, Holder


class ReaderLeft(Exception):
    """The reader hung up before its turn came."""


class ReadQueue:
    def __init__(self) -> None:
        self._waiting = Budget(limits.READS, refusal="Too many reads are waiting. Retry shortly.")
        self._places = WeakValueDictionary[Hashable, asyncio.Semaphore]()

    @asynccontextmanager
    async def turn(self, holder: Holder) -> AsyncIterator[None]:
        """Waits behind the holder's own reads, and then behind those of its study."""
        of_key = self._places.setdefault(holder.party, asyncio.Semaphore(limits.AT_ONCE_PER_KEY))
        of_study = self._places.setdefault(
            holder.study, asyncio.Semaphore(limits.AT_ONCE_PER_STUDY)
        )
        with Charge(self._waiting, holder) as charge:
            charge.grow_to(1)
            async with of_key, of_study:
                yield
