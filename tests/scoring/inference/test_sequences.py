from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from forecast_ledger.scoring.inference import sequences
from forecast_ledger.scoring.inference.sequences import STAKES, Mixture
from forecast_ledger.scoring.rules.brier import Brier
from forecast_ledger.scoring.rules.log_loss import LogLoss
from forecast_ledger.scoring.rules.ranked_probability import RankedProbability
from tests.support.simulated.vectors import DIFFERENCES, A, B

seeds = st.integers(0, 10**9)


def gaps_of(a, b):
    return Brier("half").possible(a) - Brier("half").possible(b)


def unknown(lows, highs, *, sealed):
    return sequences.worst_gains(lows, lows, highs, highs, np.full(len(lows), sealed))


@pytest.mark.parametrize(
    ("repeats", "pending", "mixture", "log_e", "interval"),
    [
        (1, 0, Mixture(1, True), (0.696159225, -0.627706293), (-0.093605671, 0.327051659)),
        (10, 0, Mixture(1, True), (18.580384048, -1.21792636), (0.063582901, 0.187086662)),
        (10, 2, Mixture(3, True), (4.156472822, -0.905987117), (0.005898118, 0.241207142)),
        (10, 0, Mixture(1, False), (17.887236867, -1.911073541), (0.060199944, 0.192480167)),
    ],
)
def test_known_values(repeats, pending, mixture, log_e, interval):
    for sign, expected_log_e, bound in zip([1, -1], log_e, interval, strict=True):
        gaps = sign * gaps_of(A, B)
        lows, highs = gaps.min(axis=0), gaps.max(axis=0)
        wealth = repeats * sequences.gains(sign * DIFFERENCES, lows, highs).sum(axis=1)
        wealth += unknown(lows, highs, sealed=False)[:, :pending].sum(axis=1)
        assert mixture.log_e(wealth) == approx(expected_log_e, abs=1e-8)
        assert sign * mixture.lower_bound(wealth, 0.05) / (12 * repeats) == approx(bound, abs=1e-8)


@given(seeds)
def test_over_all_outcome_paths_the_expected_e_value_is_at_most_one(seed):
    a, b, truth = np.random.default_rng(seed).random((3, 7))
    gaps, paths = gaps_of(a, b), np.array(list(product([0, 1], repeat=7)))
    differences = gaps[paths, np.arange(7)]
    wealth = sequences.gains(differences, gaps.min(axis=0), gaps.max(axis=0)).sum(axis=-1)
    expected_sum = (gaps[0] * (1 - truth) + gaps[1] * truth).sum()
    e_values = np.exp(Mixture(1, True).log_e(wealth - STAKES[:, None] * expected_sum))
    assert 0.1 < np.where(paths, truth, 1 - truth).prod(axis=1) @ e_values <= 1 + 1e-12


@given(seeds)
def test_a_sealed_period_is_worth_no_more_than_any_that_it_could_hide(seed):
    widest = np.array([2 ** np.random.default_rng(seed).uniform(-5, 5)])
    lows, highs = np.random.default_rng(seed + 1).random((2, 200)) ** 0.2 * widest
    hidden = unknown(-lows, highs, sealed=False)
    assert (unknown(-widest, widest, sealed=True) <= hidden).all()


@pytest.mark.parametrize("scale", [1e-9, 0.05, 1, 1e50])
def test_total_gains_are_the_gains_added_up(scale):
    random = np.random.default_rng(0)
    lows, differences, highs = np.sort(random.uniform(-scale, scale, (3, 4, 3000)), axis=0)
    for part in (lows, differences, highs):
        part[0], part[1, ::3] = 0, 0
    # As many of the largest losses as this would underflow in one product.
    lows[2], differences[2], highs[2] = -0.8, -0.8, 0.8
    totals = sequences.total_gains(differences, lows, highs)
    for side, steps in enumerate([(differences, lows, highs), (-differences, -highs, -lows)]):
        assert totals[:, side] == approx(sequences.gains(*steps).sum(axis=-1), 1e-11, 1e-11)


@given(seeds, st.integers(2, 7))
def test_the_possible_losses_are_the_rules_under_each_outcome(seed, width):
    forecasts = np.random.default_rng(seed).dirichlet(np.ones(width), 5)
    for rule in [Brier("mean"), LogLoss(clip=0.1), RankedProbability()]:
        expected = [rule.loss(forecasts, np.full(5, outcome)) for outcome in range(width)]
        assert rule.possible(forecasts) == approx(np.array(expected))
