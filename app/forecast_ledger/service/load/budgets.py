"""Divides what a process can hold among studies and keys, so that none can shut the others out."""

from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple, Self

from forecast_ledger.records.limits import Shares
from forecast_ledger.records.refusals import Unavailable

_RESERVE = 1.25
"""The factor by which a key that holds little may exceed the study's and the process's limits."""


class Holder(NamedTuple):
    """Whom a request counts against."""

    study: str | None
    key_id: str | None

    @property
    def party(self) -> Hashable:
        """Whose share is used: a key's, over all studies, or that of a study's keyless readers."""
        return (None, self.key_id) if self.key_id else self


class Budget:
    """A limited resource, such as bytes of request bodies. Use it only from the event loop."""

    def __init__(self, shares: Shares, *, refusal: str) -> None:
        self.shares, self._refusal = shares, refusal
        self._total = 0
        self._by_study, self._by_party = Counter[str | None](), Counter[Hashable]()

    def take(self, holder: Holder, amount: int) -> None:
        shares, total = self.shares, self._total + amount
        of_study = self._by_study.get(holder.study, 0) + amount
        held = self._by_party.get(holder.party, 0) + amount
        room = _RESERVE if held <= shares.little else 1
        if held > shares.key or of_study > shares.study * room or total > shares.process * room:
            raise Unavailable(self._refusal)
        self._total = total
        self._by_study[holder.study], self._by_party[holder.party] = of_study, held

    def give_back(self, holder: Holder, amount: int) -> None:
        self._total -= amount
        if left := self._by_study.pop(holder.study, 0) - amount:
            self._by_study[holder.study] = left
        if left := self._by_party.pop(holder.party, 0) - amount:
            self._by_party[holder.party] = left


class Charge:
    """What one request has taken from a budget. It is given back when its `with` block ends."""

    def __init__(self, budget: Budget, holder: Holder) -> None:
        self._budget, self._holder, self._amount = budget, holder, 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._budget.give_back(self._holder, self._amount)

    def grow_to(self, amount: int) -> None:
        """Raises `Unavailable` if the budget has no room."""
        self._budget.take(self._holder, amount - self._amount)
        self._amount = amount
