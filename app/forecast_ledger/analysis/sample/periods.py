"""Groups origins into the plan's periods, which are the steps of all inference."""

from datetime import datetime
from functools import cached_property
from typing import NamedTuple

import numpy as np

from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.records import limits
from forecast_ledger.records.times import from_micros, to_micros
from forecast_ledger.scoring.arrays import Floats, Ints, Mask, run_starts
from forecast_ledger.scoring.inference.mean_tests import overlap_of

_FIRST_INSTANT = int(np.datetime64(f"{limits.FIRST_YEAR}-01-01", "us").astype(np.int64))
_STRAYS_SHARE = 0.01
"""The share of weight that may exceed the overlap. Taking it at its worst costs verdicts less."""


class Calendar(NamedTuple):
    """Every period in which a study has an origin. They are numbered from 0, in time order."""

    starts: Ints
    """The instant at which each period starts."""
    of_event: Ints
    order: Ints
    """The events, by period and then by number."""


def calendar(scope: Scope) -> Calendar:
    length = to_micros(scope.plan.period)

    def compute() -> Calendar:
        since_epoch, of_event = np.unique(scope.origins // length, return_inverse=True)
        return Calendar(since_epoch * length, of_event, of_event.argsort(kind="stable"))

    return scope.snapshot.remembered(
        ("calendar", scope.origins_name, length),
        compute,
        reads=["events"],
        size=lambda made: sum(part.nbytes for part in made),
    )


class Periods:
    """The periods in which some chosen events have their origins.

    `due` is when each event's window ends, and by default its `resolves_at`.
    """

    def __init__(self, scope: Scope, chosen: Mask, due: Ints | None = None) -> None:
        self._scope, self._calendar = scope, calendar(scope)
        self._due = scope.snapshot.resolves_at if due is None else due
        order = self._calendar.order
        self.events: Ints = order[chosen.take(order)]
        """The chosen events, by period."""
        numbers = self._calendar.of_event.take(self.events)
        self.firsts: Ints = run_starts(numbers)
        """Where each period's events start among them."""
        self.numbers: Ints = numbers[self.firsts]
        """Each period's number in the calendar."""

    def __len__(self) -> int:
        return len(self.firsts)

    @cached_property
    def sizes(self) -> Ints:
        return np.diff(self.firsts, append=len(self.events))

    @cached_property
    def opens(self) -> Ints:
        """Each period's earliest origin."""
        return np.minimum.reduceat(self._scope.origins.take(self.events), self.firsts)

    @cached_property
    def ends(self) -> Ints:
        """When each period's last outcome is due. When it really came may depend on what it was."""
        return np.maximum.reduceat(self._due.take(self.events), self.firsts)

    @cached_property
    def windows(self) -> Ints:
        """For each of `events`, 1 plus the later periods that open before it is due.

        A plan's `max_overlap` may raise it, but never lower it.
        """
        least = self._scope.plan.max_overlap or 1
        if not len(self) or overlap_of(self.opens, self.ends)[0] <= least:
            return np.full(len(self.events), least, np.int32)
        later = self.opens.searchsorted(self._due.take(self.events))
        windows: Ints = np.maximum(later - np.arange(len(self)).repeat(self.sizes), least)
        return windows.astype(np.int32)

    @cached_property
    def overlap(self) -> int:
        """The most periods open at once."""
        return int(self.windows.max(initial=self._scope.plan.max_overlap or 1))

    def usual_overlap(self, weights: Floats) -> int:
        """The overlap, leaving out stray long events. `weights` is by event."""
        if self.overlap == (least := self._scope.plan.max_overlap or 1):
            return least
        held = np.bincount(self.windows, weights.take(self.events)).cumsum()
        return max(int(held.searchsorted((1 - _STRAYS_SHARE) * held[-1])), least)

    def event_with(self, window: int) -> str | None:
        """The first event to have a window, unless that is 1 or the plan's own."""
        if window <= (self._scope.plan.max_overlap or 1):
            return None
        event = int(self.events[(self.windows == window).argmax()])
        return self._scope.snapshot.ledger.events.ids[event]

    def start(self, period: int) -> datetime:
        start = int(self._calendar.starts[self.numbers[period]])
        return from_micros(max(start, _FIRST_INSTANT))

    def sum(self, by_event: Floats) -> Floats:
        return np.add.reduceat(by_event.take(self.events), self.firsts)

    def places(self, events: Ints) -> Ints:
        """The place among these periods of each of some chosen events."""
        places = np.zeros(len(self._calendar.starts), np.intp)
        places[self.numbers] = np.arange(len(self))
        return places.take(self._calendar.of_event.take(events))


def thinned(count: int, most: int) -> Ints:
    """At most `most` evenly spaced places among `count`, of which the last is always one."""
    shown = min(count, most)
    return np.arange(1, shown + 1) * count // max(shown, 1) - 1
