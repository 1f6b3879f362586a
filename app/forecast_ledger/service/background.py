"""Runs a server's background work, on one worker for each data directory."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

_STANDBY_SECONDS = 1


@asynccontextmanager
async def on_one_worker(
    lock_file: Path, work: Callable[[], Awaitable[None]]
) -> AsyncIterator[None]:
    """Runs `work` while the block lasts. The other workers stand by to take over."""

    async def when_chosen() -> None:
        lock = FileLock(lock_file, blocking=False)
        while True:
            with suppress(Timeout, OSError), lock:
                return await work()
            await asyncio.sleep(_STANDBY_SECONDS)

    task = asyncio.create_task(when_chosen())
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])
