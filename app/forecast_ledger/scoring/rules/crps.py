"""The continuous ranked probability score of m samples, in its two forms.

Once the samples are sorted, each form is a mean quantile score, so no pairs are ever formed.
"""

import numpy as np

from forecast_ledger.scoring.arrays import Floats
from forecast_ledger.scoring.rules.quantity_rule import MeanQuantileScore


class Crps(MeanQuantileScore):
    """mean |x - y| - sum |x_i - x_j| / (2 m^2): the samples are taken as the distribution."""

    id = "crps"

    def levels_of(self, width: int) -> Floats:
        return (np.arange(width) + 0.5) / width


class FairCrps(MeanQuantileScore):
    """The CRPS with m (m - 1) for m^2 (Ferro, 2014), which does not punish a small sample.

    It is fair only to independent draws. Any two samples on either side of the outcome score 0.
    """

    id, backed_by = "fair_crps", "crps"

    def levels_of(self, width: int) -> Floats:
        return np.arange(width) / (width - 1)
