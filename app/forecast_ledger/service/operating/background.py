"""Runs work in the background for as long as a block lasts."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from forecast_ledger.records.log import CannotSign
from forecast_ledger.records.refusals import Unavailable

logger = logging.getLogger(__name__)

Work = Callable[[], Coroutine[None, None, None]]

_RETRY_SECONDS = 1


class Failures:
    """Logs the failures of tasks that are retried. One that repeats is logged once."""

    def __init__(self) -> None:
        self._causes: dict[str, str] = {}

    @contextmanager
    def caught(self, task: str) -> Iterator[None]:
        """`task` completes the sentence "Cannot ..."."""
        try:
            yield
        except Unavailable:
            pass  # The store has logged it.
        except Exception as error:
            cause = str(error).partition("\n")[0]
            if self._causes.get(task) != cause:
                self._causes[task] = cause
                is_expected = isinstance(error, CannotSign | OSError)
                logger.error("Cannot %s: %s", task, cause, exc_info=not is_expected)
        else:
            self._causes.pop(task, None)


@asynccontextmanager
async def in_background(task: str, work: Work) -> AsyncIterator[None]:
    """Whenever `work` ends or fails, it is started again."""

    async def keep_running() -> None:
        failures = Failures()
        while not running.cancelling():  # Its clean-up may fail, which hides the cancellation.
            with failures.caught(task):
                await work()
            await asyncio.sleep(_RETRY_SECONDS)

    running: asyncio.Task[None] = asyncio.create_task(keep_running())
    try:
        yield
    finally:
        running.cancel()
        await asyncio.wait([running])


def on_one_worker(lock_file: Path, task: str, work: Work) -> AbstractAsyncContextManager[None]:
    """Of the workers that share the file, one does the work and the others stand by."""

    async def if_chosen() -> None:
        with suppress(Timeout), FileLock(lock_file, blocking=False):
            await work()

    return in_background(task, if_chosen)
