"""Sums each pair's differences and ranges by period, over some events that are all as wide."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from forecast_ledger.analysis.panel import Panel
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.plans import Score
from forecast_ledger.scoring.arrays import Floats, Ints, Mask

NULLIFIED, PENDING, SEALED = -1, -2, -3
"""What stands in an outcome's place. A nullified event keeps its weight, with a difference of 0."""
WEIGHT_SCALE = 2.0**200
"""Multiplying by it is exact, and keeps the tiniest weights from losing digits."""
_TABLES_HELD = 32


class Stretch(NamedTuple):
    """Events in the order of their periods."""

    events: Ints
    codes: Ints
    """Each one's outcome, or what stands in its place."""
    firsts: Ints
    """Where each period's events start."""
    width: int


class _Table(NamedTuple):
    """One forecaster, with a column for each event."""

    losses: Floats
    """A row for the loss that it took, then one for each outcome that was possible."""
    absent: Ints
    shares: Floats
    """Its weights and weighted losses, then what is pending and sealed if anything is."""
    totals: Floats
    """Those by period. They serve any pair in which it is second, and the first is never absent."""


# Unclipped log loss may be infinite. Such sums come out as infinite or NaN, and are reported.
@np.errstate(invalid="ignore")
def pair_sums(
    panel: Panel, score: Score, pairs: Sequence[tuple[str, str]], stretch: Stretch
) -> Floats:
    """By field of `Steps`, pair and period."""
    tables, firsts = _Tables(panel, score, stretch), stretch.firsts
    table = lru_cache(_TABLES_HELD)(tables.of)
    sealed, widest = np.flatnonzero(stretch.codes == SEALED), 0.0
    if len(sealed):
        widest = panel.scorer.widest(score, stretch.width)
    sums = np.zeros((7, len(pairs), len(firsts)))
    # One pair at a time, so that what it works on stays in the processor's cache.
    rows = np.empty((3, len(stretch.events)))
    differences, lows, highs = rows
    for place, (a, b) in enumerate(pairs):
        first, second = table(a), table(b)
        np.subtract(first.losses[0], second.losses[0], out=differences)
        gaps = first.losses[1:] - second.losses[1:]
        np.minimum(gaps[0], gaps[1], out=lows)
        np.maximum(gaps[0], gaps[1], out=highs)
        if len(gaps) > 2:
            np.minimum(lows, gaps[2:].min(axis=0), out=lows)
            np.maximum(highs, gaps[2:].max(axis=0), out=highs)
        if len(sealed):
            lows[sealed], highs[sealed] = -widest, widest
        rows *= tables.weights
        totals = second.totals
        if len(second.absent):
            rows[:, second.absent] = 0
        if len(first.absent):
            shares = second.shares.copy()
            rows[:, first.absent] = shares[:, first.absent] = 0
            totals = np.add.reduceat(shares, firsts, axis=1)
        np.add.reduceat(rows, firsts, axis=1, out=sums[:3, place])
        sums[3 : 3 + len(totals), place] = totals
    return sums


class _Tables:
    def __init__(self, panel: Panel, score: Score, stretch: Stretch) -> None:
        self._panel, self._score, self._stretch = panel, score, stretch
        codes, count = stretch.codes, len(stretch.events)
        self.weights = panel.scope.snapshot.weights.take(stretch.events) * WEIGHT_SCALE
        waiting = [codes <= PENDING, codes == SEALED] if codes.min() <= PENDING else []
        self._shares = self.weights * np.stack([np.ones(count), codes >= 0, *waiting])
        self._unscored = np.flatnonzero(codes < 0)
        self._happened = codes.clip(0).astype(np.intp) * count + np.arange(count)
        # Even whether a model has forecast an open event is sealed, so assume that it has.
        self._filler = codes == SEALED, np.zeros((1 + max(stretch.width, 2), count))
        if panel.scope.plan.matching == "benchmark_fill":
            self._filler = self._possible(BENCHMARK)

    def of(self, name: str) -> _Table:
        present, losses = self._possible(name)
        losses[0] = losses[1:].take(self._happened)
        losses[0, self._unscored] = 0
        absent, shares = np.flatnonzero(~present), self._shares.copy()
        shares[1] *= losses[0]
        shares[:, absent] = 0
        return _Table(losses, absent, shares, np.add.reduceat(shares, self._stretch.firsts, axis=1))

    def _possible(self, name: str) -> tuple[Mask, Floats]:
        """A forecaster's own forecasts, and elsewhere the filler's."""
        found, track = self._panel.forecasters.track(name).find(self._stretch.events)
        present, losses = found | self._filler[0], self._filler[1].copy()
        if len(track):
            own = slice(None) if len(track) == len(found) else np.flatnonzero(found)
            losses[1:, own] = self._panel.scorer.possible(self._score, track.probabilities())
        return present, losses
