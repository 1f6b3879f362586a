"""Bounds the request bodies that a process holds, so that overload is a quick 503."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from forecast_ledger.records import limits
from forecast_ledger.records.refusals import Unavailable

_LEAST_CHARGE = 64 * 1024
"""What even the smallest request counts for, which bounds how many can wait."""


class Backlog:
    """One key may hold only a share of the whole, so it cannot shut the others out."""

    def __init__(self) -> None:
        self._by_key = Counter[str]()
        self._total = 0

    @contextmanager
    def holding(self, key_id: str) -> Iterator[Callable[[int], None]]:
        """Gives a function to call with the body's size so far, as it arrives."""
        held = 0

        def hold(size: int) -> None:
            nonlocal held
            more = max(size, _LEAST_CHARGE) - held
            if (
                self._total + more > limits.BACKLOG_BYTES
                or self._by_key[key_id] + more > limits.BACKLOG_BYTES_PER_KEY
            ):
                raise Unavailable("Too many writes are waiting. Nothing was stored: retry shortly.")
            held += more
            self._total += more
            self._by_key[key_id] += more

        try:
            yield hold
        finally:
            self._total -= held
            self._by_key[key_id] -= held
            if not self._by_key[key_id]:
                del self._by_key[key_id]
