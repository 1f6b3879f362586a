"""The steps that confidence sequences take: each pair's differences and ranges, period by period.

Which origins count for a pair depends on those two forecasters and the events alone. No outcome,
void or third model can take an origin out once it has been issued.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.forecasts.series import by_width
from forecast_ledger.analysis.losses.pair_differences import (
    NULLIFIED,
    PENDING,
    SEALED,
    SETTLED,
    WEIGHT_SCALE,
    EventGroup,
    Pair,
)
from forecast_ledger.analysis.losses.pair_sums import add_pair_sums
from forecast_ledger.analysis.sample.periods import Periods
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.records.scores import Score
from forecast_ledger.records.times import NEVER, to_micros
from forecast_ledger.scoring.arrays import Floats, Ints, Mask, run_starts

Summary = TypeVar("Summary", bound=tuple[Floats | Ints, ...])

# The latest blocks are short, since one is summed again after each resolution. With many models
# they are longer, since each costs something in every block, however few its forecasts are.
_BLOCK_EVENTS, _EVENTS_PER_MODEL, _PERIOD_COST = 3_000, 2, 20
_BLOCKS_MERGED = 2
"""Earlier blocks seldom change, so this many become one, which is quicker on a first read."""
_LOSSES_AT_ONCE = 2**15
"""Events times outcomes. It bounds the memory that a crowded period takes."""


class Steps(NamedTuple):
    """Weighted sums, with a row for each pair (a, b) and a column for each period."""

    differences: Floats
    lows: Floats
    highs: Floats
    """The least and the most that the difference could have been."""
    weights: Floats
    losses: Floats
    """Those of b."""
    pending: Mask
    sealed: Mask

    @property
    def resolved(self) -> Mask:
        return (self.weights > 0) & ~self.pending


class PeriodBlock(NamedTuple):
    snapshot: Snapshot
    name: Hashable
    inputs: tuple[bytes, Score, tuple[Pair, ...]]
    steps: Callable[[], Steps]

    def summary(self, summarise: Callable[[Steps], Summary], given: Hashable = None) -> Summary:
        """`given` stands for whatever else the summary depends on."""
        return self.snapshot.remembered(
            self.name,
            lambda: summarise(self.steps()),
            # In a live study a closed event's forecasts never change, nor does its benchmark.
            reads=[] if self.snapshot.study.live else ["entries"],
            given=(self.inputs, given),
            size=lambda parts: len(self.inputs[0]) + sum(part.nbytes for part in parts),
        )


class IssuedOrigins:
    """Every origin that has been issued, whatever has become of it."""

    def __init__(self, panel: Panel, score: Score) -> None:
        self.panel, self.score = panel, score
        scope, origins, snapshot = panel.scope, panel.origins, panel.scope.snapshot
        self.unit = (scope.plan.reference_weight or 0) * WEIGHT_SCALE
        """The weight that the plan gives one step, or 0 if that is left to each pair."""
        history = snapshot.resolutions
        recorded_at = np.append(history.recorded_at, NEVER)[history.first_outcome]
        excluded_later = origins.exclusions["known_early"] & (recorded_at >= origins.times)
        counted = (excluded_later | ~origins.states["excluded"]) & (origins.times < snapshot.at)
        # Nothing is awaited from a void event, so voiding mends a mistyped `resolves_at`.
        due, void = snapshot.resolves_at, np.flatnonzero(origins.states["void"])
        if len(void):
            voided_at = history.recorded_at[history.standing(scope.plan.corrections)[void]]
            due = due.copy()
            due[void] = np.minimum(due[void], voided_at)
        self.periods = Periods(scope, counted & (snapshot.weights > 0), due)

        states = np.where(origins.resolved, np.int8(SETTLED), np.int8(PENDING))
        states[origins.states["void"] | excluded_later] = NULLIFIED
        if snapshot.study.live and not scope.final:
            # Until a period is over, more events may join it.
            length = to_micros(scope.plan.period)
            states[origins.times >= snapshot.at // length * length] = PENDING
        states[~snapshot.closed] = SEALED
        self._states: Ints = states.take(self.periods.events)
        self._bounds = np.append(self.periods.firsts, len(self._states))

    def blocks(self, pairs: tuple[Pair, ...], purpose: Hashable) -> Iterator[PeriodBlock]:
        """Runs of periods whose summaries can be remembered."""
        scope = self.panel.scope
        for number, (periods, content) in enumerate(self._runs if pairs else []):
            yield PeriodBlock(
                scope.snapshot,
                ("steps", purpose, scope.name, number),
                (content, self.score, pairs),
                partial(self.steps, pairs, periods),
            )

    @cached_property
    def _runs(self) -> list[tuple[slice, bytes]]:
        """The periods of each block, and what has become of its events."""
        size = max(_BLOCK_EVENTS, _EVENTS_PER_MODEL * len(self.panel.ranked))
        work = self.periods.firsts + _PERIOD_COST * np.arange(len(self.periods))
        short, long = work // size, work // (size * _BLOCKS_MERGED)
        cuts = [*run_starts(long, short * (long == long[-1:])).tolist(), len(self.periods)]
        events = self.periods.events.astype(np.int32)
        resolutions = self.panel.origins.resolutions.take(events)
        content = np.column_stack([events, resolutions << 2 | self._states])
        return [
            (slice(first, last), content[self._bounds[first] : self._bounds[last]].tobytes())
            for first, last in pairwise(cuts)
        ]

    # Infinite losses of either sign may meet in one period.
    @np.errstate(invalid="ignore")
    def steps(self, pairs: Sequence[Pair], periods: slice) -> Steps:
        bounds = self._bounds[periods.start : periods.stop + 1]
        events = self.periods.events[bounds[0] : bounds[-1]]
        states, snapshot = self._states[bounds[0] : bounds[-1]], self.panel.scope.snapshot
        outcomes = self.panel.origins.outcomes.take(events)
        of_event = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
        sums = np.zeros((len(Steps._fields), len(pairs), len(bounds) - 1))
        for width, some in by_width(snapshot.ledger.events.width.values.take(events)):
            alike, most = np.arange(len(events))[some], _LOSSES_AT_ONCE // width
            for part in np.split(alike, range(most, len(alike), most)):
                group = EventGroup(
                    events[part], states[part], outcomes[part], of_event[part], width
                )
                add_pair_sums(sums, self.panel, self.score, pairs, group)
        differences, lows, highs, weights, losses, pending, sealed = sums
        return Steps(differences, lows, highs, weights, losses, pending > 0, sealed > 0)
