"""Remembers what was last computed from a study, within a budget of memory."""

import math
import sys
import threading
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar

from cachetools import RRCache
from pydantic import BaseModel

Value = TypeVar("Value")

BUDGET_BYTES = 256 * 1024 * 1024
_SLOT_BYTES = 1024


class _Slot(NamedTuple):
    inputs: Hashable
    value: Any
    nbytes: int


class Memo:
    """A cache of `BUDGET_BYTES`, or of half the size of the study's tables if that is more.

    It evicts at random. A board reads its parts in the same order each time, so if
    the least recently used went, a board just over the budget would never find any of them.
    """

    def __init__(self, table_bytes: Callable[[], int] = lambda: 0) -> None:
        self._table_bytes = table_bytes
        self._slots = RRCache[Hashable, _Slot](math.inf, getsizeof=lambda slot: slot.nbytes)
        self._lock = threading.Lock()

    @property
    def nbytes(self) -> int:
        return int(self._slots.currsize)

    def get(
        self,
        name: Hashable,
        inputs: Hashable,
        compute: Callable[[], Value],
        *,
        size: Callable[[Value], int],
    ) -> Value:
        """The value called `name`, computed again unless it was last computed from `inputs`.

        Together they must determine the value. Use it through `Snapshot.remembered`.
        """
        with self._lock:
            slot = self._slots.get(name)
        if slot is None or slot.inputs != inputs:
            value = compute()
            # A name holds a reader's filters, which can be long, and a result repeats them.
            key_bytes = 2 * _bytes_of(name) + _bytes_of(inputs)
            slot = _Slot(inputs, value, _SLOT_BYTES + key_bytes + size(value))
            self._keep(name, slot)
        remembered: Value = slot.value
        return remembered

    def _keep(self, name: Hashable, slot: _Slot) -> None:
        budget = BUDGET_BYTES
        if self.nbytes + slot.nbytes > budget:
            budget = max(budget, self._table_bytes() // 2)
        if slot.nbytes <= budget:
            with self._lock:
                self._slots.pop(name, None)
                while self.nbytes + slot.nbytes > budget:
                    self._slots.popitem()
                self._slots[name] = slot


def _bytes_of(key: object) -> int:
    parts = key if isinstance(key, tuple | list | frozenset | BaseModel) else ()
    return sys.getsizeof(key) + sum(map(_bytes_of, parts))
