"""Finds the forecasts of many tracks at once, so that each of many models costs little."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from forecast_ledger.analysis.forecasts.series import Track
from forecast_ledger.scoring.arrays import Ints

_SEARCH_COST, _SORT_COST = 4, 8
"""The time to search a track for one event, and to sort one forecast, if scanning one takes 1."""


class Found(NamedTuple):
    """Forecasts in the order of their tracks, and within a track in that of the events sought."""

    owners: Ints
    """Each forecast's track, as an index into those searched."""
    places: Ints
    """Each forecast's event, as an index into those sought."""
    track: Track


class Finder:
    """Seeks some distinct events, which may be in any order."""

    def __init__(self, events: Ints) -> None:
        self._events = events
        self._most_passed = _SEARCH_COST * len(events) // (1 if _ascends(events) else _SORT_COST)
        self._span = np.array([events.min(), events.max() + 1] if len(events) else [0, 0], np.int32)

    def among(self, tracks: Sequence[Track]) -> Iterator[Found]:
        """One result for each run of tracks that keep their numbers in the same array."""
        for _, run in groupby(range(len(tracks)), lambda owner: id(tracks[owner].values)):
            numbers = list(run)
            near = [self._near(tracks[owner]) for owner in numbers]
            owners, track = np.repeat(numbers, list(map(len, near))), Track.joined(near)
            places = self._places.take(track.events - self._span[0])
            order = owners * len(self._events) + places
            if places.min(initial=0) < 0 or not _ascends(order):
                kept = np.flatnonzero(places >= 0)
                kept = kept[order[kept].argsort(kind="stable")]
                owners, places, track = owners[kept], places[kept], track.take(kept)
            yield Found(owners, places, track)

    def _near(self, track: Track) -> Track:
        """The forecasts sought, with those in between if scanning is quicker than searching."""
        first, last = track.events.searchsorted(self._span).tolist()
        if last - first > self._most_passed:
            return track.find(self._events)[1]
        return track.take(slice(first, last))

    @cached_property
    def _places(self) -> Ints:
        places = np.full(self._span[1] - self._span[0], -1)
        places[self._events - self._span[0]] = np.arange(len(self._events))
        return places


def _ascends(numbers: Ints) -> bool:
    return bool((numbers[1:] > numbers[:-1]).all())
