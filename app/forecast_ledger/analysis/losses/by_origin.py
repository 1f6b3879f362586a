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
    """The forecasts that it made. The benchmark's fill the sample's other origins."""
    losses: dict[Score, Floats]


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
        panel, count = self._panel, len(self.events)
        tracks = panel.forecasters.filled(name, self._origins)
        losses = {score: np.zeros(count) for score in self._scores}
        for track in filter(len, tracks):
            places = slice(None) if len(track) == count else self.events.searchsorted(track.events)
            for score, own in panel.scorer.losses(track, panel.origins.outcomes, self._scores)[
                0
            ].items():
                losses[score][places] = own
        return Performance(tracks[0], losses)
