"""Lets small writes go before heavy work, since all need the process's one interpreter."""

import threading
import time
from collections.abc import Callable, Iterator
from typing import TypeVar

Value = TypeVar("Value")

_PAUSE_PER_SECOND = 9
"""While writes keep coming, heavy work gets a tenth of the time."""
_LONGEST_PAUSE_SECONDS = 1
_LULL_SECONDS = 0.002
_STUCK_SECONDS = 0.05
"""Writes that stand still for this long are waiting for the database, not the interpreter."""


class Writers:
    """Entered, on the event loop, by each small write while it waits for its transaction."""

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


class Throttle:
    """Work that has slowed writers makes up for it with a pause, which any lull in writing ends.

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
        """Within `run`, also pauses between these."""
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
