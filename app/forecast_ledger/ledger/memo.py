"""Remembers what was last computed from a study, within a budget of memory."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar

from cachetools import LRUCache

Value = TypeVar("Value")

BUDGET_BYTES = 256 * 1024 * 1024
_SLOT_BYTES = 1024


class _Slot(NamedTuple):
    inputs: Hashable
    value: Any
    nbytes: int


class Memo:
    def __init__(self) -> None:
        self._slots = LRUCache[Hashable, _Slot](BUDGET_BYTES, lambda slot: slot.nbytes)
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

        Together they must determine the value. Counts of rows do, since the log only grows.
        """
        with self._lock:
            slot = self._slots.get(name)
        if slot is None or slot.inputs != inputs:
            value = compute()
            slot = _Slot(inputs, value, _SLOT_BYTES + size(value))
            if slot.nbytes <= BUDGET_BYTES:
                with self._lock:
                    self._slots[name] = slot
        remembered: Value = slot.value
        return remembered
