"""The losses that the forecasters of some pairs took, and could have taken, at some events.

In a pair (a, b), a is called the first and b the second. A fill is a forecast that stands in for
one that a forecaster did not make.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from forecast_ledger.analysis.forecasts.finder import Finder, Found
from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.scores import Score
from forecast_ledger.scoring.arrays import Floats, Ints, Mask, joined, laid_over
from forecast_ledger.scoring.inference.differences import SEALED, SETTLED
from forecast_ledger.scoring.rules.rule import Widths

Pair = tuple[str, str]

Filling = Literal["none", "skips", "all"]
"""Which gaps take the benchmark's forecast. A pair has the origins at which no gap is left.

A skip is a gap at an origin that the other forecast, after its forecaster had entered. Where a
benchmark that is a model has a gap too, a skip takes a uniform forecast.
"""


class EventGroup(NamedTuple):
    """Events to score together, in the order of their cells in `Differences`.

    Each of their forecasts holds as many numbers as one of `widths`.
    """

    events: Ints
    weights: Floats
    states: Ints
    cells: Ints
    widths: Widths


class PairLosses:
    """One table of losses, with a column for each forecaster and event at which a pair can differ.

    A forecaster has a column where it made a forecast, and a filled one only where the second of
    some pair made one. So many models with few forecasts each take little room.
    """

    owners: Ints
    """Each column's forecaster, by its value in `numbers`."""
    places: Ints
    """Each column's event, as an index into the group's."""
    losses: Floats
    """Weighted. The first row is the actual loss, and the rest are from `Rule.corners`."""

    def __init__(
        self, panel: Panel, score: Score, pairs: Sequence[Pair], group: EventGroup, filling: Filling
    ) -> None:
        self._panel, self._group, self._filling = panel, group, filling
        self.rule = panel.scorer.rules[score]
        self._finder, count = Finder(group.events), len(group.events)
        self._outcomes = panel.origins.outcomes.take(group.events)

        firsts, seconds = dict.fromkeys(a for a, _ in pairs), dict.fromkeys(b for _, b in pairs)
        self.numbers = {name: number for number, name in enumerate(firsts | seconds)}
        self.owners, self.places, self.losses = self._own(list(self.numbers))
        self._stated = stated = np.zeros((len(self.numbers), count), bool)
        stated.ravel()[self.owners * count + self.places] = True
        # Even whether a model has forecast an open event is sealed, so assume that it has.
        sealed, self._filler = group.states == SEALED, np.zeros((len(self.losses), count))
        present = stated | sealed
        if filling != "none":
            filled, skips = np.zeros(count, bool), filling == "skips"
            for name in reversed(panel.forecasters.stand_ins) if skips else [BENCHMARK]:
                _, places, losses = self._own([name])
                filled[places], self._filler = True, laid_over(self._filler, places, losses)
            if skips:
                filled = filled & self._entered()
            present |= filled
            rivals = [self.numbers[name] for name in seconds if skips or name != BENCHMARK]
            met = stated[rivals].any(axis=0)
            # Two fills differ by 0, unless they are infinite.
            self._fill(stated | filled & (met | np.isinf(self._filler).any(axis=0)))
        self.bounds: list[int] = self.owners.searchsorted(np.arange(len(stated) + 1)).tolist()
        self._absent: Mask = ~present
        self.varying: Mask = ~sealed if filling == "skips" else self._absent[: len(firsts)].any(0)
        """The events that count for a pair only if its first has a column for them."""

    def columns(self, numbers: range) -> slice:
        return slice(self.bounds[numbers.start], self.bounds[numbers.stop])

    def left_out(self, columns: slice, second: int) -> Mask | None:
        """Which of some columns do not count against a second forecaster, or None if all do."""
        places = self.places[columns]
        absent: Mask = self._absent[second]
        if self._filling == "skips":
            first: Mask = self._stated[self.owners[columns], places]
            stated: Mask = first | self._stated[second].take(places)
            return absent.take(places) | ~stated
        return absent.take(places) if absent.any() else None

    def spread(self, number: int) -> tuple[Floats, Floats]:
        """One forecaster's losses, with a column for each event, and what it adds to a pair's sums.

        The latter has three rows: the weight, the actual loss, and 1 to count the origin.
        """
        own, weights = self.columns(range(number, number + 1)), self._group.weights
        losses = laid_over(self._filler, self.places[own], self.losses[:, own])
        shares = np.array([weights, losses[0], np.ones(len(weights))])
        np.copyto(shares, 0, where=self._absent[number])
        return losses, shares

    def _entered(self) -> Mask:
        """By forecaster and event, whether the origin is between its entry and its retirement."""
        spans = np.array(list(map(self._panel.span, self.numbers)))
        times = self._panel.origins.times.take(self._group.events)
        inside: Mask = (spans[:, :1] <= times) & (times <= spans[:, 1:])
        return inside

    def _own(self, names: Sequence[str]) -> tuple[Ints, Ints, Floats]:
        runs = self._finder.among(list(map(self._panel.forecasters.track, names)))
        owners, places, losses = joined([(*found[:2], self._scored(found)) for found in runs])
        return owners, places, losses

    def _scored(self, found: Found) -> Floats:
        group, outcomes = self._group, self._outcomes.take(found.places)
        losses = np.empty((1 + self.rule.corner_count(group.widths), len(outcomes)))
        for some, forecasts in found.track.blocks():
            scored = self.rule.loss_and_corners(forecasts, outcomes[some], group.widths)
            losses[0, some], losses[1:, some] = scored
        losses *= group.weights.take(found.places)
        losses[0, group.states.take(found.places) != SETTLED] = 0
        return losses

    def _fill(self, wanted: Mask) -> None:
        """Adds fills, to have a column for each forecaster and event in `wanted`.

        `wanted` must include every column that is already there.
        """
        cells, count = np.flatnonzero(wanted), wanted.shape[1]
        if len(cells) > len(self.places):
            own = cells.searchsorted(self.owners * count + self.places)
            self.owners, self.places = np.divmod(cells, count)
            self.losses = laid_over(self._filler.take(self.places, axis=1), own, self.losses)
