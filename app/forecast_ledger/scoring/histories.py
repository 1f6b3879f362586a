"""A quantity's outcomes that were known at each origin, from which its benchmarks are made."""

from typing import NamedTuple

import numpy as np

from forecast_ledger.records.times import NEVER
from forecast_ledger.scoring.arrays import Floats, Ints


class Past(NamedTuple):
    """Some outcomes, in the order that they fell due."""

    values: Floats
    due: Ints


class Series:
    """The outcomes of one group. Each stands at origins after its `start` and up to its `end`."""

    def __init__(self, outcomes: Past, starts: Ints, ends: Ints) -> None:
        self._outcomes, self._starts, self._ends = outcomes, starts, ends

    def before(self, origin: int, window: int) -> Past:
        """The latest `window` outcomes that stood then, and any due with the oldest of them."""
        values, due = self._outcomes
        top, reach = int(due.searchsorted(origin)), window
        while True:
            first = int(due.searchsorted(due[top - reach])) if reach < top else 0
            stood = (self._starts[first:top] < origin) & (origin <= self._ends[first:top])
            rows = first + np.flatnonzero(stood)
            if len(rows) >= window or not first:
                break
            reach *= 2
        if len(rows) > window:
            rows = rows[due[rows] >= due[rows[-window]]]
        return Past(values[rows], due[rows])


def persisted(past: Past, due: int) -> Floats:
    """The latest outcome plus and minus each earlier change over as long as from it to `due`.

    Of outcomes that were due together, the last counts. Two are that long apart if they are so to
    within half of the usual step, since months and clock changes make steps uneven.
    """
    lasts = np.flatnonzero(np.diff(past.due, append=NEVER))
    values, times = past.values[lasts], past.due[lasts]
    if len(times) < 2:
        return np.empty(0)
    wanted = times - (due - times[-1])
    nearest = (times[:-1] + np.diff(times) // 2).searchsorted(wanted)
    close = 2 * np.abs(times[nearest] - wanted) < np.median(np.diff(times))
    changes = (values - values[nearest])[close & (nearest < np.arange(len(times)))]
    spread: Floats = values[-1] + np.concatenate([changes, -changes])
    return spread


def quantiles_of(values: Floats, levels: Floats) -> Floats:
    """As `numpy.quantile` gives them, in far less time for one short array."""
    places = levels * (len(values) - 1)
    return np.maximum.accumulate(np.interp(places, np.arange(len(values)), np.sort(values)))
