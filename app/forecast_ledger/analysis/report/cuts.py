"""Keeps a report short, and notes what that leaves out."""

from collections.abc import Sequence
from typing import TypeVar

from forecast_ledger.records.results.reports import Cut

Item = TypeVar("Item")


class Cuts:
    def __init__(self) -> None:
        self.made: list[Cut] = []

    def note(self, part: str, shown: int, total: int, rest: str) -> None:
        if shown < total:
            self.made.append(Cut(part=part, shown=shown, total=total, rest=rest))

    def first(self, part: str, items: Sequence[Item], most: int, rest: str) -> list[Item]:
        self.note(part, most, len(items), rest)
        return list(items[:most])
