import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn import metrics

from forecast_ledger.scoring.arrays import weighted_mean
from forecast_ledger.scoring.pools import linear_pool, log_odds_pool
from forecast_ledger.scoring.rules.brier import Brier
from forecast_ledger.scoring.rules.log_loss import LogLoss
from forecast_ledger.scoring.rules.ranked_probability import RankedProbability

RULES = {
    "brier": Brier("sum").loss,
    "log": LogLoss().loss,
    "rps": RankedProbability().loss,
}
seeds = st.integers(0, 10**9)


@given(seeds, st.integers(2, 7))
def test_weighted_scores_agree_with_scikit_learn(seed, classes):
    random = np.random.default_rng(seed)
    forecasts, outcomes = random.dirichlet(np.ones(classes), 30), random.integers(classes, size=30)
    weights = random.random(30)
    options = {"sample_weight": weights, "labels": range(classes)}
    stated = forecasts[:, 1] if classes == 2 else forecasts
    assert weighted_mean(RULES["brier"](stated, outcomes), weights) == approx(
        metrics.brier_score_loss(outcomes, stated, scale_by_half=False, **options)
    )
    assert weighted_mean(LogLoss().loss(stated, outcomes), weights) == approx(
        metrics.log_loss(outcomes, stated, **options)
    )


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
@given(seed=seeds, classes=st.integers(2, 7))
def test_only_the_truth_has_the_least_expected_loss(rule, seed, classes):
    truth, other = np.random.default_rng(seed).dirichlet(np.ones(classes), 2)

    def expected(stated):
        return truth @ rule(np.tile(stated, (classes, 1)), np.arange(classes))

    assert expected(truth) < expected(other)


@pytest.mark.parametrize(("stated", "expected"), [(0.7, 0.21), (0.9, 0.25)])
def test_expected_brier_when_the_truth_is_seventy_percent(stated, expected):
    losses = Brier("half").loss(np.array([stated, stated]), np.array([1, 0]))
    assert losses @ [0.7, 0.3] == approx(expected)


def test_log_loss_keeps_the_digits_of_a_tiny_probability():
    losses = LogLoss().loss(np.array([1e-20, 1e-20, 1.0]), np.array([0, 1, 1]))
    assert losses == approx([1e-20, 46.0517018599, 0], rel=1e-10, abs=0)
    assert not np.signbit(losses).any()


def test_an_infinite_loss_of_no_weight_does_not_count():
    assert weighted_mean(np.array([np.inf, 0.5]), np.array([0.0, 2.0])) == 0.5
    assert weighted_mean(np.array([np.inf]), np.array([0.0])) is None


def test_log_odds_pools():
    binary = log_odds_pool([np.array([0.6, 0.4, 0]), np.array([0.8, 0.3, 1])], [1, 1], clip=1e-6)
    assert binary == approx([0.710102051, 0.348331477, 0.5])
    rows = [np.array([[0.7, 0.2, 0.1]]), np.array([[0.1, 0.6, 0.3]])]
    pooled = log_odds_pool(rows, [1, 1], clip=1e-6)
    assert pooled[0] == approx([0.337386354, 0.441742431, 0.220871215])


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
@given(seed=seeds)
def test_a_linear_pool_never_loses_more_than_its_members_on_average(rule, seed):
    random = np.random.default_rng(seed)
    members, weights = random.dirichlet(np.ones(3), (4, 10)), random.random(4)
    outcomes = random.integers(3, size=10)
    average = np.average([rule(member, outcomes) for member in members], axis=0, weights=weights)
    assert (rule(linear_pool(members, weights), outcomes) <= average + 1e-12).all()


@pytest.mark.parametrize(
    ("stated", "clip", "expected"),
    [(1, 1e-17, True), (0.93, 0.07, False), (0.07, 0.07, False), (0.930001, 0.07, True)],
)
def test_a_forecast_counts_as_clipped_only_beyond_the_clip(stated, clip, expected):
    both = LogLoss(clip).clipped(np.full(2, stated, float), np.array([0, 1]))
    assert both.tolist() == [expected] * 2
