"""A track: at most one forecast for each event, from one model, pool or benchmark."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from forecast_ledger.kinds.kind import Kind
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.scoring.arrays import Floats, Ints, Mask, alike

SameWidth = tuple[Ints | slice, Floats]
"""Indices into a track, and the forecasts there: a number for each, or rows of one length."""

NUMBERS_AT_ONCE = 2**15
"""The most numbers in one block of forecasts, so that it fits in the processor's cache."""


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
    """Where each forecast's numbers start in `values`."""
    values: Floats
    shape: Shape
    rows: Ints | None = None
    """The number of each forecast in the ledger. None if the forecasts are computed."""
    sizes: Ints | None = None
    """How many numbers each forecast has. None unless that can vary within an event."""

    @classmethod
    def stored(cls, snapshot: Snapshot, events: Ints, rows: Ints) -> Self:
        """A track of some of the ledger's forecasts, given their events and their numbers."""
        stored, shape = snapshot.ledger.forecasts, Shape.of(snapshot)
        starts = rows if shape.widths is None else stored.start.values.take(rows)
        sizes = stored.size.values.take(rows) if shape.kind.ragged else None
        return cls(events, starts, stored.probabilities.values, shape, rows, sizes)

    @classmethod
    def computed(cls, events: Ints, shape: Shape, forecast: Callable[[Ints], Floats]) -> Self:
        """A track made by calling `forecast` on the indices of the events of each width."""
        places = np.arange(len(events))
        if shape.widths is None:
            return cls(events, places, forecast(places), shape)
        blocks = ((some, forecast(places[some])) for _, some in by_width(shape.widths[events]))
        return cls.of_blocks(events, shape, blocks)

    @classmethod
    def of_blocks(cls, events: Ints, shape: Shape, blocks: Iterable[SameWidth]) -> Self:
        """A track made of blocks that together hold one forecast of each event."""
        (starts, sizes), parts, used = np.empty((2, len(events)), np.intp), [np.empty(0)], 0
        for some, block in blocks:
            sizes[some] = width = math.prod(block.shape[1:])
            starts[some] = used + width * np.arange(len(block))
            parts.append(block.ravel())
            used += block.size
        return cls(
            events, starts, np.concatenate(parts), shape, None, sizes if shape.kind.ragged else None
        )

    @classmethod
    def of_rows(cls, events: Ints, shape: Shape, forecasts: Sequence[Floats], which: Ints) -> Self:
        """A track in which event i has `forecasts[which[i]]`. An empty forecast is a gap."""
        sizes = np.fromiter(map(len, forecasts), np.intp)
        starts, values = sizes.cumsum() - sizes, np.concatenate([np.empty(0), *forecasts])
        own = sizes[which]
        track = cls(events, starts[which], values, shape, None, own if shape.kind.ragged else None)
        return track.take(own > 0)

    @classmethod
    def joined(cls, tracks: Sequence[Self]) -> Self:
        """Concatenates tracks that share their `values`. An event may then come more than once."""
        first = tracks[0]
        if len(tracks) == 1:
            return first
        events = np.concatenate([track.events for track in tracks])
        starts = np.concatenate([track.starts for track in tracks])
        rows = [track.rows for track in tracks if track.rows is not None]
        sizes = [track.sizes for track in tracks if track.sizes is not None]
        optional = (np.concatenate(parts) if parts else None for parts in (rows, sizes))
        return cls(events, starts, first.values, first.shape, *optional)

    def __len__(self) -> int:
        return len(self.events)

    def take(self, places: Ints | Mask | slice) -> Self:
        rows = None if self.rows is None else self.rows[places]
        sizes = None if self.sizes is None else self.sizes[places]
        events, starts = self.events[places], self.starts[places]
        return type(self)(events, starts, self.values, self.shape, rows, sizes)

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

    @property
    def widths(self) -> Ints:
        """How many numbers each forecast has."""
        if self.shape.widths is None:
            return np.ones(len(self), np.intp)
        return self.shape.widths.take(self.events) if self.sizes is None else self.sizes

    def as_sent(self) -> Iterator[SameWidth]:
        """The forecasts, in blocks of one width and of a bounded size."""
        if self.shape.widths is None:
            yield slice(None), self.values.take(self.starts)
            return
        for width, same in by_width(self.widths):
            rows, step = sliding_window_view(self.values, width), NUMBERS_AT_ONCE // width
            for first in range(0, len(self) if isinstance(same, slice) else len(same), step):
                part = slice(first, first + step)
                some = part if isinstance(same, slice) else same[part]
                yield some, rows[self.starts[some]]

    def blocks(self) -> Iterator[SameWidth]:
        """The blocks of `as_sent`, in the form that the scoring rules take."""
        return ((some, self.shape.kind.as_scored(sent)) for some, sent in self.as_sent())

    def whole(self) -> Floats:
        """All the forecasts as one array. There must be some, and all of one width."""
        return np.concatenate([block for _, block in self.blocks()])


def by_width(widths: Ints) -> Iterator[tuple[int, Ints | slice]]:
    """Each distinct width, and the places that have it."""
    if len(widths) and widths.min() == widths.max():
        yield int(widths[0]), slice(None)
    else:
        yield from ((int(widths[some[0]]), some) for some in alike(widths))
