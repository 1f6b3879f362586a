"""The ranked probability score."""

import numpy as np

from forecast_ledger.scoring.arrays import Floats, Ints
from forecast_ledger.scoring.rules.probability_rule import ProbabilityRule


class RankedProbability(ProbabilityRule):
    """The squared distance between the cumulated forecast and outcome (Epstein, 1969).

    Columns must be in the order of the labels. The sum is divided by the number of classes less
    one, so the score runs from 0 to 1.
    """

    id = "rps"

    def loss(self, forecasts: Floats, outcomes: Ints) -> Floats:
        steps = forecasts.shape[1] - 1
        reached = outcomes[:, None] <= np.arange(steps)
        errors = np.cumsum(forecasts[:, :steps], axis=1) - reached
        losses: Floats = np.square(errors).sum(axis=1) / steps
        return losses

    def by_class(self, forecasts: Floats) -> Floats:
        cumulated = forecasts[:, :-1].cumsum(axis=1).T
        losses = np.zeros(forecasts.T.shape)
        losses[1:] += np.square(cumulated).cumsum(axis=0)
        losses[:-1] += np.square(1 - cumulated)[::-1].cumsum(axis=0)[::-1]
        return losses / len(cumulated)
