"""Bounds the request bodies that a process holds, so that overload is a quick 503."""

from typing import Self

from forecast_ledger.records import limits
from forecast_ledger.records.refusals import Unavailable

_LEAST_CHARGE = 64 * 1024
"""What even the smallest request counts for, which bounds how many can wait."""


class BodyBudget:
    """One key may hold only a share of the whole, so it cannot shut the others out."""

    def __init__(self) -> None:
        self._by_key: dict[str, int] = {}
        self._total = 0

    def take(self, key_id: str, size: int) -> None:
        total, of_key = self._total + size, self._by_key.get(key_id, 0) + size
        if total > limits.BACKLOG_BYTES or of_key > limits.BACKLOG_BYTES_PER_KEY:
            raise Unavailable("Too many writes are waiting. Nothing was stored: retry shortly.")
        self._total, self._by_key[key_id] = total, of_key

    def give_back(self, key_id: str, size: int) -> None:
        self._total -= size
        if left := self._by_key.pop(key_id, 0) - size:
            self._by_key[key_id] = left


class BodyQuota:
    """One request's part of the backlog, until its `with` block ends."""

    def __init__(self, body_budget: BodyBudget, key_id: str) -> None:
        self._body_budget, self._key_id, self._size = body_budget, key_id, 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._body_budget.give_back(self._key_id, self._size)

    def grow_to(self, size: int) -> None:
        size = max(size, _LEAST_CHARGE)
        self._body_budget.take(self._key_id, size - self._size)
        self._size = size
