"""The losses that the forecasters of some pairs took, and could have taken, at some events."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from forecast_ledger.analysis.forecasts.finder import Finder, Found
from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.scores import Score
from forecast_ledger.scoring.arrays import Floats, Ints, Mask, joined, laid_over

Pair = tuple[str, str]

SETTLED, NULLIFIED, PENDING, SEALED = range(4)
"""Where an issued origin stands. A nullified one keeps its weight, with a difference of 0."""

WEIGHT_SCALE = 2.0**200
"""Multiplying by it is exact, and keeps the tiniest weights from losing digits."""


class EventGroup(NamedTuple):
    """Events that are all as wide, in the order of their periods."""

    events: Ints
    states: Ints
    outcomes: Ints
    periods: Ints
    width: int


class PairLosses:
    """One table of losses, with a column for each forecaster and event at which a pair can differ.

    Those are their own forecasts, and their fills where a second has its own. So a sparse field
    takes little room.
    """

    owners: Ints
    places: Ints
    """Among the stretch's events."""
    losses: Floats
    """Weighted. A row for the loss that was taken, then one for each outcome that was possible."""

    def __init__(
        self, panel: Panel, score: Score, pairs: Sequence[Pair], group: EventGroup
    ) -> None:
        self._panel, self._score, self._group = panel, score, group
        self._finder, states, count = Finder(group.events), group.states, len(group.events)
        self.weights = panel.scope.snapshot.weights.take(group.events) * WEIGHT_SCALE
        waiting = [states >= PENDING, states == SEALED] if states.max() >= PENDING else []
        self._waiting = [self.weights * some for some in waiting]

        firsts, seconds = dict.fromkeys(a for a, _ in pairs), dict.fromkeys(b for _, b in pairs)
        self.numbers = {name: number for number, name in enumerate(firsts | seconds)}
        self.owners, self.places, self.losses = self._own(list(self.numbers))
        stated = np.zeros((len(self.numbers), count), bool)
        stated.ravel()[self.owners * count + self.places] = True
        # Even whether a model has forecast an open event is sealed, so assume that it has.
        filled, self._filler = states == SEALED, np.zeros((len(self.losses), count))
        if panel.scope.plan.matching == "benchmark_fill":
            _, places, losses = self._own([BENCHMARK])
            filled[places], self._filler = True, laid_over(self._filler, places, losses)
            met = stated[[self.numbers[name] for name in seconds if name != BENCHMARK]].any(axis=0)
            # Two fills differ by 0, unless they are infinite.
            self._fill(stated | (met & filled | np.isinf(self._filler).any(axis=0)))
        self.bounds: list[int] = self.owners.searchsorted(np.arange(len(stated) + 1)).tolist()
        self.absent: Mask = ~(stated | filled)
        """By forecaster and event."""
        self.lacking: Mask = self.absent[: len(firsts)].any(axis=0)
        """The events from which the first of some pair is absent."""

    def columns(self, numbers: range) -> slice:
        return slice(self.bounds[numbers.start], self.bounds[numbers.stop])

    def spread(self, number: int) -> tuple[Floats, Floats]:
        """One forecaster's losses and shares, with a column for each event.

        Its shares are its weights and losses, then what is pending and sealed if anything is.
        """
        own = self.columns(range(number, number + 1))
        losses = laid_over(self._filler, self.places[own], self.losses[:, own])
        shares = np.array([self.weights, losses[0], *self._waiting])
        np.copyto(shares, 0, where=self.absent[number])
        return losses, shares

    def _own(self, names: Sequence[str]) -> tuple[Ints, Ints, Floats]:
        runs = self._finder.among(list(map(self._panel.forecasters.track, names)))
        owners, places, losses = joined([(*found[:2], self._scored(found)) for found in runs])
        return owners, places, losses

    def _scored(self, found: Found) -> Floats:
        outcomes, count = self._group.outcomes.take(found.places), len(found.places)
        losses = np.empty((1 + max(self._group.width, 2), count))
        if count:
            possible = self._panel.scorer.rules[self._score].possible(found.track.probabilities())
            np.multiply(possible, self.weights.take(found.places), out=losses[1:])
            losses[0] = losses[1:].take(outcomes.astype(np.intp) * count + np.arange(count))
            losses[0, self._group.states.take(found.places) != SETTLED] = 0
        return losses

    def _fill(self, wanted: Mask) -> None:
        """`wanted` is by forecaster and event, and holds all their own forecasts."""
        cells, count = np.flatnonzero(wanted), wanted.shape[1]
        if len(cells) > len(self.places):
            own = cells.searchsorted(self.owners * count + self.places)
            self.owners, self.places = np.divmod(cells, count)
            self.losses = laid_over(self._filler.take(self.places, axis=1), own, self.losses)
