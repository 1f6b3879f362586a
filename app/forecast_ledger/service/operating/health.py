"""Whether the server can record a write, found by committing one."""

import asyncio
import time
from functools import cache

from forecast_ledger.store.db.database import Database

_GAP_SECONDS = 0.1


async def check_writable(database: Database) -> None:
    """Raises `Unavailable` unless a write can be committed now."""
    await _probe_of(database).check()


class _Probe:
    """Anyone may ask, so callers share one probe at a time, and probes are spaced apart."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._probe: asyncio.Task[None] | None = None
        self._not_before = 0.0

    async def check(self) -> None:
        if self._probe is None or self._probe.done():
            self._probe = asyncio.create_task(self._run())
        await asyncio.shield(self._probe)

    async def _run(self) -> None:
        await asyncio.sleep(max(self._not_before - time.monotonic(), 0))
        try:
            await asyncio.to_thread(self._database.check_writable)
        finally:
            self._not_before = time.monotonic() + _GAP_SECONDS


_probe_of = cache(_Probe)
