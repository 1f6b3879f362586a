"""Names for the arrays that the numerical code passes around, and operations on runs of them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]
Mask = NDArray[np.bool_]
Outcomes = NDArray[Any]
"""Whole numbers that stand for yes and no or for labels, or else a quantity's values."""


def group_sums(groups: Ints, values: Floats, count: int = 0) -> Floats:
    """The sum of the values in each group, added in order. There are at least `count` groups."""
    return np.bincount(groups, values, count).astype(np.float64, copy=False)


def run_starts(*keys: NDArray[Any]) -> Ints:
    """Where each run starts in which none of some equally long arrays changes."""
    starts = np.zeros(len(keys[0]), bool)
    starts[:1] = True
    for key in keys:
        starts[1:] |= key[1:] != key[:-1]
    return np.flatnonzero(starts)


def alike(*keys: NDArray[Any]) -> list[Ints]:
    """The places, ascending, of each distinct combination of values in equally long arrays."""
    order = np.lexsort(keys)
    return np.split(order, run_starts(*(key[order] for key in keys)))[1:]


def run_sums(groups: Ints, values: Floats, count: int) -> Floats:
    """Like `group_sums` along the last axis, for `count` groups that come in ascending order."""
    starts, sums = run_starts(groups), np.zeros((*values.shape[:-1], count))
    sums[..., groups[starts]] = np.add.reduceat(values, starts, axis=-1)
    return sums


def laid_over(table: Floats, columns: Ints, values: Floats) -> Floats:
    """A table with other values in some columns, which ascend. Neither is changed."""
    if len(columns) == table.shape[1]:
        return values
    table = table.copy()
    for row, own in zip(table, values, strict=True):
        row[columns] = own  # Several times faster than all the rows at once.
    return table


def joined(parts: Sequence[Sequence[NDArray[Any]]]) -> Sequence[NDArray[Any]]:
    """The arrays that have the same place in each part, end to end along their last axis."""
    if len(parts) == 1:
        return parts[0]
    return [np.concatenate(arrays, axis=-1) for arrays in zip(*parts, strict=True)]


def weighted_mean(losses: Floats, weights: Floats) -> float | None:
    """The weighted mean, or None if nothing has weight. A loss of no weight may be infinite."""
    if not weights.all():
        counted = weights > 0
        losses, weights = losses[counted], weights[counted]
    if not len(weights):
        return None
    return float((losses * weights).sum() / weights.sum())
