from functools import partial

import numpy as np
import pytest
import xarray
from hypothesis import given, settings
from hypothesis import strategies as st
from model_diagnostics.scoring import LogLoss as TheirLogLoss
from model_diagnostics.scoring import SquaredError, decompose
from pytest import approx
from scores.continuous import murphy_score
from sklearn.isotonic import IsotonicRegression

from forecast_ledger.scoring.calibration import reliability, reliability_bands
from forecast_ledger.scoring.calibration.reliability import Levels
from forecast_ledger.scoring.inference import mean_tests
from forecast_ledger.scoring.rules.brier import Brier
from forecast_ledger.scoring.rules.log_loss import LogLoss
from tests.support.simulated.vectors import WEIGHTS, A, B, Y

BRIER, EQUAL = Brier("half").loss, np.ones(12)
seeds = st.integers(0, 10**9)


def levels_of(forecasts, outcomes, weights):
    order = reliability.sort_order(forecasts)
    return Levels.of_sorted(forecasts[order], outcomes[order], weights[order])


def sample(seed, count=300):
    random = np.random.default_rng(seed)
    forecasts = random.uniform(0.06, 0.94, count).round(random.choice([1, 2, 12]))
    return (
        forecasts,
        (random.random(count) < forecasts**2).astype(int),
        random.uniform(0.1, 3, count),
    )


@pytest.mark.parametrize(
    ("weights", "expected"),
    [
        (EQUAL, (0.011388889, 0.006944444, 0.243055556, 0.009444444, 0.044444444)),
        (WEIGHTS, (0.00501634, 0.008121876, 0.249134948, 0.008529412, 0.047058824)),
    ],
)
def test_murphy_in_two_bins(weights, expected):
    levels = levels_of(A, Y, weights)
    firsts = reliability.bin_bounds(levels, reliability.equal_width_edges(2))[:-1]
    assert reliability.murphy(levels, firsts) == approx(expected, abs=1e-8)


@pytest.mark.parametrize(
    ("loss", "weights", "expected"),
    [
        (BRIER, EQUAL, (0.05, 0.0805555556, 0.2430555556)),
        (BRIER, WEIGHTS, (0.0501470588, 0.0917820069, 0.2491349481)),
        (LogLoss().loss, EQUAL, (0.1372491882, 0.2113266899, 0.679193266)),
        (LogLoss().loss, WEIGHTS, (0.1389511779, 0.2329150174, 0.6914160776)),
    ],
)
def test_corp(loss, weights, expected):
    assert reliability.corp(levels_of(A, Y, weights), loss) == approx(expected, abs=1e-9)


@settings(max_examples=15)
@given(seeds)
def test_corp_agrees_with_model_diagnostics_and_scikit_learn(seed):
    forecasts, outcomes, weights = sample(seed)
    levels = levels_of(forecasts, outcomes, weights)
    for loss, theirs in [(BRIER, SquaredError()), (LogLoss().loss, TheirLogLoss())]:
        table = decompose(outcomes, forecasts, weights=weights, scoring_function=theirs)
        expected = table.select("miscalibration", "discrimination", "uncertainty").row(0)
        assert reliability.corp(levels, loss) == approx(expected, abs=1e-9)
    fit = IsotonicRegression().fit(forecasts, outcomes, weights)
    fitted = np.repeat(levels.recalibrated.values, np.diff(levels.steps, append=len(levels)))
    assert fitted == approx(fit.predict(levels.values))


@given(st.lists(st.floats(0, 1) | st.sampled_from([0.3, 0.1 + 0.2, -0.0, 1.0]), min_size=1))
def test_the_quick_sort_is_a_stable_sort(values):
    assert (
        reliability.sort_order(np.array(values)).tolist()
        == np.argsort(values, stable=True).tolist()
    )


def test_a_forecast_on_an_edge_falls_in_the_bin_that_it_opens():
    levels = levels_of(np.array([0, 0.3, 0.7, 1]), Y[:4], EQUAL[:4])
    bounds = reliability.bin_bounds(levels, reliability.equal_width_edges(10))
    assert np.flatnonzero(np.diff(bounds)).tolist() == [0, 3, 7, 9]


def test_quantile_bins_have_equal_weight_and_keep_ties_together():
    levels = levels_of(np.arange(1, 13) / 20, Y, EQUAL)
    assert reliability.quantile_edges(levels, 3).tolist() == [0, 0.25, 0.45, 1]
    assert reliability.quantile_edges(levels_of(EQUAL / 2, Y, EQUAL), 3).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("forecasts", "expected"), [(A, (1 / 6, 1 / 3, 5 / 12, 1 / 4)), (B, (1 / 8, 0, 1 / 12, 1 / 6))]
)
def test_the_murphy_diagram(forecasts, expected):
    thresholds = np.array([0.25, 0.4, 0.5, 0.75])
    assert reliability.murphy_diagram(levels_of(forecasts, Y, EQUAL), thresholds) == approx(
        expected
    )


def test_the_murphy_diagram_agrees_with_scores_and_its_area_is_the_brier_score():
    forecasts, outcomes, weights = sample(1)
    levels, thresholds = levels_of(forecasts, outcomes, np.ones(300)), np.arange(21) / 20
    arrays = xarray.DataArray(forecasts), xarray.DataArray(outcomes)
    theirs = murphy_score(*arrays, thresholds.tolist(), functional="expectile", alpha=0.5)
    assert reliability.murphy_diagram(levels, thresholds) == approx(4 * theirs["total"].to_numpy())

    levels = levels_of(forecasts, outcomes, weights)
    corners = np.concatenate([[0], levels.values, [1]])
    heights = reliability.murphy_diagram(levels, (corners[1:] + corners[:-1]) / 2)
    assert heights @ np.diff(corners) == approx(
        np.average(BRIER(forecasts, outcomes), weights=weights)
    )


@pytest.mark.parametrize(
    ("hits", "size", "expected"),
    [
        (4, 6, (0.2999933151, 0.9032285889)),
        (0, 5, (0, 0.4344824648)),
        (2, 5, (0.1176207742, 0.7692757187)),
    ],
)
def test_wilson_is_that_of_statsmodels_and_r(hits, size, expected):
    normal = mean_tests.quantile(0.05, None)
    assert reliability_bands.wilson(hits / size, size, normal) == approx(expected, abs=1e-9)


def test_copies_of_one_event_in_a_period_count_as_about_one():
    outcomes = np.random.default_rng(1).integers(2, size=2000)

    def size(outcomes, copies):
        periods = np.arange(2000).repeat(copies)
        return reliability_bands.clustered_size(
            outcomes.repeat(copies), np.ones(len(periods)), periods, period_count=2000, overlap=2
        )

    assert size(outcomes, 10) == approx(2000, rel=0.4)
    assert size(outcomes, 1) <= 2000
    assert size(outcomes * 0, 10) == 1000


@pytest.mark.parametrize("budget", [10**6, 10])
def test_the_band_of_a_constant_forecast_is_binomial(budget):
    levels, weights = levels_of(np.full(400, 0.5), np.arange(400) % 2, np.ones(400)), np.ones(400)
    band = partial(reliability_bands.consistency_band, loss=BRIER, alpha=0.1, seed=0, budget=budget)
    independent, shared = (band(levels, weights, np.arange(400) // size) for size in (1, 16))
    assert (independent.lower[0], independent.upper[0]) == approx((0.459, 0.541), abs=0.01)
    assert (shared.lower[0], shared.upper[0]) == approx((0.34, 0.66), abs=0.04)
    assert (independent.p_value, independent.draws) == (1, 999 if budget > 10 else 199)
