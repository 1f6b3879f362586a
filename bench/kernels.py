"""The statistics, against the libraries that specialise in them."""

from functools import partial

import numpy as np
import scoringrules
from model_diagnostics.scoring import SquaredError, decompose

from bench import figures
from bench.figures import timed
from forecast_ledger.analysis.forecasts.series import NUMBERS_AT_ONCE
from forecast_ledger.scoring.calibration import reliability
from forecast_ledger.scoring.rules.brier import Brier
from forecast_ledger.scoring.rules.crps import Crps
from forecast_ledger.scoring.rules.weighted_interval import WeightedInterval
from tests.support.quantities import HUB_LEVELS

ROUNDS = 7


def compare():
    random = np.random.default_rng(1)
    forecasts = random.beta(2, 2, 1_000_000)
    outcomes = (random.random(len(forecasts)) < forecasts**1.1).astype(int)
    _race("CORP decomposition, 1M forecasts", _corp, _their_corp, forecasts, outcomes, target=3)

    outcomes, quantiles = (
        random.normal(size=1_000_000),
        np.sort(random.normal(size=(1_000_000, 23))),
    )
    ours = partial(_in_blocks, WeightedInterval(levels=tuple(HUB_LEVELS)).loss)
    _race("WIS, 1M forecasts of 23 quantiles", ours, their_wis, quantiles, outcomes, target=2)
    outcomes, samples = outcomes[:200_000], random.normal(size=(200_000, 100))
    ours = partial(_in_blocks, lambda draws, y: Crps().loss(np.sort(draws), y))
    _race("CRPS, 200,000 forecasts of 100 samples", ours, _their_crps, samples, outcomes, target=2)


def _race(work, ours, theirs, *data, target):
    np.testing.assert_allclose(ours(*data), theirs(*data), rtol=1e-6)
    contestants = [lambda side=side: timed(partial(side, *data))[0] for side in (ours, theirs)]
    figures.print_times(work, *figures.in_turns(ROUNDS, *contestants), target=target)


def _corp(forecasts, outcomes):
    order = reliability.sort_order(forecasts)
    levels = reliability.Levels.of_sorted(forecasts[order], outcomes[order], np.ones(len(order)))
    return tuple(reliability.corp(levels, Brier("half").loss))


def _their_corp(forecasts, outcomes):
    table = decompose(outcomes, forecasts, scoring_function=SquaredError())
    return table.select("miscalibration", "discrimination", "uncertainty").row(0)


def _in_blocks(loss, forecasts, outcomes):
    """As a track gives them to a rule."""
    step = NUMBERS_AT_ONCE // forecasts.shape[1]
    parts = (slice(first, first + step) for first in range(0, len(outcomes), step))
    return np.concatenate([loss(forecasts[some], outcomes[some]) for some in parts])


def their_wis(quantiles, outcomes):
    """Compiled by numba, which is its fastest back end."""
    median, lower, upper = quantiles[:, 11], quantiles[:, :11], quantiles[:, :11:-1]
    alphas = 2 * np.array(HUB_LEVELS[:11])
    return scoringrules.weighted_interval_score(
        outcomes, median, lower, upper, alphas, backend="numba"
    )


def _their_crps(samples, outcomes):
    return scoringrules.crps_ensemble(outcomes, samples, estimator="qd", backend="numba")
