"""Notices when the database's clock jumps, before a wrong time can be recorded."""

import logging
import sys
import threading
import time
from collections.abc import Callable

from forecast_ledger.records.refusals import Unavailable
from forecast_ledger.records.times import format_instant

logger = logging.getLogger(__name__)

TOLERANCE = 60_000_000
"""The largest step, in microseconds, that counts as an ordinary correction."""


class ClockGuard:
    """Compares each reading of a clock with the time that has really passed since the last one."""

    def __init__(self) -> None:
        self._offset: tuple[int, int] | None = None
        """Bounds on how far the clock was ahead of `_uptime` at the last good reading."""
        self._paused = False
        self._lock = threading.Lock()

    def checked(self, read: Callable[[], int]) -> int:
        """The time that `read` gives. It raises `Unavailable` for as long as a jump lasts."""
        # The clock was read at some moment between these two, however long the reply took.
        before, now, after = _uptime(), read(), _uptime()
        least, most = now - after, now - before
        with self._lock:
            was_least, was_most = self._offset or (least, most)
            jumped = least > was_most + TOLERANCE or most < was_least - TOLERANCE
            if jumped != self._paused:
                self._paused = jumped
                _announce(jumped, now, expected=after + was_least)
            if not jumped:
                self._offset = least, most
                return now
        raise Unavailable(
            "The server's clock has jumped, so it records nothing until its operator has seen to "
            "it. Nothing was stored. Retry later."
        )


def _announce(jumped: bool, now: int, *, expected: int) -> None:
    if jumped:
        logger.error(
            "The database's clock jumped to %s when it should be about %s. Requests get 503 and "
            "nothing is recorded. Put the clock right and the server resumes by itself. If the "
            "new time is the right one, restart the server.",
            format_instant(now),
            format_instant(expected),
        )
    else:
        logger.info("The database's clock is right again, and the server has resumed.")


def _uptime() -> int:
    """Microseconds on a clock that cannot be set, and that runs on while the machine sleeps."""
    if sys.platform == "win32":
        return time.monotonic_ns() // 1000
    # `time.monotonic` stops during sleep on Linux and macOS. macOS's CLOCK_MONOTONIC does not.
    return time.clock_gettime_ns(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)) // 1000
