"""Runs work in the background for as long as a block lasts."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

Work = Callable[[], Coroutine[None, None, None]]

_STANDBY_SECONDS = 1


@asynccontextmanager
async def in_background(work: Work) -> AsyncIterator[None]:
    task = asyncio.create_task(work())
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


def on_one_worker(lock_file: Path, work: Work) -> AbstractAsyncContextManager[None]:
    """Of the workers that share the file, one does the work and the others stand by."""

    async def when_chosen() -> None:
        lock = FileLock(lock_file, blocking=False)
        while True:
            with suppress(Timeout), lock:
                return await work()
            await asyncio.sleep(_STANDBY_SECONDS)

    return in_background(when_chosen)
