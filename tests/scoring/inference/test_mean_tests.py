"""The expected figures are those of R's forecast, sandwich and ForeComp packages."""

import numpy as np
import pytest
import xarray
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scores.stats.statistical_tests import diebold_mariano

from forecast_ledger.scoring.inference import mean_tests
from tests.support.simulated.vectors import DIFFERENCES, PERIODS, WEIGHTS


@pytest.mark.parametrize(
    ("count", "statistic", "p_value"),
    [
        (1, 19.20556335, 0.03311776807),
        (2, 5.965596464, 0.02696762019),
        (4, 3.621702654, 0.02232345639),
    ],
)
def test_the_cosine_test(count, statistic, p_value):
    test = mean_tests.ewc_test(DIFFERENCES, count)
    assert (test.statistic, test.p_value) == approx((statistic, p_value), abs=1e-8)


def test_the_cosine_interval():
    radius = 0.0847462108
    assert mean_tests.ewc_test(DIFFERENCES, 2).interval(0.05) == approx(
        (0.1175 - radius, 0.1175 + radius), abs=1e-9
    )


def test_weighted_periods_become_one_series():
    sums, weights = np.bincount(PERIODS, WEIGHTS * DIFFERENCES), np.bincount(PERIODS, WEIGHTS)
    series = mean_tests.linearise(sums, weights)
    assert series.mean() == approx(0.1292647059)
    assert series[:3] == approx([0.06912629758, 0.1625519031, 0.1392301038])
    assert series.std() / np.sqrt(8) == approx(0.02803025, abs=1e-8)
    test = mean_tests.ewc_test(series, 2)
    assert (test.statistic, test.p_value) == approx((4.392437773, 0.04812045615), abs=1e-8)


@pytest.mark.parametrize(
    ("ends", "expected"),
    [
        (np.arange(1, 7), (1, 0)),
        (np.arange(5, 11), (5, 0)),
        ([1, 4, 3, 4, 5, 6], (3, 1)),
        (range(6), (1, 0)),
    ],
)
def test_overlap(ends, expected):
    assert mean_tests.overlap_of(np.arange(6), np.array(ends)) == expected


@pytest.mark.parametrize(
    ("periods", "overlap", "count"),
    [
        (0, 1, 0),
        (20, 1, 2),
        (21, 1, 3),
        (44, 5, 2),
        (45, 5, 3),
        (999, 1, 39),
        (1000, 1, 40),
        (3375, 1, 90),
        (8000, 1, 160),
    ],
)
def test_the_number_of_cosines(periods, overlap, count):
    assert mean_tests.term_count(periods, overlap) == count


@given(st.integers(1, 10**6), st.integers(0, 40), st.booleans())
def test_moving_sums_give_the_sum_of_autocovariances(seed, lags, bartlett):
    series = np.random.default_rng(seed).normal(size=41)
    centred, overlap = series - series.mean(), lags + 1
    expected = sum(
        (1 - bartlett * abs(lag) / overlap) * centred[abs(lag) :] @ centred[: 41 - abs(lag)] / 41
        for lag in range(-lags, overlap)
    )
    assert mean_tests.kernel_variance(series, overlap, bartlett=bartlett) == approx(expected)


@pytest.mark.parametrize("overlap", [1, 2, 7])
def test_hln_agrees_with_scores(overlap):
    series = np.convolve(np.random.default_rng(3).normal(0.1, 1, 200), np.ones(overlap), "valid")
    table = xarray.DataArray(
        [series], dims=["lead", "time"], coords={"lead": [0], "h": ("lead", [overlap])}
    )
    theirs = diebold_mariano(table, "lead", "h", method="HLN", statistic_distribution="t")
    test = mean_tests.hln_test(series, overlap, mean_tests.kernel_variance(series, overlap))
    assert test.statistic == approx(theirs["dm_test_stat"].item())
    assert test.interval(0.05) == approx((theirs["ci_lower"].item(), theirs["ci_upper"].item()))


def test_the_joint_test():
    covariate = np.array([1, 0, 2, 1, 3, 0, 2, 3, 2, 0, 1, 1])
    found = mean_tests.joint_test(np.stack([DIFFERENCES, DIFFERENCES * covariate]), 4)
    assert found == approx((5.1212461783, 0.1078269413))
    assert mean_tests.joint_test(DIFFERENCES[None], 4) == approx((3.621702654**2, 0.02232345639))
    assert mean_tests.joint_test(np.stack([DIFFERENCES, 3 * DIFFERENCES]), 4) is None


def test_a_p_value_is_never_zero():
    assert 0 < mean_tests.MeanTest(1, 1e-9, 160).p_value < 1e-300
