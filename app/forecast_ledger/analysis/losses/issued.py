"""The origins that verdicts rest on, and each pair's differences there.

Which origins count for a pair depends on those two forecasters and the schedule alone. No outcome,
late void or third model can take one out.
"""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.losses.pair_differences import EventGroup, Filling, Pair
from forecast_ledger.analysis.losses.pair_sums import add_pair_sums
from forecast_ledger.analysis.losses.time_averaged import add_averaged_sums
from forecast_ledger.analysis.losses.widths import width_groups
from forecast_ledger.analysis.sample.periods import Periods
from forecast_ledger.records.scores import Score
from forecast_ledger.records.times import to_micros
from forecast_ledger.scoring.arrays import Floats, Ints, run_starts
from forecast_ledger.scoring.inference.differences import (
    FORFEITED,
    OVERDUE,
    SEALED,
    SETTLED,
    WAITING,
    Differences,
    into_cells,
)

# Periods are summed and cached in blocks. The latest are short, since a resolution makes its block
# be summed again. With many models they are longer, since each model has a fixed cost in a block.
_BLOCK_EVENTS, _EVENTS_PER_MODEL, _PERIOD_COST = 6_000, 4, 20
_HALVINGS = 3
"""How many times the last block is split. Earlier ones seldom change, and long ones are quicker."""
_LOSSES_AT_ONCE = 2**15
"""The most events times outcomes to score in one step, which bounds the memory used."""
_MOST_DOUBLINGS = 900


class PeriodBlock(NamedTuple):
    """A run of periods, whose sums can be remembered for as long as its `inputs` stay the same."""

    inputs: Hashable
    nbytes: int
    differences: Callable[[], Differences]


class IssuedOrigins:
    """The origins that have passed and that verdicts count, or those due within a `horizon`."""

    def __init__(self, panel: Panel, score: Score, horizon: int | None = None) -> None:
        self.panel, self.score, self.horizon = panel, score, horizon
        scope, origins, snapshot = panel.scope, panel.origins, panel.scope.snapshot
        issued = ~(origins.states["excluded"] | origins.states["void"])
        if scope.plan.unsettled == "worst":
            issued |= origins.forfeited
        else:
            issued &= ~origins.overdue
        issued &= (origins.times < snapshot.at) & (snapshot.weights > 0)
        if horizon is not None:
            issued &= snapshot.resolves_at - origins.times <= horizon
        self.periods = Periods(scope, issued, origins.due_at)

        heaviest = float(snapshot.weights.max(where=issued, initial=0))
        self.scale = 2.0 ** min(-math.frexp(heaviest)[1], _MOST_DOUBLINGS)
        """Multiplies the weights so that their cubes fit a float. A power of 2 loses no digits."""

        states = np.full(snapshot.event_count, SETTLED, np.int8)
        states[origins.overdue], states[origins.forfeited] = OVERDUE, FORFEITED
        states[~origins.counted], states[~snapshot.closed] = WAITING, SEALED
        self.states: Ints = states.take(self.periods.events)
        self._bounds = np.append(self.periods.firsts, len(self.states))

    @cached_property
    def overlap(self) -> int:
        return self.periods.usual_overlap(self.panel.scope.snapshot.weights)

    def shorter_horizons(self) -> list[int]:
        """The longest horizons of nested classes of origins, due within 1, 2, 4, ... periods.

        A class is left out unless it overlaps less than the next, and so can be decided sooner.
        """
        scope, events = self.panel.scope, self.periods.events
        if self.periods.overlap == (scope.plan.max_overlap or 1):
            return []
        horizons = (scope.snapshot.resolves_at - scope.origins).take(events)
        classes = np.frexp(np.maximum(horizons - 1, 0) // to_micros(scope.plan.period))[1]
        members = [classes <= number for number in np.flatnonzero(np.bincount(classes))]
        return [
            int(horizons[own].max())
            for own, wider in pairwise(members)
            if self.periods.windows[own].max() < self.periods.windows[wider].max()
        ]

    def blocks(self, pairs: tuple[Pair, ...], filling: Filling) -> Iterator[PeriodBlock]:
        names = dict.fromkeys(name for pair in pairs for name in pair if filling == "skips")
        # One text is far quicker to compare and to measure than many pairs.
        listed = "\0".join(chain.from_iterable(pairs))
        given = self.score, listed, filling, self.scale, tuple(map(self.panel.span, names))
        for periods, content in self._runs:
            compute = partial(self.differences, pairs, filling, periods)
            yield PeriodBlock((content, given), sum(map(len, content)), compute)

    @cached_property
    def _runs(self) -> list[tuple[slice, tuple[bytes, ...]]]:
        """The periods of each block, and what has become of its events. There is at least one."""
        size = max(_BLOCK_EVENTS, _EVENTS_PER_MODEL * len(self.panel.ranked))
        work = self.periods.firsts + _PERIOD_COST * np.arange(len(self.periods))
        keys, latest = [work // size], np.ones(len(work), bool)
        for halving in range(1, _HALVINGS + 1 if size == _BLOCK_EVENTS else 2):
            latest &= keys[-1] == keys[-1][-1:]
            keys.append((work << halving) // size * latest)
        cuts = [0, *run_starts(*keys)[1:].tolist(), len(self.periods)]
        events = self.periods.events.astype(np.int32)
        standing = self.panel.origins.resolutions.take(events) << 3 | self.states
        content, bounds = (events, standing, self.periods.windows), self._bounds[cuts].tolist()
        return [
            (slice(*periods), tuple(column[first:last].tobytes() for column in content))
            for periods, (first, last) in zip(pairwise(cuts), pairwise(bounds), strict=True)
        ]

    def differences(
        self, pairs: Sequence[Pair], filling: Filling, periods: slice | None = None
    ) -> Differences:
        """The pairs' differences over a run of periods, or over all of them."""
        bounds = self._bounds if periods is None else self._bounds[periods.start : periods.stop + 1]
        some = slice(bounds[0], bounds[-1])
        of_event = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
        events, windows, states = (
            self.periods.events[some],
            self.periods.windows[some],
            self.states[some],
        )
        order, cells, firsts = into_cells(of_event, windows, states)
        sums = self._sums(pairs, filling, events[order], states[order], cells)
        return Differences._make([*sums, of_event[firsts], windows[firsts], states[firsts]])

    def by_origin(self, pair: Pair, filling: Filling) -> Differences:
        """One pair's differences, with a cell for each of `periods.events`."""
        events, periods = self.periods.events, self.periods
        sums = self._sums([pair], filling, events, self.states, np.arange(len(events)))
        return Differences._make([*sums, periods.places(events), periods.windows, self.states])

    def _sums(
        self, pairs: Sequence[Pair], filling: Filling, events: Ints, states: Ints, cells: Ints
    ) -> Floats:
        snapshot = self.panel.scope.snapshot
        weights = snapshot.weights.take(events) * self.scale
        sums = np.zeros((6, len(pairs), cells.max(initial=-1) + 1))
        if not sums.size:
            return sums
        if self.panel.scope.plan.time_averaged:
            group = EventGroup(events, weights, states, cells, widths=())
            add_averaged_sums(sums, self.panel, self.score, pairs, group)
            return sums
        for some, alike, widths in width_groups(self.panel, pairs, filling, events):
            most = max(_LOSSES_AT_ONCE // sum(widths), 1)
            for part in np.split(alike, range(most, len(alike), most)):
                group = EventGroup(events[part], weights[part], states[part], cells[part], widths)
                add_pair_sums(
                    sums[:, some], self.panel, self.score, pairs[some], group=group, filling=filling
                )
        return sums
