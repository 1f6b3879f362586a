"""The steps that confidence sequences take: each pair's differences and ranges, period by period.

Which origins count for a pair depends on those two forecasters and the events alone. No outcome,
void or third model can take an origin out once it has been issued.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain, pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from forecast_ledger.analysis.panel import Panel
from forecast_ledger.analysis.periods import Periods
from forecast_ledger.analysis.tracks import by_width
from forecast_ledger.ledger.memo import Memo
from forecast_ledger.ledger.tables import NOT_STATED
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.plans import Score
from forecast_ledger.records.times import to_micros
from forecast_ledger.scoring.arrays import Floats, Ints, Mask

Pair = tuple[str, str]
Summary = TypeVar("Summary", bound=tuple[Floats | Ints, ...])

# What stands in an outcome's place. A nullified event keeps its weight, with a difference of 0.
_NULLIFIED, _PENDING, _SEALED = -1, -2, -3
# A block is kept short, since one is summed again after each resolution. With many pairs it is
# longer, to bound the memory that the summaries take.
_BLOCK_EVENTS, _BLOCK_PAIRS, _PERIOD_COST = 768, 500, 20
_CHUNK_VALUES = 1 << 17
_TABLES_HELD = 32
_WEIGHT_SCALE = 2.0**200
"""Multiplying by it is exact, and keeps the tiniest weights from losing digits."""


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


class _Table(NamedTuple):
    """One forecaster at some events that are all as wide."""

    present: Mask
    possible: Floats
    realised: Floats


class Timeline:
    """Every origin that has been issued, whatever has become of it."""

    def __init__(self, panel: Panel, score: Score) -> None:
        self.panel, self.score = panel, score
        scope, origins, snapshot = panel.scope, panel.origins, panel.scope.snapshot
        self.unit = (scope.plan.reference_weight or 0) * _WEIGHT_SCALE
        """The weight that the plan gives one step, or 0 if that is left to each pair."""
        history = snapshot.resolutions
        recorded_at = np.append(history.recorded_at, NOT_STATED)[history.first_outcome]
        excluded_later = origins.exclusions["known_early"] & (recorded_at >= origins.times)
        counted = (excluded_later | ~origins.states["excluded"]) & (origins.times < snapshot.at)
        self.periods = Periods(scope, counted & (snapshot.weights > 0))

        codes = np.where(origins.resolved, origins.outcomes, _PENDING).astype(np.int16)
        codes[origins.states["void"] | excluded_later] = _NULLIFIED
        if snapshot.study.live and not scope.final:
            # Until a period is over, more events may join it.
            length = to_micros(scope.plan.period)
            codes[origins.times >= snapshot.at // length * length] = _PENDING
        codes[~snapshot.closed] = _SEALED
        self._codes: Ints = codes.take(self.periods.events)
        self._bounds = np.append(self.periods.firsts, len(self._codes))

    def blocks(self, pairs: tuple[Pair, ...], purpose: str) -> Iterator["Block"]:
        """Runs of periods whose summaries can be remembered. Later periods never move them."""
        scope, count = self.panel.scope, len(self.periods)
        # In a live study a closed event's forecasts never change, nor does its benchmark.
        revision = None if scope.snapshot.study.live else scope.snapshot.position
        size = _BLOCK_EVENTS * (1 + len(pairs) // _BLOCK_PAIRS)
        work = self.periods.firsts + _PERIOD_COST * np.arange(count)
        cuts = np.flatnonzero(np.diff(work // size, prepend=-1)).tolist()
        events = self.periods.events.astype(np.int32)
        for number, (first, last) in enumerate(pairwise([*cuts, count])):
            own = slice(self._bounds[first], self._bounds[last])
            yield Block(
                scope.snapshot.ledger.memo,
                ("steps", purpose, scope.name, number),
                (events[own].tobytes(), self._codes[own].tobytes(), revision, self.score, pairs),
                partial(self.steps, pairs, slice(first, last)),
            )

    # Unclipped log loss may be infinite. Such sums come out as infinite or NaN, and are reported.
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
            sums[..., own] += self._sums(pairs, events[some], codes[some], firsts, width)
        differences, lows, highs, weights, losses, pending, sealed = sums
        return Steps(differences, lows, highs, weights, losses, pending > 0, sealed > 0)

    def _sums(
        self, pairs: Sequence[Pair], events: Ints, codes: Ints, firsts: Ints, width: int
    ) -> Floats:
        count = len(events)
        filler = _Table(np.zeros(count, bool), np.zeros((max(width, 2), count)), np.zeros(count))
        if self.panel.scope.plan.matching == "benchmark_fill":
            filler = self._table(BENCHMARK, events, codes, filler)
        table = lru_cache(_TABLES_HELD)(lambda name: self._table(name, events, codes, filler))
        weights = self.panel.scope.snapshot.weights.take(events) * _WEIGHT_SCALE
        sealed, pending = codes == _SEALED, codes <= _PENDING
        widest = self.panel.scorer.widest(self.score, width)
        sums = np.zeros((len(Steps._fields), len(pairs), len(firsts)))
        size = max(_CHUNK_VALUES // filler.possible.size, 1)
        for start in range(0, len(pairs), size):
            chunk = pairs[start : start + size]
            places = {name: n for n, name in enumerate(dict.fromkeys(chain(*chunk)))}
            a, b = np.array([[places[first], places[second]] for first, second in chunk]).T
            present, possible, realised = map(np.stack, zip(*map(table, places), strict=True))
            gaps, shared = possible[a] - possible[b], present[a] & present[b]
            lows, highs, losses = gaps.min(axis=1), gaps.max(axis=1), realised[b]
            # Even whether a model has forecast an open event is sealed, so assume the worst.
            lows[:, sealed], highs[:, sealed], shared[:, sealed] = -widest, widest, True
            columns = [realised[a] - losses, lows, highs, 1, losses]
            columns += [pending, sealed] if pending.any() else []
            for row, values in zip(sums, columns, strict=False):
                weighted = np.where(shared, values * weights, 0)
                np.add.reduceat(weighted, firsts, axis=1, out=row[start : start + size])
        return sums

    def _table(self, name: str, events: Ints, codes: Ints, filler: _Table) -> _Table:
        """A forecaster's own forecasts, and elsewhere those of `filler`."""
        found, track = self.panel.forecasters.track(name).find(events)
        if not len(track):
            return filler
        own = np.flatnonzero(found)
        losses = self.panel.scorer.possible(self.score, track.probabilities())
        outcomes, possible, realised = (
            codes.take(own),
            filler.possible.copy(),
            filler.realised.copy(),
        )
        possible[:, own] = losses
        realised[own] = np.where(outcomes >= 0, losses[outcomes.clip(0), np.arange(len(own))], 0)
        return _Table(filler.present | found, possible, realised)
