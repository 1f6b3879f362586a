"""The weighted interval score."""

import numpy as np

from forecast_ledger.records.sent.quantities import LEVEL_DECIMALS
from forecast_ledger.scoring.arrays import Floats
from forecast_ledger.scoring.rules.quantity_rule import MeanQuantileScore


class WeightedInterval(MeanQuantileScore):
    """The mean quantile score at the study's levels (Bracher, Ray, Gneiting and Reich, 2021)."""

    id = "wis"

    def levels_of(self, width: int) -> Floats:
        return np.array(self.levels)

    @property
    def central_intervals(self) -> list[tuple[int, int]]:
        """The places of each two levels that add up to 1, from the narrowest interval."""
        places = {round(1 - level, LEVEL_DECIMALS): n for n, level in enumerate(self.levels)}
        pairs = ((places.get(level, upper), upper) for upper, level in enumerate(self.levels))
        return [(lower, upper) for lower, upper in pairs if lower < upper]

    @property
    def symmetric(self) -> bool:
        return 2 * len(self.central_intervals) + (0.5 in self.levels) == len(self.levels)

    def parts(self, forecasts: Floats, outcomes: Floats) -> Floats:
        """Columns of dispersion, overprediction and underprediction. It must be `symmetric`."""
        values, levels = self.scale(forecasts), np.array(self.levels)
        errors, lower = values - self.scale(outcomes)[:, None], levels < 0.5
        # The median is both ends of an interval of no width, which counts half.
        counts = np.sign(0.5 - levels) + 1
        parts = [
            (values[:, ::-1] - values) * (2 * levels * lower),
            np.maximum(errors, 0) * counts,
            np.maximum(-errors, 0) * counts[::-1],
        ]
        return np.column_stack([part.mean(axis=1) for part in parts])
