"""When a study's events close and fall due, and so which of its forecasts are sealed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from forecast_ledger.scoring.arrays import Ints, Mask

if TYPE_CHECKING:
    from forecast_ledger.ledger.state import Ledger


class Schedule:
    """As of a position, and by default the latest. Each array has one value for each event."""

    def __init__(self, ledger: Ledger, position: int | None = None) -> None:
        events, amendments = ledger.events, ledger.amendments
        self.revision = amendments.moves_through(position)
        """How many times an event has been moved. Whatever is remembered depends on it."""
        count = len(events) if position is None else events.count_through(position)
        times: tuple[Ints, Ints] = (
            events.closes_at.values[:count],
            events.resolves_at.values[:count],
        )
        if self.revision:
            times = ledger.memo.get(
                ("schedule", position is None),
                (count, self.revision),
                lambda: amendments.moved(*times, moves=self.revision),
                size=lambda moved: 2 * moved[0].nbytes,
            )
        self.closes_at, self.resolves_at = times

    def closed(self, at: int) -> Mask:
        return self.closes_at < at

    def due(self, at: int) -> Mask:
        return self.resolves_at <= at

    def sealed(self, at: int) -> Mask:
        """The events whose forecasts only their senders may see."""
        return self.closes_at >= at
