from itertools import product

import numpy as np
from arch.bootstrap import MCS, CircularBlockBootstrap
from pytest import approx

from forecast_ledger.scoring.inference import mean_tests, model_sets
from forecast_ledger.scoring.inference.model_sets import BlockBootstrap
from tests.support.vectors import A, B, Y

LOSSES = (np.stack([A, B, np.full(12, 0.5), (A + B) / 2]) - Y) ** 2
EVERY_DRAW = BlockBootstrap(np.array(list(product(range(12), repeat=3))), periods=12, length=4)


def p_values(losses, errors, deviations, calibrate=np.asarray):
    means, testable = losses.mean(axis=1), ~np.eye(len(losses), dtype=bool)
    statistics = (means[:, None] - means) / np.where(testable, deviations, 1)
    return model_sets.confidence_set(calibrate(statistics), errors, testable)


def bootstrap_deviations(errors):
    return np.sqrt(np.square(errors[:, None] - errors).mean(axis=-1))


def test_holm_is_that_of_r():
    stated = np.array([0.01, 0.04, 0.03, 0.005, 0.2])
    assert model_sets.holm(stated, 5) == approx([0.04, 0.09, 0.09, 0.025, 0.2])
    assert model_sets.holm(stated, 10) == approx([0.09, 0.28, 0.24, 0.05, 1])


def test_rank_intervals():
    best, worst = model_sets.rank_intervals(3, winners=np.array([0]), losers=np.array([2]))
    assert list(zip(best, worst, strict=True)) == [(1, 2), (1, 3), (2, 3)]


def test_the_classical_set_over_every_possible_draw():
    errors = EVERY_DRAW.errors(LOSSES)
    deviations = bootstrap_deviations(errors)
    assert deviations[0, 1] == approx(0.0264743226)
    assert p_values(LOSSES, errors, deviations) * 1729 == approx([1, 1729, 1, 1])


def test_the_calibrated_set_over_every_possible_draw():
    terms = mean_tests.cosine_terms(LOSSES, 2)
    deviations = mean_tests.long_run_deviation(terms[:, None] - terms) / np.sqrt(12)
    errors = EVERY_DRAW.errors(LOSSES)
    found = p_values(LOSSES, errors, deviations, lambda t: model_sets.normal_scores(t, 2))
    assert found * 1729 == approx([41, 1729, 6, 28])


def test_the_classical_set_is_that_of_arch_on_the_same_draws():
    losses = np.random.default_rng(5).normal(size=(8, 203)) + np.linspace(0, 0.35, 8)[:, None]
    theirs = MCS(losses.T, 0.1, reps=500, block_size=14, bootstrap="circular", seed=1)
    theirs.compute()
    draws = CircularBlockBootstrap(14, np.arange(203), seed=1).bootstrap(500)
    starts = np.array([periods[::14] for (periods,), _ in draws])
    errors = BlockBootstrap(starts, periods=203, length=14).errors(losses)
    found = p_values(losses, errors, bootstrap_deviations(errors))
    expected = theirs.pvalues.sort_index()["Pvalue"].to_numpy()
    assert len(set(expected)) > 4
    # arch does not count the observed sample among the draws.
    assert (found * 501 - 1) / 500 == approx(expected)
