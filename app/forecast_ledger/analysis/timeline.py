"""The steps that confidence sequences take: each pair's differences and ranges, period by period.

Which origins count for a pair depends on those two forecasters and the events alone. No outcome,
void or third model can take an origin out once it has been issued.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from forecast_ledger.analysis.pair_sums import (
    NULLIFIED,
    PENDING,
    SEALED,
    WEIGHT_SCALE,
    Stretch,
    pair_sums,
)
from forecast_ledger.analysis.panel import Panel
from forecast_ledger.analysis.periods import Periods
from forecast_ledger.analysis.tracks import by_width
from forecast_ledger.ledger.memo import Memo
from forecast_ledger.ledger.tables import NOT_STATED
from forecast_ledger.records.plans import Score
from forecast_ledger.records.times import to_micros
from forecast_ledger.scoring.arrays import Floats, Ints, Mask

Pair = tuple[str, str]
Summary = TypeVar("Summary", bound=tuple[Floats | Ints, ...])

# A block is kept short, since one is summed again after each resolution. With many pairs it is
# longer, to bound the memory that the summaries take.
_BLOCK_EVENTS, _BLOCK_PAIRS, _PERIOD_COST = 768, 500, 20
_MOST_AHEAD = 32
"""The blocks that are summed together, times the outcomes of an event."""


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


class Block(NamedTuple):
    memo: Memo
    name: Hashable
    inputs: tuple[bytes, bytes, Hashable, Score, tuple[Pair, ...]]
    steps: Callable[[], Steps]

    def summary(self, summarise: Callable[[Steps], Summary], given: Hashable = None) -> Summary:
        """`given` stands for whatever else the summary depends on."""
        return self.memo.get(
            self.name,
            (self.inputs, given),
            lambda: summarise(self.steps()),
            size=lambda parts: 2 * len(self.inputs[0]) + sum(part.nbytes for part in parts),
        )


class _ReadAhead:
    """Sums more blocks at a time for as long as each next one is asked for, as on a first read.

    A period's sums do not depend on which others are summed with it.
    """

    def __init__(self, steps: Callable[[slice], Steps], cuts: list[int], most: int) -> None:
        self._steps, self._cuts, self._most = steps, cuts, most
        self._held = range(0)

    def block(self, number: int) -> Steps:
        cuts, held = self._cuts, self._held
        if number not in held:
            count = min(2 * len(held), self._most) if held and number == held.stop else 1
            self._held = held = range(number, min(number + count, len(cuts) - 1))
            self._summed = self._steps(slice(cuts[number], cuts[held.stop]))
        own = slice(cuts[number] - cuts[held.start], cuts[number + 1] - cuts[held.start])
        return Steps._make(part[:, own] for part in self._summed)


class Timeline:
    """Every origin that has been issued, whatever has become of it."""

    def __init__(self, panel: Panel, score: Score) -> None:
        self.panel, self.score = panel, score
        scope, origins, snapshot = panel.scope, panel.origins, panel.scope.snapshot
        self.unit = (scope.plan.reference_weight or 0) * WEIGHT_SCALE
        """The weight that the plan gives one step, or 0 if that is left to each pair."""
        history = snapshot.resolutions
        recorded_at = np.append(history.recorded_at, NOT_STATED)[history.first_outcome]
        excluded_later = origins.exclusions["known_early"] & (recorded_at >= origins.times)
        counted = (excluded_later | ~origins.states["excluded"]) & (origins.times < snapshot.at)
        # Nothing is awaited from a void event, so voiding mends a mistyped `resolves_at`.
        due, void = snapshot.resolves_at.copy(), np.flatnonzero(origins.states["void"])
        if len(void):
            voided_at = history.recorded_at[history.standing(scope.plan.corrections)[void]]
            due[void] = np.minimum(due[void], voided_at)
        self.periods = Periods(scope, counted & (snapshot.weights > 0), due)

        codes = np.where(origins.resolved, origins.outcomes, PENDING).astype(np.int16)
        codes[origins.states["void"] | excluded_later] = NULLIFIED
        if snapshot.study.live and not scope.final:
            # Until a period is over, more events may join it.
            length = to_micros(scope.plan.period)
            codes[origins.times >= snapshot.at // length * length] = PENDING
        codes[~snapshot.closed] = SEALED
        self._codes: Ints = codes.take(self.periods.events)
        self._bounds = np.append(self.periods.firsts, len(self._codes))

    def blocks(self, pairs: tuple[Pair, ...], purpose: str) -> Iterator["Block"]:
        """Runs of periods whose summaries can be remembered. Later periods never move them."""
        scope, count = self.panel.scope, len(self.periods)
        # In a live study a closed event's forecasts never change, nor does its benchmark.
        revision = None if scope.snapshot.study.live else scope.snapshot.position
        size = _BLOCK_EVENTS * (1 + len(pairs) // _BLOCK_PAIRS)
        work = self.periods.firsts + _PERIOD_COST * np.arange(count)
        cuts = [*np.flatnonzero(np.diff(work // size, prepend=-1)).tolist(), count]
        width = int(scope.snapshot.ledger.events.width.values.max(initial=2))
        most = max(_MOST_AHEAD // width, 1) if size == _BLOCK_EVENTS else 1
        ahead = _ReadAhead(partial(self.steps, pairs), cuts, most)
        events = self.periods.events.astype(np.int32)
        for number, (first, last) in enumerate(pairwise(cuts)):
            own = slice(self._bounds[first], self._bounds[last])
            yield Block(
                scope.snapshot.ledger.memo,
                ("steps", purpose, scope.name, number),
                (events[own].tobytes(), self._codes[own].tobytes(), revision, self.score, pairs),
                partial(ahead.block, number),
            )

    # Infinite losses of either sign may meet in one period.
    @np.errstate(invalid="ignore")
    def steps(self, pairs: Sequence[Pair], periods: slice) -> Steps:
        bounds = self._bounds[periods.start : periods.stop + 1]
        events = self.periods.events[bounds[0] : bounds[-1]]
        codes, snapshot = self._codes[bounds[0] : bounds[-1]], self.panel.scope.snapshot
        of_event = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
        sums = np.zeros((len(Steps._fields), len(pairs), len(bounds) - 1))
        for width, some in by_width(snapshot.ledger.events.width.values.take(events)):
            firsts = np.flatnonzero(np.diff(of_event[some], prepend=-1))
            own = slice(None) if isinstance(some, slice) else of_event[some][firsts]
            stretch = Stretch(events[some], codes[some], firsts, width)
            sums[..., own] += pair_sums(self.panel, self.score, pairs, stretch)
        differences, lows, highs, weights, losses, pending, sealed = sums
        return Steps(differences, lows, highs, weights, losses, pending > 0, sealed > 0)
