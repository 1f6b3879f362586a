"""Ways to combine several forecasts of the same events into one.

Members are arrays of one shape, as `rules` describes it, but that samples may differ in
number. Weights are divided by their sum.
"""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction

import numpy as np

from forecast_ledger.records import limits
from forecast_ledger.scoring.arrays import Floats

_MOST_REPEATS, _FEW_SAMPLES = 4, 200


def linear_pool(members: Iterable[Floats], weights: Sequence[float]) -> Floats:
    """The weighted mean of the members' probabilities."""
    return np.clip(mean_pool(members, weights), 0, 1)


def log_odds_pool(members: Iterable[Floats], weights: Sequence[float], *, clip: float) -> Floats:
    """The weighted mean of the members' log odds, or with several classes of their logarithms.

    Probabilities are first held within [clip, 1 - clip], since 0 pooled with 1 is undefined.
    """

    def logarithm(member: Floats) -> Floats:
        both = np.column_stack([1 - member, member]) if member.ndim == 1 else member
        return np.log(np.clip(both, clip, 1 - clip))

    members = list(members)
    pooled = np.exp(mean_pool(map(logarithm, members), weights))
    pooled /= pooled.sum(axis=1, keepdims=True)
    return pooled[:, 1] if members[0].ndim == 1 else pooled


def median_pool(members: Iterable[Floats]) -> Floats:
    """The median of the members' values, level by level."""
    pooled: Floats = np.median(list(members), axis=0)
    return pooled


def mixture(members: Sequence[Floats], weights: Sequence[float]) -> Floats:
    """All the members' samples, each repeated so often that every member has its weight.

    If that would take too many samples, they are evenly spaced quantiles of the mixture.
    """
    sizes = [member.shape[1] for member in members]
    shares = [
        Fraction(weight / sum(weights)).limit_denominator(limits.SAMPLES) / size
        for weight, size in zip(weights, sizes, strict=True)
    ]
    most = min(max(_MOST_REPEATS * sum(sizes), _FEW_SAMPLES), limits.SAMPLES)
    count = min(math.lcm(*(share.denominator for share in shares)), most)
    samples = np.hstack(members)
    order = samples.argsort(axis=1)
    reached = np.repeat(np.divide(weights, sizes), sizes)[order].cumsum(axis=1)
    repeats = np.diff(np.rint(reached / reached[:, -1:] * count).astype(np.intp), prepend=0)
    return np.take_along_axis(samples, order, axis=1).repeat(repeats.ravel()).reshape(-1, count)


def mean_pool(members: Iterable[Floats], weights: Sequence[float]) -> Floats:
    """The weighted mean of the members' values, level by level."""
    total = sum(weights)
    terms = (member * (weight / total) for member, weight in zip(members, weights, strict=True))
    return np.asarray(sum(terms))
