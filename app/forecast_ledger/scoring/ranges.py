"""The loss that a forecast would take under each outcome, which is known when it is issued.

Forecasts are shaped as `rules` describes. A result has a row for each outcome and a column for
each forecast, and takes time in proportion to its size.
"""

import numpy as np

from forecast_ledger.scoring import rules
from forecast_ledger.scoring.arrays import Floats

_BOTH = np.array(0), np.array(1)


def brier(forecasts: Floats, *, scale: rules.BrierScale) -> Floats:
    if forecasts.ndim == 1:
        return np.stack([rules.brier(forecasts, outcome, scale=scale) for outcome in _BOTH])
    losses: Floats = np.square(forecasts).sum(axis=1) + (1 - 2 * forecasts.T)
    return losses / rules.brier_divisor(scale, forecasts.shape[1])


def log_loss(forecasts: Floats, *, clip: float | None) -> Floats:
    if forecasts.ndim == 1:
        return np.stack([rules.log_loss(forecasts, outcome, clip=clip) for outcome in _BOTH])
    each = rules.log_loss(forecasts.ravel(), np.array(1), clip=clip)
    return each.reshape(forecasts.shape).T


def ranked_probability(forecasts: Floats) -> Floats:
    cumulated = forecasts[:, :-1].cumsum(axis=1).T
    losses = np.zeros(forecasts.T.shape)
    losses[1:] += np.square(cumulated).cumsum(axis=0)
    losses[:-1] += np.square(1 - cumulated)[::-1].cumsum(axis=0)[::-1]
    return losses / len(cumulated)
