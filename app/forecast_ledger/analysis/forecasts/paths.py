"""Which forecast a model had standing at each instant of each event's window.

An instant is one complex number: the event, plus i times the share of its window that has passed.
numpy orders those by event and then by time, so one sort or search serves all events at once.
"""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from forecast_ledger.analysis.forecasts.at_origin import of_versions
from forecast_ledger.analysis.sample.windows import Windows
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.records.times import to_micros
from forecast_ledger.scoring.arrays import Floats, Ints, Mask, group_sums

Instants = NDArray[np.complexfloating[Any, Any]]
NONE = -1
"""In place of a forecast's number, where none stands."""


class Path(NamedTuple):
    """A model's forecasts over time, as steps. Each lasts until the next step of its event."""

    starts: Instants
    rows: Ints
    """The number of the forecast that stands from each start, or `NONE`."""

    def at(self, instants: Instants) -> Ints:
        steps = self.starts.searchsorted(instants, "right") - 1
        found, rows = steps >= 0, np.full(len(instants), NONE)
        found[found] = self.starts.real[steps[found]] == instants.real[found]
        rows[found] = self.rows[steps[found]]
        return rows

    def bounds(self, events: Ints) -> tuple[Ints, Ints]:
        """Where the steps of each of some events start, and how many they are."""
        firsts = self.starts.searchsorted(events + 0j)
        return firsts, self.starts.searchsorted(events + 1 + 0j) - firsts

    def starts_in(self, events: Ints) -> Instants:
        firsts, counts = self.bounds(events)
        shifts = np.repeat(firsts - counts.cumsum() + counts, counts)
        starts: Instants = self.starts.take(shifts + np.arange(len(shifts)))
        return starts


def path_of(
    snapshot: Snapshot,
    windows: Windows,
    model: str,
    *,
    max_age: timedelta | None,
    model_versions: Sequence[str] = (),
) -> Path:
    """A model's path, with gaps after a withdrawal, `max_age` or a version that is filtered out.

    The path includes open events, whose forecasts are sealed.
    """
    sent, stored = snapshot.forecasts_by(model), snapshot.ledger.forecasts

    def compute() -> Path:
        events, times = stored.event.values.take(sent), snapshot.issued_at(sent)
        wanted = np.isin(sent, of_versions(snapshot, sent, model_versions))
        rows = np.where(wanted & ~stored.withdrawn(sent), sent, NONE)
        order = np.lexsort((times, events))
        events, times, rows = events[order], times[order], rows[order]
        if max_age is not None:
            expiry = times + to_micros(max_age)
            lapses = (expiry < np.roll(times, -1)) | (np.diff(events, append=-1) != 0)
            lapses &= expiry < windows.ends_at[events]
            after = np.flatnonzero(lapses) + 1
            events, times = (
                np.insert(events, after, events[lapses]),
                np.insert(times, after, expiry[lapses]),
            )
            rows = np.insert(rows, after, NONE)
        starts = events + 1j * windows.shares(events, times)
        kept = (np.diff(starts, append=-1) != 0) & (starts.imag < windows.closing[events])
        return Path(starts[kept], rows[kept])

    return snapshot.remembered(
        ("path", model, max_age, tuple(model_versions)),
        compute,
        reads=[] if snapshot.study.live else ["events", "forecasts"],
        given=len(sent),
        size=lambda path: path.starts.nbytes + path.rows.nbytes,
    )


def events_of(instants: Instants) -> Ints:
    return instants.real.astype(np.intp)


def lengths(starts: Instants, stops: Floats) -> Floats:
    """How much of its window each of some steps lasts. `stops` is by event."""
    ends = np.where(np.diff(starts.real, append=-1) == 0, np.roll(starts.imag, -1), 1)
    return np.maximum(np.minimum(ends, stops.take(events_of(starts))) - starts.imag, 0)


def summed(places: Ints, shares: Floats, values: Floats | Mask, count: int) -> Floats:
    """The values times their shares, added up by place. One with no share may be infinite."""
    return group_sums(places, np.where(shares > 0, values, 0) * shares, count)
