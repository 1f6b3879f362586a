"""How far a reliability curve strays by chance, when events share periods and overlap."""

import math
from typing import NamedTuple

import numpy as np

from forecast_ledger.scoring.arrays import Floats, Ints, group_sums
from forecast_ledger.scoring.calibration import reliability
from forecast_ledger.scoring.calibration.reliability import Levels, Loss
from forecast_ledger.scoring.inference import mean_tests

BAND_POINTS = 101
MOST_LEVELS = 1_000
_FEWEST_DRAWS, _MOST_DRAWS = 199, 999


class Band(NamedTuple):
    forecasts: Floats
    lower: Floats
    upper: Floats
    draws: int
    p_value: float


def wilson(frequency: float, size: float, quantile: float) -> tuple[float, float]:
    """Wilson's (1927) interval for a probability."""
    pull = quantile**2 / size
    radius = math.sqrt(pull * frequency * (1 - frequency) + pull**2 / 4)
    lower, upper = ((frequency + pull / 2 + side * radius) / (1 + pull) for side in (-1, 1))
    return (max(lower, 0) if frequency > 0 else 0.0, min(upper, 1) if frequency < 1 else 1.0)


def independent_size(weights: Floats) -> float:
    """How many equal weights would be as informative as these."""
    relative = weights / weights.max()
    return float(relative.sum() ** 2 / np.square(relative).sum())


def clustered_size(
    outcomes: Ints, weights: Floats, periods: Ints, *, period_count: int, overlap: int
) -> float:
    """How many independent events would tell as much as one bin's do. The rule is ours."""
    shares = weights / weights.sum()
    frequency = float((shares * outcomes).sum())
    surprises = group_sums(periods, shares * (outcomes - frequency), period_count)
    terms = mean_tests.cosine_terms(surprises, mean_tests.term_count(period_count, overlap))
    deviation = float(mean_tests.long_run_deviation(terms))
    if outcomes.min() == outcomes.max() or deviation <= mean_tests.NOISE * shares.max():
        return max(1, np.count_nonzero(np.bincount(periods)) / overlap)
    size = frequency * (1 - frequency) / (period_count * deviation**2)
    return min(size, independent_size(weights))


def consistency_band(
    levels: Levels,
    weights: Floats,
    runs: Ints,
    *,
    loss: Loss,
    alpha: float,
    seed: int,
    budget: int,
) -> Band:
    """Refits the curve to outcomes drawn as if the forecasts were true.

    `weights` and `runs` are for each forecast, in sorted order, and forecasts of one run share a
    random number. `budget` is about how many outcomes may be drawn in all. To keep within it, near
    values are merged and then fewer draws are made.
    """
    most = MOST_LEVELS if len(runs) * _MOST_DRAWS <= budget else BAND_POINTS
    merged = levels if len(levels) <= most else _merge(levels, most)
    run_count = int(runs.max()) + 1
    sizes = np.diff(merged.starts, append=len(runs))
    cells, of_forecast = np.unique(
        np.repeat(np.arange(len(merged)), sizes) * run_count + runs, return_inverse=True
    )
    of_level, cell_runs = np.divmod(cells, run_count)
    cell_weights, chances = group_sums(of_forecast, weights), merged.values[of_level]
    firsts = of_level.searchsorted(np.arange(len(merged)))
    totals = np.add.reduceat(cell_weights, firsts)

    shown = np.unique(np.linspace(0, len(merged) - 1, BAND_POINTS).round().astype(np.intp))
    draws = min(max(budget // len(cells), _FEWEST_DRAWS), _MOST_DRAWS)
    generator, curves = np.random.default_rng(seed), np.empty((draws, len(shown)))
    observed, as_bad = _miscalibration(merged, loss), 0
    for curve in curves:
        happened = generator.random(run_count).take(cell_runs) < chances
        hits = np.add.reduceat(cell_weights * happened, firsts)
        drawn = Levels(merged.values, totals, hits, merged.starts)
        curve[:] = drawn.recalibrated.values[drawn.steps.searchsorted(shown, "right") - 1]
        as_bad += _miscalibration(drawn, loss) >= observed - mean_tests.NOISE
    lower, upper = np.quantile(curves, [alpha / 2, 1 - alpha / 2], axis=0)
    return Band(merged.values[shown], lower, upper, draws, (1 + as_bad) / (1 + draws))


def _miscalibration(levels: Levels, loss: Loss) -> float:
    return levels.mean_loss(loss) - levels.recalibrated.mean_loss(loss)


def _merge(levels: Levels, most: int) -> Levels:
    """Runs of levels, none of which is either wide or heavy."""
    edges = reliability.equal_width_edges(most // 2), reliability.quantile_edges(levels, most // 2)
    bounds = [reliability.bin_bounds(levels, some) for some in edges]
    return levels.pooled(np.unique(np.concatenate(bounds))[:-1])
