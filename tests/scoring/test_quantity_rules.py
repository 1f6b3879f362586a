"""The rules for quantities, against scoringrules and against their definitions."""

import numpy as np
import pytest
import scoringrules
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from forecast_ledger.scoring.pools import mixture
from forecast_ledger.scoring.rules.crps import Crps, FairCrps
from forecast_ledger.scoring.rules.point_errors import AbsoluteError, SquaredError
from forecast_ledger.scoring.rules.weighted_interval import WeightedInterval
from forecast_ledger.scoring.scales import Scale
from tests.support.quantities import LEVELS

numbers = st.one_of(st.integers(-3, 3).map(float), st.floats(-1e3, 1e3))
levels = st.sets(st.integers(1, 99), min_size=1, max_size=9).map(lambda own: np.sort([*own]) / 100)
scales = st.sampled_from([Scale(), Scale("log1p", 0), Scale("sqrt", 0, 50), Scale("none", -2, 9)])


def rows(least, most=None):
    return st.lists(numbers, min_size=least, max_size=most or least).map(lambda own: np.sort([own]))


def close(expected):
    return approx(expected, rel=1e-9, abs=1e-9)


@given(levels, numbers, st.data())
def test_the_weighted_interval_score_agrees_with_scoringrules(levels, y, data):
    quantiles, y = data.draw(rows(len(levels))), np.array([y])
    expected = scoringrules.crps_quantile(y, quantiles, levels, backend="numpy")
    assert WeightedInterval(levels=tuple(levels)).loss(quantiles, y) == close(expected)


@given(rows(2, 12), numbers)
def test_both_forms_of_the_crps_agree_with_scoringrules(samples, y):
    for rule, estimator in ((Crps(), "nrg"), (FairCrps(), "fair")):
        expected = scoringrules.crps_ensemble([y], samples, estimator=estimator, backend="numpy")
        assert rule.loss(samples, np.array([y])) == close(expected)


@given(
    st.sets(st.integers(1, 49), min_size=1, max_size=5), st.booleans(), numbers, scales, st.data()
)
def test_the_parts_add_up_to_the_score(lower, median, y, scale, data):
    own = sorted(n / 100 for n in {*lower, *(100 - n for n in lower), *[50] * median})
    rule, quantiles = WeightedInterval(scale, tuple(own)), data.draw(rows(len(own)))
    [parts] = rule.parts(quantiles, np.array([y]))
    assert rule.symmetric
    assert parts.min() >= 0
    assert [parts.sum()] == close(rule.loss(quantiles, np.array([y])))


def test_levels_that_are_not_symmetric_still_have_their_central_intervals():
    rule = WeightedInterval(levels=(0.05, 0.3, 0.5, 0.7, 0.9))
    assert (rule.symmetric, rule.central_intervals) == (False, [(1, 3)])


def extremes(rule, a, b):
    widths = tuple({a.shape[1], b.shape[1]})
    assert len(rule.corners(a, widths)) == rule.corner_count(widths)
    return [end.item() for end in rule.extremes(rule.corners(a, widths) - rule.corners(b, widths))]


def test_the_range_of_the_worked_example():
    a, b = np.array([[10.0, 14, 20, 26, 40]]), np.array([[12.0, 18, 22, 24, 30]])
    assert extremes(WeightedInterval(levels=tuple(LEVELS)), a, b) == approx([-3.32, 1.48])


@pytest.mark.parametrize("kind", [WeightedInterval, Crps, FairCrps, AbsoluteError])
@given(levels, scales, st.data())
def test_a_difference_is_least_and_most_at_the_values_of_the_two_forecasts(
    kind, levels, scale, data
):
    by_level = kind is WeightedInterval
    rule = kind(scale, tuple(levels) if by_level else ())
    a, b = (data.draw(rows(len(levels)) if by_level else rows(2, 7)) for _ in "ab")
    ys = np.concatenate([a[0], b[0], [-1e4, 1e4]])
    gaps = rule.loss(a.repeat(len(ys), axis=0), ys) - rule.loss(b.repeat(len(ys), axis=0), ys)
    assert extremes(rule, a, b) == close([gaps.min(), gaps.max()])
    assert np.abs(gaps).max() <= rule.widest(a.shape[1]) + 1e-9


def test_a_difference_of_squared_errors_has_ends_only_within_a_range():
    a, b = np.array([[3.0]]), np.array([[5.0]])
    assert extremes(SquaredError(), a, b) == [-np.inf, np.inf]
    assert extremes(SquaredError(), a, a) == [0, 0]
    assert extremes(SquaredError(Scale("none", 0, 10)), a, b) == [9 - 25, 49 - 25]


def test_a_vast_sample_does_not_round_the_others_away():
    samples = np.array([[-1e100, 1, 5, 1e100]])
    assert FairCrps().loss(samples, np.array([2.0])) == approx([2 / 3])


@pytest.mark.parametrize(
    ("weights", "expected"),
    [([1, 1], [1, 1, 1, 2, 2, 3, 3, 3, 4, 4, 9, 9]), ([2, 3], [1, 2, 3, 4, 9]), ([1, 0], [1, 3])],
)
def test_a_mixture_gives_each_member_its_weight_however_many_samples_it_has(weights, expected):
    assert mixture([np.array([[1.0, 3]]), np.array([[2.0, 4, 9]])], weights).tolist() == [expected]
