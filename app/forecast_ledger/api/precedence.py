"""Lets writes go before reads, since both need the process's one interpreter."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import Executor
from typing import TypeVar

Value = TypeVar("Value")

_PAUSE_PER_SECOND = 9
"""While writes keep coming, reads get a tenth of the time."""
_LONGEST_PAUSE_SECONDS = 1
_LULL_SECONDS = 0.002


class Precedence:
    """Entered by each write while it waits for its transaction. Used only from the event loop."""

    def __init__(self) -> None:
        self._waiting = 0
        self._last_write = self._pause_until = 0.0

    def __enter__(self) -> None:
        self._waiting += 1

    def __exit__(self, *_: object) -> None:
        self._waiting -= 1
        self._last_write = time.monotonic()

    async def read(self, threads: Executor, work: Callable[[], Value]) -> Value:
        """Runs `work` once writes pause, or once they have been repaid for earlier reads."""
        while (now := time.monotonic()) < self._pause_until and self._wrote_since(
            now - _LULL_SECONDS
        ):
            await asyncio.sleep(_LULL_SECONDS)
        self._pause_until = min(self._pause_until, now)
        value, seconds = await asyncio.get_running_loop().run_in_executor(threads, _timed, work)
        if self._wrote_since(now):
            now = time.monotonic()
            owed = max(self._pause_until - now, 0) + seconds * _PAUSE_PER_SECOND
            self._pause_until = now + min(owed, _LONGEST_PAUSE_SECONDS)
        return value

    def _wrote_since(self, instant: float) -> bool:
        return self._waiting > 0 or self._last_write > instant


def _timed(work: Callable[[], Value]) -> tuple[Value, float]:
    started = time.thread_time()
    return work(), time.thread_time() - started
