"""Giacomini and White's (2006) test of conditional predictive ability, and the fit behind it.

`moments` have a row for each instrument times the loss difference, and a column for each period.
The default form of the test is `long_run.joint_test` on those rows.
"""

import math
from typing import NamedTuple

import numpy as np
import scipy

from forecast_ledger.scoring.arrays import Floats
from forecast_ledger.scoring.inference import mean_tests

_SINGULAR = 1e-10
_LEAST_SPREAD = 1e-200
"""A covariate that varies by less counts as constant, since a slope on it could overflow."""


class Instruments(NamedTuple):
    """A constant, then each covariate less its mean and over its greatest distance from it.

    No statistic changes with this, but a covariate such as a year no longer looks constant.
    """

    rows: Floats
    means: Floats
    scales: Floats

    @classmethod
    def of(cls, covariates: Floats, weights: Floats) -> "Instruments":
        # Measured from the first value, so that a constant covariate comes out as exactly 0.
        shifted = covariates - covariates[:, :1]
        offsets = (shifted * weights).sum(axis=1) / weights.sum()
        centred = shifted - offsets[:, None]
        scales = np.abs(centred).max(axis=1)
        constant = scales < _LEAST_SPREAD
        centred[constant], scales[constant] = 0, 1
        rows = np.vstack([np.ones(len(weights)), centred / scales[:, None]])
        return cls(rows, covariates[:, 0] + offsets, scales)

    def to_original(self) -> Floats:
        """The matrix that turns coefficients of `rows` into those of the covariates as given."""
        matrix = np.diag(np.append(1, 1 / self.scales))
        matrix[0, 1:] = -self.means / self.scales
        return matrix


class Fit(NamedTuple):
    coefficients: Floats
    fitted: Floats
    bread: Floats
    """The inverse of the instruments' weighted mean products."""


def times(matrix: Floats, rows: Floats) -> Floats:
    """A matrix product with few rows, added in a fixed order, as a BLAS would not."""
    return np.stack([(line[:, None] * rows).sum(axis=0) for line in matrix])


def least_squares(rows: Floats, values: Floats, weights: Floats) -> Fit | None:
    """The weighted fit of `values` on `rows`, or None if the rows are collinear."""
    weighted = rows * (weights / weights.sum())
    bread = _inverse(_products(weighted, rows))
    if bread is None:
        return None
    coefficients = (bread * (weighted * values).sum(axis=1)).sum(axis=1)
    return Fit(coefficients, times(coefficients[None], rows)[0], bread)


def bartlett_test(moments: Floats, overlap: int) -> tuple[float, float] | None:
    """The classical Wald statistic and its chi-square p-value, or None if the rows are collinear.

    The covariance is not centred. Lag k of those below `overlap` has the weight 1 - k / overlap.
    """
    covariance = bartlett_covariance(moments, overlap)
    wald = wald_statistic(moments, covariance)
    if wald is None:
        return None
    return wald, max(float(scipy.special.chdtrc(len(moments), wald)), mean_tests.SMALLEST_P)


def bartlett_covariance(moments: Floats, overlap: int) -> Floats:
    # The products of moving sums hold every lag at once, with just Bartlett's weights.
    running = np.pad(moments, [(0, 0), (overlap, overlap - 1)]).cumsum(axis=1)
    windows = running[:, overlap:] - running[:, :-overlap]
    covariance: Floats = _products(windows, windows) / (moments.shape[1] * overlap)
    return covariance


def wald_statistic(moments: Floats, covariance: Floats) -> float | None:
    inverse, means = _inverse(covariance), moments.mean(axis=1)
    if inverse is None:
        return None
    return len(moments[0]) * math.fsum((inverse * means * means[:, None]).flat)


def _products(left: Floats, right: Floats) -> Floats:
    return np.stack([(row * right).sum(axis=1) for row in left])


def _inverse(matrix: Floats) -> Floats | None:
    """A pseudo-inverse would leave a test with the wrong degrees of freedom, so there is none."""
    deviations = np.sqrt(np.diag(matrix))
    if not deviations.all():
        return None
    scales = deviations * deviations[:, None]
    eigenvalues = np.linalg.eigvalsh(matrix / scales)
    if eigenvalues[0] < _SINGULAR * eigenvalues[-1]:
        return None
    inverse: Floats = np.linalg.inv(matrix / scales) / scales
    return inverse
