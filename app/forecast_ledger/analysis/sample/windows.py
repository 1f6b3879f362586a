"""The stretch of time over which a time-averaged plan scores each event.

A score stays proper only if the weight of each instant is fixed before that instant. So a window
keeps the length that its event was defined with: an outcome or an earlier close stops the scoring,
and does not make the time before it count for more.
"""

from typing import NamedTuple, Self

import numpy as np

from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.records.times import NEVER
from forecast_ledger.scoring.arrays import Floats, Ints


def opening_times(snapshot: Snapshot) -> Ints:
    """Each event's `opens_at`. In a live study it is never before anyone could forecast it."""
    events, count = snapshot.ledger.events, snapshot.event_count
    stated = events.opens_at.values[:count]
    if snapshot.study.live:
        return np.maximum(np.where(stated == NEVER, 0, stated), snapshot.registered_at)

    def compute() -> Ints:
        forecasts, firsts = snapshot.ledger.forecasts, snapshot.closes_at.copy()
        held = slice(snapshot.forecast_count)
        np.minimum.at(firsts, forecasts.event.values[held], forecasts.issued_at.values[held])
        return np.where(stated == NEVER, firsts, stated)

    return snapshot.remembered(
        "opening times", compute, reads=["events", "forecasts"], size=lambda times: times.nbytes
    )


class Windows(NamedTuple):
    """One value for each event. An instant is given as the share of its window that has passed."""

    opens_at: Ints
    ends_at: Ints
    """The close as first scheduled."""
    closing: Floats
    """When forecasting stopped. It is 1 unless an amendment brought the close forward."""
    stopping: Floats
    """When scoring stopped: the same, or sooner if the outcome was known sooner."""

    @classmethod
    def of(cls, snapshot: Snapshot) -> Self:
        opens_at, history = opening_times(snapshot), snapshot.resolutions
        ends_at = snapshot.ledger.events.closes_at.values[: snapshot.event_count]
        known_at = np.append(history.known_at, NEVER)[history.first_outcome]
        closing, stopping = (
            np.where(times >= ends_at, 1, _shares(np.minimum(times, ends_at), opens_at, ends_at))
            for times in (snapshot.closes_at, np.minimum(snapshot.closes_at, known_at))
        )
        return cls(opens_at, ends_at, closing, stopping)

    def shares(self, events: Ints, times: Ints) -> Floats:
        """A window of no length is one instant, which a forecast made by then has whole."""
        return _shares(times, self.opens_at[events], self.ends_at[events])


def _shares(times: Ints, opens_at: Ints, ends_at: Ints) -> Floats:
    shares: Floats = (times - opens_at) / np.maximum(ends_at - opens_at, 1)
    return shares.clip(0, 1)
