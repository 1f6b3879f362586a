"""Each forecaster's loss at each origin of a sample."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.forecasts.series import Track
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.scores import Score
from forecast_ledger.scoring.arrays import Floats, Ints, Mask


@dataclass(frozen=True)
class Performance:
    """One forecaster on a sample. The arrays have one value for each of the sample's origins."""

    own: Track
    """Its own forecasts. At the sample's other origins it takes the benchmark's."""
    losses: dict[Score, Floats]
    clipped: Mask


class Sample:
    """One set of origins, at each of which a forecaster or else the benchmark has a forecast."""

    def __init__(self, panel: Panel, origins: Mask, scores: Sequence[Score]) -> None:
        self._panel, self._origins, self._scores = panel, origins, scores
        self.events: Ints = np.flatnonzero(origins)

    @cached_property
    def benchmark(self) -> Performance:
        return self.performance(BENCHMARK)

    def own(self, name: str) -> Track:
        """A forecaster's own forecasts at these origins."""
        return self._panel.forecasters.track(name).where(self._origins)

    def performance(self, name: str) -> Performance:
        panel, own = self._panel, self.own(name)
        losses, clipped = panel.scorer.losses(own, panel.origins.outcomes, self._scores)
        if len(own) == len(self.events):
            return Performance(own, losses, clipped)

        places = self._places.take(own.events)
        if name == BENCHMARK:
            # Only a pair's own sample has such gaps, and only where neither needs filling.
            filled = {score: np.zeros(len(self.events)) for score in losses}
            all_clipped = np.zeros(len(self.events), bool)
        else:
            filled = {score: self.benchmark.losses[score].copy() for score in losses}
            all_clipped = self.benchmark.clipped.copy()
        for score, own_losses in losses.items():
            filled[score][places] = own_losses
        all_clipped[places] = clipped
        return Performance(own, filled, all_clipped)

    @cached_property
    def _places(self) -> Ints:
        return np.cumsum(self._origins) - 1
