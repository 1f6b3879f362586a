"""The statistics, against the libraries that specialise in them."""

from functools import partial

import numpy as np
from model_diagnostics.scoring import SquaredError, decompose
from pytest import approx

from bench import figures
from bench.figures import timed
from forecast_ledger.scoring.calibration import reliability
from forecast_ledger.scoring.rules.brier import Brier

ROUNDS = 7


def compare():
    random = np.random.default_rng(1)
    forecasts = random.beta(2, 2, 1_000_000)
    outcomes = (random.random(len(forecasts)) < forecasts**1.1).astype(int)
    _race("CORP decomposition, 1M forecasts", _corp, _their_corp, forecasts, outcomes, target=3)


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
