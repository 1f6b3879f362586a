"""Which events have been forecast: all that the rules for amendments need to know of forecasts."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from forecast_ledger.ledger.columns import OBJECT_BYTES
from forecast_ledger.ledger.entries.events import Events


class ForecastEvents:
    """Appending keeps it up to date. A server reads older forecasts only for an amendment."""

    def __init__(self) -> None:
        self.events: set[int] = set()
        self._groups: dict[int, int] = {}
        """For each closing time, the last entry of version 1 with a group of forecasts at it."""
        self.rows_read = 0
        """How many of the stored forecasts have been taken in."""

    @property
    def nbytes(self) -> int:
        return OBJECT_BYTES // 2 * (len(self.events) + len(self._groups))

    def add_groups(self, groups: Iterable[tuple[int, int]]) -> None:
        """Takes the closing time and the position of some groups of version 1."""
        for closes_at, position in groups:
            self._groups[closes_at] = max(position, self._groups.get(closes_at, 0))

    def grouped_with(self, events: Events, some: Iterable[int]) -> dict[int, list[int]]:
        """Each of some events that a group of version 1 may hold, with all that it may hold.

        A sealed group shows only its closing time. So to anyone who checks an export, it may hold
        any event that had been defined with that time.
        """
        times = events.closes_at.values[: len(events)]
        wanted = {event: time for event in some if (time := times.item(event)) in self._groups}
        if not wanted:
            return {}
        held = defaultdict(list)
        for event in np.flatnonzero(np.isin(times, list(wanted.values()))).tolist():
            if events.position.values[event] < self._groups[times.item(event)]:
                held[times.item(event)].append(event)
        return {event: held[time] for event, time in wanted.items() if event <= held[time][-1]}
