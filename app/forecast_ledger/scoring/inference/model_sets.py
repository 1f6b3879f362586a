"""Comparing many models at once: Holm's adjustment, rank intervals and the model confidence set."""

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
import scipy

from forecast_ledger.scoring.arrays import Floats, Ints, Mask
from forecast_ledger.scoring.inference.mean_tests import tail

if TYPE_CHECKING:
    from scipy.sparse import csr_array

DRAWS = 4_999


def holm(p_values: Floats, family: int) -> Floats:
    """Holm's (1979) adjusted p-values. The rest of a larger family count as p = 1."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate((family - np.arange(len(order))) * p_values[order])
    return np.minimum(adjusted, 1)


def rank_intervals(count: int, *, winners: Ints, losers: Ints) -> tuple[Ints, Ints]:
    """Each model's best and worst possible rank, given who was shown to beat whom."""
    return 1 + np.bincount(losers, minlength=count), count - np.bincount(winners, minlength=count)


def block_length(periods: int, overlap: int) -> int:
    return max(2 * overlap, int(np.sqrt(periods)))


class BlockBootstrap:
    """Resamples periods in circular blocks. `starts` has a row of block starts for each draw."""

    def __init__(self, starts: Ints, *, periods: int, length: int) -> None:
        draws, blocks = starts.shape
        self._periods, self._length = periods, length
        self._last_length = periods - (blocks - 1) * length
        # A draw's last block is shorter, so its sums come from the second half of the table.
        chosen = starts.astype(np.int32)
        chosen[:, -1] += periods
        rows = np.arange(draws + 1, dtype=np.int32) * blocks
        self._choices: csr_array[np.float64] = scipy.sparse.csr_array(
            (np.ones(chosen.size), chosen.ravel(), rows), shape=(draws, 2 * periods)
        )

    def errors(self, series: Floats) -> Floats:
        """For each row of `series` and each draw, the resampled mean less the true one."""
        n = self._periods
        centred = (series - series.mean(axis=1, keepdims=True)) / n
        wrapped = [np.zeros((len(series), 1)), centred, centred[:, : self._length]]
        running = np.concatenate(wrapped, axis=1).cumsum(axis=1).T
        sums = np.empty((2, n, len(series)))
        for table, length in zip(sums, (self._length, self._last_length), strict=True):
            np.subtract(running[length : length + n], running[:n], out=table)
        return np.ascontiguousarray((self._choices @ sums.reshape(2 * n, -1)).T)


@lru_cache(maxsize=4)
def seeded_bootstrap(periods: int, length: int, seed: int, draws: int = DRAWS) -> BlockBootstrap:
    shape = (draws, -(-periods // length))
    starts = np.random.default_rng(seed).integers(periods, size=shape, dtype=np.int32)
    return BlockBootstrap(starts, periods=periods, length=length)


def normal_scores(statistics: Floats, degrees_of_freedom: int) -> Floats:
    """The normal deviates that are as far out in their tail as these are in Student's."""
    distances = -scipy.special.ndtri(tail(np.abs(statistics), degrees_of_freedom))
    return np.copysign(distances, statistics)


def confidence_set(statistics: Floats, errors: Floats, testable: Mask) -> Floats:
    """Each model's p-value in the model confidence set (Hansen, Lunde and Nason, 2011).

    `statistics[i, j]` is the standardised loss of model i less that of j, and `errors` comes from
    `BlockBootstrap`. A pair that is not `testable` eliminates nobody. Time is quadratic in the
    models.
    """
    statistics = np.where(testable, statistics, 0)
    order, observed = _eliminate(statistics)
    errors, testable = errors[order], testable[np.ix_(order, order)]

    # The order does not depend on the draws, so each round's largest resampled statistic can be
    # built up from the last round backwards, and every pair is visited once.
    rounds, largest = np.ones(len(order)), np.zeros(errors.shape[1])
    for place in reversed(range(len(order) - 1)):
        gaps = errors[place + 1 :] - errors[place]
        np.square(gaps, out=gaps)
        variances = gaps.mean(axis=1)
        usable = testable[place, place + 1 :] & (variances > 0)
        gaps *= np.divide(1, variances, out=np.zeros(len(gaps)), where=usable)[:, None]
        np.maximum(largest, gaps.max(axis=0), out=largest)
        rounds[place] = (1 + np.count_nonzero(largest >= observed[place] ** 2)) / (1 + len(largest))
    p_values = np.empty(len(order))
    p_values[order] = np.maximum.accumulate(rounds)
    return p_values


def _eliminate(statistics: Floats) -> tuple[list[int], list[float]]:
    """The models from worst to best, and the statistic that removes each. Ties go in order."""
    left = statistics.copy()
    order, observed = [], []
    for _ in range(len(left)):
        worst = int(left.max(axis=1).argmax())
        order.append(worst)
        observed.append(float(left[worst].max()))
        left[worst, :] = left[:, worst] = -np.inf
    return order, observed
