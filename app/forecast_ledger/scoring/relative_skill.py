"""Relative skill, for forecasters who answered different questions (Cramer and others, 2022).

r(a, b) is a's loss over b's, on the origins that both forecast. A forecaster's relative skill is
the geometric mean of its r against everyone, itself included. Lower is better.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import scipy

from forecast_ledger.scoring.arrays import Floats, Ints, Mask, run_starts

if TYPE_CHECKING:
    from scipy.sparse import coo_array, csr_array

# A sparse product drops sums of 0 and a dense one turns infinity into NaN, so these stand for them.
_NOTHING, _ENDLESS = 1e-300, 1e280
_MOST_ORIGINS = 1e10
_NUMBERS_AT_ONCE = 2**18
_DENSE_FROM = 0.1
"""The share of the table that is filled. Above it, multiplying by zeros is the quicker way."""


class RelativeSkills(NamedTuple):
    """One value for each forecaster."""

    skills: Floats
    """NaN if it has no origin."""
    left_out: Ints
    """The others with whom it has no ratio."""


def relative_skills(origins: Sequence[Ints], losses: Sequence[Floats]) -> RelativeSkills:
    """Each forecaster has some ascending origins, and a weighted loss at each.

    A pair is left out if it shares no origin, or if its ratio is 0 or infinite, since that one pair
    would fix both means whatever else the two did. A forecaster whose every loss is 0 gets 0 all
    the same, and one with an infinite loss gets infinity.
    """
    count, sizes = len(origins), np.fromiter(map(len, origins), np.intp)
    logs, met = np.zeros(count), np.ones(count, np.intp)
    for first, second, own, others in _shared_sums(origins, losses):
        usable = (_is_zero(own) == _is_zero(others)) & (np.maximum(own, others) < _ENDLESS)
        usable &= first != second
        logs += np.bincount(first[usable], np.log(own[usable]) - np.log(others[usable]), count)
        met += np.bincount(first[usable], minlength=count)
    worst = np.array([own.max(initial=0) for own in losses])
    with np.errstate(over="ignore"):
        ends = [sizes == 0, worst == 0, worst == np.inf]
        return RelativeSkills(np.select(ends, [np.nan, 0, np.inf], np.exp(logs / met)), count - met)


def _is_zero(sums: Floats) -> Mask:
    return sums < _NOTHING * _MOST_ORIGINS


def _shared_sums(
    origins: Sequence[Ints], losses: Sequence[Floats]
) -> Iterator[tuple[Ints, Ints, Floats, Floats]]:
    """Yields in parts the pairs that share origins, and each one's summed losses at those."""
    bounds = np.cumsum([0, *map(len, origins)])
    if not bounds[-1]:
        return
    columns = np.concatenate(origins)
    numbers = (np.bincount(columns) > 0).cumsum()
    columns, width = numbers.take(columns) - 1, int(numbers[-1])
    stated = np.concatenate(losses).clip(_NOTHING, _ENDLESS)
    taken = scipy.sparse.csr_array((stated, columns, bounds))
    present = scipy.sparse.csr_array((np.ones(len(columns)), columns, bounds))
    dense = len(columns) > _DENSE_FROM * len(origins) * width
    rivals = (present, taken) if dense else (present.T.tocsr(), taken.T.tocsr())

    def product(some: "csr_array", everyone: "csr_array") -> "coo_array":
        sums = (everyone @ some.T.toarray()).T if dense else (some @ everyone).sorted_indices()
        listed: coo_array = scipy.sparse.coo_array(sums)
        return listed

    met = np.minimum(present @ np.bincount(columns), len(origins))
    cuts = run_starts((met + dense * width).cumsum() // _NUMBERS_AT_ONCE).tolist()
    for start, stop in pairwise([*cuts, len(origins)]):
        own, others = product(taken[start:stop], rivals[0]), product(present[start:stop], rivals[1])
        yield own.row + start, own.col, own.data, others.data
