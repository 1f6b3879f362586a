"""A track: at most one forecast for each event, from one model, pool or benchmark."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from forecast_ledger.kinds.kind import Kind
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.scoring.arrays import Floats, Ints, Mask

SameWidth = tuple[Ints | slice, Floats]
"""Some places in a track, and their forecasts: a number for each, or a row."""


class Shape(NamedTuple):
    """What a study's forecasts look like."""

    kind: Kind
    widths: Ints | None
    """For each event, how many numbers a forecast has. None if every forecast is one number."""

    @classmethod
    def of(cls, snapshot: Snapshot) -> Self:
        kind = snapshot.kind
        return cls(kind, None if kind.scalar else snapshot.ledger.events.width.values)


@dataclass(slots=True)
class Track:
    events: Ints
    """The events that have a forecast, ascending."""
    starts: Ints
    """Where each forecast's probabilities start in `values`."""
    values: Floats
    shape: Shape
    rows: Ints | None = None
    """The number of each forecast in the ledger. None if the forecasts are computed."""

    @classmethod
    def stored(cls, snapshot: Snapshot, events: Ints, rows: Ints) -> Self:
        """A track of some of the ledger's forecasts, given their events and their numbers."""
        stored, shape = snapshot.ledger.forecasts, Shape.of(snapshot)
        starts = rows if shape.widths is None else stored.start.values.take(rows)
        return cls(events, starts, stored.probabilities.values, shape, rows)

    @classmethod
    def computed(cls, events: Ints, shape: Shape, forecast: Callable[[Ints], Floats]) -> Self:
        """A track of `forecast(some)`, called for each set of places whose events are as wide."""
        places = np.arange(len(events))
        if shape.widths is None:
            return cls(events, places, forecast(places), shape)
        own = shape.widths[events]
        starts, values = np.cumsum(own) - own, np.empty(own.sum())
        for width, some in by_width(own):
            values[starts[some, None] + np.arange(width)] = forecast(places[some])
        return cls(events, starts, values, shape)

    @classmethod
    def joined(cls, tracks: Sequence[Self]) -> Self:
        """Tracks that share their `values`, end to end. An event may then come more than once."""
        first = tracks[0]
        if len(tracks) == 1:
            return first
        events = np.concatenate([track.events for track in tracks])
        starts = np.concatenate([track.starts for track in tracks])
        rows = [track.rows for track in tracks if track.rows is not None]
        return cls(
            events, starts, first.values, first.shape, np.concatenate(rows) if rows else None
        )

    def __len__(self) -> int:
        return len(self.events)

    def take(self, places: Ints | Mask | slice) -> Self:
        rows = None if self.rows is None else self.rows[places]
        return type(self)(self.events[places], self.starts[places], self.values, self.shape, rows)

    def where(self, events: Mask) -> Self:
        """The forecasts of the events in a mask."""
        kept = events.take(self.events)
        count = np.count_nonzero(kept)
        # What is left out is usually the latest events, and then nothing need be copied.
        return self.take(slice(count) if kept[:count].all() else kept)

    def find(self, events: Ints) -> tuple[Mask, Self]:
        """Which of some events have a forecast, and those forecasts, in the same order."""
        if len(self) and self.events[-1] == len(self) - 1:
            found = events < len(self)
            return found, self.take(events[found])
        places = self.events.searchsorted(events.astype(self.events.dtype))
        found = places < len(self)
        found[found] = self.events[places[found]] == events[found]
        return found, self.take(places[found])

    def covers(self, event_count: int) -> Mask:
        covered = np.zeros(event_count, bool)
        covered[self.events] = True
        return covered

    def as_sent(self) -> Iterator[SameWidth]:
        """The forecasts, in one block for each width."""
        if self.shape.widths is None:
            yield slice(None), self.values.take(self.starts)
            return
        for width, some in by_width(self.shape.widths[self.events]):
            yield some, self.values.take(self.starts[some, None] + np.arange(width))

    def blocks(self) -> Iterator[SameWidth]:
        """The same, in the form that the scoring rules take."""
        return ((some, self.shape.kind.as_scored(sent)) for some, sent in self.as_sent())

    def probabilities(self) -> Floats:
        """The one block of a track whose events all have the same number of outcomes."""
        [(_, probabilities)] = self.blocks()
        return probabilities


def by_width(widths: Ints) -> Iterator[tuple[int, Ints | slice]]:
    """Each distinct width, and the places that have it."""
    distinct = np.flatnonzero(np.bincount(widths)).tolist()
    for width in distinct:
        yield width, slice(None) if len(distinct) == 1 else np.flatnonzero(widths == width)
