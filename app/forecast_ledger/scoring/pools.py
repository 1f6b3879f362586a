"""Ways to combine several forecasts of the same events into one.

Members are arrays of one shape, as `rules` describes it. Weights are divided by their sum.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from forecast_ledger.scoring.arrays import Floats


def linear_pool(members: Iterable[Floats], weights: Sequence[float]) -> Floats:
    """The weighted mean of the members' probabilities."""
    return np.clip(_weighted_mean(members, weights), 0, 1)


def log_odds_pool(members: Iterable[Floats], weights: Sequence[float], *, clip: float) -> Floats:
    """The weighted mean of the members' log odds, or with several classes of their logarithms.

    Probabilities are first held within [clip, 1 - clip], since 0 pooled with 1 is undefined.
    """

    def logarithm(member: Floats) -> Floats:
        both = np.column_stack([1 - member, member]) if member.ndim == 1 else member
        return np.log(np.clip(both, clip, 1 - clip))

    members = list(members)
    pooled = np.exp(_weighted_mean(map(logarithm, members), weights))
    pooled /= pooled.sum(axis=1, keepdims=True)
    return pooled[:, 1] if members[0].ndim == 1 else pooled


def _weighted_mean(members: Iterable[Floats], weights: Sequence[float]) -> Floats:
    total = sum(weights)
    terms = (member * (weight / total) for member, weight in zip(members, weights, strict=True))
    return np.asarray(sum(terms))
