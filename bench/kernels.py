"""The statistics, against the libraries that specialise in them."""

from functools import partial

import numpy as np
from arch.bootstrap import MCS
from model_diagnostics.scoring import SquaredError, decompose
from pytest import approx

from bench import figures
from bench.figures import timed
from forecast_ledger.scoring.calibration import reliability
from forecast_ledger.scoring.inference import model_sets
from forecast_ledger.scoring.rules.brier import Brier

ROUNDS = 7


def compare():
    random = np.random.default_rng(1)
    forecasts = random.beta(2, 2, 1_000_000)
    outcomes = (random.random(len(forecasts)) < forecasts**1.1).astype(int)
    _race("CORP decomposition, 1M forecasts", _corp, _their_corp, forecasts, outcomes, target=3)
    losses = random.normal(size=(20, 5000)) + np.repeat([0, 0.2], 10)[:, None]
    _race("Model confidence set, 20 models, 5,000 periods", _set, _their_set, losses, target=2)


def _race(work, ours, theirs, *data, target):
    assert ours(*data) == approx(theirs(*data))
    contestants = [lambda side=side: timed(partial(side, *data))[0] for side in (ours, theirs)]
    figures.print_times(work, *figures.in_turns(ROUNDS, *contestants), target=target)


def _corp(forecasts, outcomes):
    order = reliability.sort_order(forecasts)
    levels = reliability.Levels.of_sorted(forecasts[order], outcomes[order], np.ones(len(order)))
    return tuple(reliability.corp(levels, Brier("half").loss))


def _their_corp(forecasts, outcomes):
    table = decompose(outcomes, forecasts, scoring_function=SquaredError())
    return table.select("miscalibration", "discrimination", "uncertainty").row(0)


def _set(losses):
    """The classical set, which is what arch computes, with fresh draws each time."""
    (models, periods), means = losses.shape, losses.mean(axis=1)
    model_sets.seeded_bootstrap.cache_clear()
    length = model_sets.block_length(periods, 1)
    errors = model_sets.seeded_bootstrap(periods, length, 1).errors(losses)
    products = errors @ errors.T / model_sets.DRAWS
    variances = np.diag(products)[:, None] + np.diag(products) - 2 * products + np.eye(models)
    statistics = (means[:, None] - means) / np.sqrt(variances)
    p_values = model_sets.confidence_set(statistics, errors, ~np.eye(models, dtype=bool))
    return np.flatnonzero(p_values > 0.01).tolist()


def _their_set(losses):
    length = model_sets.block_length(losses.shape[1], 1)
    found = MCS(losses.T, 0.01, model_sets.DRAWS, length, bootstrap="circular", seed=1)
    found.compute()
    return sorted(found.included)
