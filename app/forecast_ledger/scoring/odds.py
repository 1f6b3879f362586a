"""Removes a bookmaker's margin from decimal odds.

Odds have a row for each forecast and a column for each outcome, and all exceed 1. Each row of a
result adds up to 1, and depends on no other row.
"""

import numpy as np

from forecast_ledger.scoring.arrays import Floats

_HALVINGS = 52


def proportional(odds: Floats) -> Floats:
    """The inverse odds, divided by their sum."""
    return _normalised(1 / odds)


def shin(odds: Floats) -> Floats:
    """Shin's (1993) probabilities, which take more of the margin from long shots.

    With inverse odds q that add up to B, each p solves (1 - z) p² + z p = q² / B. The share z of
    insiders' money is the one at which they add up to 1. A book with no margin is only rescaled.
    """
    inverse = 1 / odds
    book = inverse.sum(axis=1, keepdims=True)
    # With two outcomes, the equations reduce to taking half of the margin from each.
    solved = inverse - (book - 1) / 2 if odds.shape[1] == 2 else _bisect(np.square(inverse) / book)
    return _normalised(np.where(book > 1, solved, inverse))


def _bisect(targets: Floats) -> Floats:
    """The sum falls as z rises, from above 1 at z = 0 to below 1 at z = 1."""
    # With an outcome to a row, numpy adds whole rows, which is many times faster.
    doubled = np.ascontiguousarray(2 * targets.T)

    def solutions(z: Floats) -> Floats:
        return doubled / (np.sqrt(np.square(z) + 2 * (1 - z) * doubled) + z)

    z = np.zeros(len(targets))
    for step in np.ldexp(1.0, -np.arange(1, _HALVINGS + 1)):
        z += step * (sum(solutions(z + step)) >= 1)
    return solutions(z).T


def _normalised(shares: Floats) -> Floats:
    shares = np.ascontiguousarray(shares)
    normalised: Floats = shares / shares.sum(axis=1, keepdims=True)
    return normalised
