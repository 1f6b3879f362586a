"""The Giacomini-White kernels, against the answers of statsmodels and feval."""

import numpy as np
import pytest
from pytest import approx

from forecast_ledger.scoring.inference import conditional, mean_tests
from tests.support.simulated.vectors import DIFFERENCES

X = np.array([1.0, 0, 2, 1, 3, 0, 2, 3, 2, 0, 1, 1])
MOMENTS = np.stack([DIFFERENCES, DIFFERENCES * X])
CENTRED = MOMENTS - MOMENTS.mean(axis=1, keepdims=True)
ONES = np.ones(12)


def test_the_classical_test():
    assert conditional.bartlett_test(MOMENTS, 1) == approx((5.2848890352, 0.0711870387))
    assert conditional.bartlett_test(MOMENTS, 2)[0] == approx(4.2157179096)


def test_the_centred_forms_of_other_libraries():
    unbiased = conditional.bartlett_covariance(CENTRED, 1) * 12 / 11
    assert conditional.wald_statistic(MOMENTS, unbiased) == approx(8.6571584137)
    lagged = conditional.bartlett_covariance(CENTRED, 2)
    assert conditional.wald_statistic(MOMENTS, lagged) == approx(12.9865734298)


@pytest.mark.parametrize(("shift", "scale"), [(0, 1), (1.7e9, 1), (0, 1e99), (0, -1e-200)])
def test_no_statistic_depends_on_a_covariates_origin_or_unit(shift, scale):
    moments = conditional.Instruments.of(shift + scale * X[None], ONES).rows * DIFFERENCES
    assert mean_tests.joint_test(moments, 4) == approx((5.1212461783, 0.1078269413))
    assert conditional.bartlett_test(moments, 1)[0] == approx(5.2848890352)


def test_the_coefficients():
    instruments = conditional.Instruments.of(X[None], ONES)
    fit = conditional.least_squares(instruments.rows, DIFFERENCES, ONES)
    assert instruments.to_original() @ fit.coefficients == approx([-0.026710526, 0.108157895])


@pytest.mark.parametrize("covariates", [[0.1 * ONES], [X, 3 * X + 1]])
def test_collinear_covariates_have_no_fit_and_no_test(covariates):
    rows = conditional.Instruments.of(np.array(covariates), ONES).rows
    assert conditional.least_squares(rows, DIFFERENCES, ONES) is None
    assert conditional.bartlett_test(rows * DIFFERENCES, 1) is None
