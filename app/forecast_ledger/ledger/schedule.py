"""When a study's events close and fall due, and so which of its forecasts are sealed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from forecast_ledger.records.sent.studies import Study
from forecast_ledger.records.times import NEVER
from forecast_ledger.scoring.arrays import Ints, Mask

if TYPE_CHECKING:
    from forecast_ledger.ledger.state import Ledger


class Schedule:
    """As of a position, and by default the latest. Each array has one value for each event."""

    def __init__(self, ledger: Ledger, position: int | None = None) -> None:
        self._study, events = ledger.study, ledger.events
        count = len(events) if position is None else events.count_through(position)
        self.closes_at: Ints = events.closes_at.values[:count]
        self.resolves_at: Ints = events.resolves_at.values[:count]

    def closed(self, at: int) -> Mask:
        return self.closes_at < at

    def due(self, at: int) -> Mask:
        return self.resolves_at <= at

    def sealed(self, at: int) -> Mask:
        """The events whose forecasts only their senders may see."""
        return self.closes_at >= sealed_from(self._study, at)


def sealed_from(study: Study, at: int) -> int:
    """At an instant, the earliest closing time whose forecasts are sealed."""
    return at if study.live else NEVER
