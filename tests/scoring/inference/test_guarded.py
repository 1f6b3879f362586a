import numpy as np
import pytest
from pytest import approx

from forecast_ledger.scoring.inference import guarded
from forecast_ledger.scoring.inference.differences import OVERDUE, SETTLED, Differences
from forecast_ledger.scoring.inference.guarded import Guard, GuardedSequence, Moments
from forecast_ledger.scoring.rules.brier import Brier
from tests.support.simulated.vectors import A, B, Y


def sequence(a, b, y, *, a_period=1, windows=1, overdue=0, tightest_at=None):
    """Of one pair, with a cell for each event."""
    places, ones = np.arange(len(y)), np.ones((1, len(y)))
    gaps, windows = Brier().possible(a) - Brier().possible(b), np.broadcast_to(windows, len(y))
    tables = gaps[y, places] * (places >= overdue), gaps.min(axis=0), gaps.max(axis=0)
    states = np.where(places < overdue, OVERDUE, SETTLED)
    cells = Differences(
        *(t[None] for t in tables), ones, ones, ones, places // a_period, windows, states
    )
    own, distinct = Moments.by_period(cells), np.unique(windows, return_counts=True)
    lags, overlap = guarded.overlaps(distinct[0], distinct[1][None])
    sums = Moments(*(part.sum(axis=1) for part in own))
    variance = sums.variance(guarded.lagged_products(np.stack([own.total, own.weight]), lags))
    tuning = guarded.tuning(overlap, own.weight, tightest_at=tightest_at, alpha=0.05)
    return GuardedSequence(Guard(sums, variance, overlap), tuning)


def repeated(times):
    return (np.tile(column, times) for column in (A, B, Y))


@pytest.mark.parametrize(
    ("found", "design", "sums", "result"),
    [
        (
            sequence(*repeated(10)),
            (120, 1, 100, 12.429856830),
            (14.1, 2.121, -0.040878341),
            (0.068664181, 0.162692556, 0.000000867),
        ),
        (
            sequence(
                *repeated(50), a_period=4, windows=np.where(np.arange(600) == 5, 40, 3), overdue=2
            ),
            (150, 3, 150, 13.369223455),
            (70.31, 2.990359333, -0.110987846),
            (0.083285461, 0.129811911, 0.000007639),
        ),
        (
            sequence(np.full(100, 0.002), np.full(100, 0.018), np.zeros(100, int)),
            (100, 1, 100, 13.369223455),
            (-0.032, 0, 0.01568),
            (-0.00032, 0.001566822, 0.849055697),
        ),
    ],
)
def test_known_values(found, design, sums, result):
    guard, bounds = found.guard, np.divide(found.bounds(0.05), found.guard.moments.weight)
    periods = [guard.effective_periods, guard.overlap, found.tuning, found.threshold(0.05)]
    assert np.ravel(periods) == approx(design, abs=1e-9)
    assert np.ravel([guard.moments.total, guard.variance, guard.lean]) == approx(sums, abs=1e-9)
    assert np.ravel([*bounds, found.p_values()]) == approx(result, abs=1e-9)


@np.errstate(invalid="ignore")
def test_twelve_periods_give_no_interval():
    found = sequence(*repeated(1))
    assert np.ravel([found.threshold(0.05), found.p_values()]) == approx(
        [56.978070169, 0.798305697]
    )
    assert np.ravel(found.bounds(0.05)).tolist() == [-np.inf, np.inf]


def test_the_boundary_is_that_of_confseq():
    threshold = sequence(*repeated(10), tightest_at=250).threshold(0.05)
    assert np.sqrt(threshold * 2.121) / 120 == approx(0.0374995377, abs=1e-9)


@pytest.mark.parametrize("seed", range(20))
def test_the_interval_ends_at_0_when_the_level_is_the_p_value(seed):
    random = np.random.default_rng(seed)
    truth = random.beta(1, 1 + seed, 1200)
    wrong, y = truth ** random.choice([0.4, 4]), (random.random(1200) < truth).astype(int)
    a, b = (truth, wrong)[:: random.choice([1, -1])]
    found = sequence(a, b, y, a_period=4, windows=1 + seed % 3, overdue=seed % 2)
    if (p_value := found.p_values()) < 1:
        assert np.abs(found.bounds(p_value)).min() == approx(0, abs=1e-7)
    else:
        assert np.sign(np.ravel(found.bounds(0.5))).tolist() == [-1, 1]
