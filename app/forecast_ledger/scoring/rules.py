"""Proper scoring rules. Each returns one loss for each forecast, and lower is better.

All rules take `(forecasts, outcomes)`:

- Binary: `forecasts` has shape (n,) and holds the probability of yes; an outcome is 0 or 1.
- Otherwise: `forecasts` has shape (n, classes) with rows that sum to 1; an outcome is a column.

The rules trust their input, which the ledger checks when it admits a forecast.
"""

import math
from typing import Literal

import numpy as np

from forecast_ledger.scoring.arrays import Floats, Ints, Mask

BrierScale = Literal["half", "sum", "mean"]


def brier(forecasts: Floats, outcomes: Ints, *, scale: BrierScale) -> Floats:
    """The squared distance from the forecast to the outcome (Brier, 1950).

    `sum` adds (p_k - [outcome = k])^2 over the classes and runs from 0 to 2. `half` is half of
    that, so (p - y)^2 for two classes. `mean` divides the sum by the number of classes.
    """
    if forecasts.ndim == 1:
        half: Floats = np.square(forecasts - outcomes)
        return 2 * half if scale == "sum" else half
    classes = forecasts.shape[1]
    errors = forecasts.copy()
    errors[np.arange(len(outcomes)), outcomes] -= 1
    losses: Floats = np.square(errors).sum(axis=1) / brier_divisor(scale, classes)
    return losses


def brier_divisor(scale: BrierScale, classes: int) -> int:
    """What the sum over the classes is divided by."""
    return {"sum": 1, "half": 2, "mean": classes}[scale]


def log_loss(forecasts: Floats, outcomes: Ints, *, clip: float | None = None) -> Floats:
    """Minus the natural logarithm of the probability given to the outcome (Good, 1952).

    It runs from 0 to infinity. With `clip`, that probability is first held within
    [clip, 1 - clip], without renormalising.
    """
    with np.errstate(divide="ignore"):
        if forecasts.ndim > 1:
            logs = np.log(forecasts[np.arange(len(outcomes)), outcomes])
        else:
            logs, happened = (
                np.empty(len(forecasts)),
                np.broadcast_to(outcomes == 1, len(forecasts)),
            )
            yes, no = np.flatnonzero(happened), np.flatnonzero(~happened)
            logs[yes] = np.log(forecasts.take(yes))
            # log1p keeps the digits of a tiny probability that 1 - p would round away.
            logs[no] = np.log1p(-forecasts.take(no))
    losses: Floats = 0.0 - logs  # Not -logs, which would turn a perfect score into -0.0.
    if clip is None:
        return losses
    return np.clip(losses, -np.log1p(-clip), -np.log(clip))


def clipped(forecasts: Floats, outcomes: Ints, *, clip: float) -> Mask:
    """Which forecasts gave the outcome a probability outside [clip, 1 - clip]."""
    # The range is symmetric, so for a binary forecast the test is the same whatever happened.
    stated = forecasts if forecasts.ndim == 1 else forecasts[np.arange(len(outcomes)), outcomes]
    # 0.93 is not beyond a clip of 0.07, though rounding makes it so by a hair.
    return (stated < clip) | (stated > 1 - clip + math.ulp(0.5)) | (stated >= 1)


def ranked_probability(forecasts: Floats, outcomes: Ints) -> Floats:
    """The squared distance between the cumulated forecast and outcome (Epstein, 1969).

    Columns must be in the order of the labels. The sum is divided by the number of classes less
    one, so the score runs from 0 to 1.
    """
    steps = forecasts.shape[1] - 1
    reached = outcomes[:, None] <= np.arange(steps)
    errors = np.cumsum(forecasts[:, :steps], axis=1) - reached
    losses: Floats = np.square(errors).sum(axis=1) / steps
    return losses


def weighted_mean(losses: Floats, weights: Floats) -> float | None:
    """The weighted mean, or None if nothing has weight. A loss of no weight may be infinite."""
    if not weights.all():
        counted = weights > 0
        losses, weights = losses[counted], weights[counted]
    if not len(weights):
        return None
    return float((losses * weights).sum() / weights.sum())
