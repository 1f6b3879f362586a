"""Lets small writes go before all other work, since only one thread runs Python at a time."""

import asyncio
import threading
import time
from collections.abc import Callable, Iterator
from typing import TypeVar

Value = TypeVar("Value")

_PAUSE_PER_SECOND = 9
"""While writes keep coming, heavy work gets a tenth of the time."""
_LONGEST_PAUSE_SECONDS = 1
_LULL_SECONDS = 0.002
"""A gap between writes that is this long ends every pause."""
_ROUTING_SECONDS = 0.0003
"""Roughly what a request costs the event loop, however little it asks for."""
_STUCK_SECONDS = 0.05
"""Writes that make no progress for this long are waiting for the database, not for Python."""


class Writers:
    """Tells whether writes are under way. Each small write runs in its `with` block."""

    def __init__(self) -> None:
        self._waiting, self._last_moved = 0, 0.0

    def __enter__(self) -> None:
        self._waiting += 1
        self._last_moved = time.monotonic()

    def __exit__(self, *_: object) -> None:
        self._waiting -= 1
        self._last_moved = time.monotonic()

    def seen_since(self, instant: float) -> bool:
        return self._last_moved > instant - (_STUCK_SECONDS if self._waiting else 0)


class Admission:
    """Starts requests other than writes one at a time, and spaces them out while writes arrive."""

    def __init__(self, writers: Writers) -> None:
        self._writers, self._pause_until = writers, 0.0
        self._queue = asyncio.Lock()

    async def wait(self) -> None:
        async with self._queue:
            while self._writers.seen_since((now := time.monotonic()) - _LULL_SECONDS):
                if now >= self._pause_until:
                    self._pause_until = now + _ROUTING_SECONDS * _PAUSE_PER_SECOND
                    break
                await asyncio.sleep(_LULL_SECONDS)
            # One for each pass of the loop, so a write that arrives now finds few ahead of it.
            await asyncio.sleep(0)


class Throttle:
    """Pauses threads in proportion to the CPU time that they used while writes were under way.

    The threads that do one kind of work share one of these, and so its pauses.
    """

    def __init__(self, writers: Writers) -> None:
        self._writers, self._pause_until = writers, 0.0
        self._resumed = threading.local()

    def run(self, work: Callable[[], Value]) -> Value:
        self._pause()
        try:
            return work()
        finally:
            self._charge()

    def between(self, parts: Iterator[Value]) -> Iterator[Value]:
        """Yields the parts, pausing between them. Call it from work that `run` is running."""
        for part in parts:
            yield part
            self._charge()
            self._pause()

    def _pause(self) -> None:
        until = self._pause_until
        while (now := time.monotonic()) < until:
            if not self._writers.seen_since(now - _LULL_SECONDS):
                self._pause_until = now
                break
            time.sleep(_LULL_SECONDS)
        self._resumed.at, self._resumed.used = now, time.thread_time()

    def _charge(self) -> None:
        if self._writers.seen_since(self._resumed.at):
            now, used = time.monotonic(), time.thread_time() - self._resumed.used
            owed = max(self._pause_until - now, 0) + used * _PAUSE_PER_SECOND
            self._pause_until = now + min(owed, _LONGEST_PAUSE_SECONDS)
