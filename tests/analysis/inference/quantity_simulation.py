"""How often the tests err on quantities.

`python -m tests.analysis.inference.quantity_simulation` prints the figures in the manual. In each
world one model is too low or too narrow, and the other is just so much too high or too wide that
their expected losses are equal at every event. Their differences are therefore skewed.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import optimize, special, stats

from forecast_ledger.scoring.inference.differences import SETTLED, Differences
from forecast_ledger.scoring.rules.crps import Crps
from forecast_ledger.scoring.rules.point_errors import AbsoluteError, SquaredError
from forecast_ledger.scoring.rules.quantity_rule import QuantityRule
from forecast_ledger.scoring.rules.weighted_interval import WeightedInterval
from forecast_ledger.scoring.scales import Scale
from tests.analysis.inference.simulation import FIXED_SIZES, false_alarms
from tests.support.quantities import HUB_LEVELS

_OUTCOMES, _EVENTS_AT_ONCE = 100_000, 1_000_000
WIS = WeightedInterval(levels=tuple(HUB_LEVELS))


@dataclass(frozen=True)
class World:
    name: str
    rule: QuantityRule
    law: object
    """The distribution of an outcome, before it is multiplied by the size of its place."""
    events: int = 1
    window: int = 1
    size_spread: float = 0
    """The deviation of the logarithms of the places' sizes."""
    waves: float = 1
    """How many times larger every place is at the peak of a 52-period wave than in its trough."""

    @property
    def windows(self):
        return (self.window,)

    @cached_property
    def table(self):
        """For equally likely outcomes, the differences and b's losses. Then the range."""
        outcomes, rule = self.law.ppf((np.arange(_OUTCOMES) + 0.5) / _OUTCOMES), self.rule
        if isinstance(rule, SquaredError | AbsoluteError):
            middle = (np.mean if rule.id == "squared_error" else np.median)(rule.scale(outcomes))
            best = np.array([np.interp(middle, rule.scale(outcomes), outcomes)])
        else:
            best = self.law.ppf(rule.levels_of(len(rule.levels) or 20))

        def loss(factor):
            return rule.loss(np.tile(best * factor, (_OUTCOMES, 1)), outcomes)

        a = loss(0.6)
        factor = optimize.brentq(lambda factor: loss(factor).mean() - a.mean(), 1, 10, xtol=1e-9)
        corners = rule.corners(np.outer([0.6, factor], best), (len(best),))
        return a - loss(factor), loss(factor), *rule.extremes(corners[:, :1] - corners[:, 1:])

    def draw(self, random, runs, periods):
        """Places share 30% of their luck, and an event's is the sum of its window's."""
        shocks = random.standard_normal((runs, periods + self.window - 1, self.events + 1))
        shocks = 0.3**0.5 * shocks[..., :1] + 0.7**0.5 * shocks[..., 1:]
        luck = sum(shocks[:, lag : lag + periods] for lag in range(self.window)) / self.window**0.5
        drawn = np.minimum((special.ndtr(luck) * _OUTCOMES).astype(int), _OUTCOMES - 1)
        wave = self.waves ** (np.sin(np.arange(periods)[:, None] * np.pi / 52) ** 2)
        sizes = wave * random.lognormal(0, self.size_spread, (runs, 1, self.events))
        sizes = sizes**2 if self.rule.id == "squared_error" else sizes
        gaps, losses, low, high = self.table
        tables = [
            gaps[drawn] * sizes,
            low * sizes,
            high * sizes,
            sizes**0,
            losses[drawn] * sizes,
            sizes**0,
        ]
        keys = np.arange(periods), np.full(periods, self.window), np.full(periods, SETTLED)
        return Differences(*(table.sum(axis=-1) for table in tables), *keys)


COUNTS, SPARSE = stats.nbinom(0.7, 0.7 / 10.7), stats.nbinom(0.1, 0.1 / 0.6)
PLACES = {"events": 20, "size_spread": 2}
WORLDS = [
    World("Skewed counts, WIS", WIS, COUNTS),
    World("The same, 10 a period, 4-period windows", WIS, COUNTS, 10, 4),
    World("Counts that are mostly 0, WIS", WIS, SPARSE),
    World("Student's t with 2 degrees of freedom, CRPS", Crps(), stats.t(2)),
    World("Pareto tail of index 1.2, CRPS", Crps(), stats.pareto(1.2)),
    World("The same, absolute error", AbsoluteError(), stats.pareto(1.2)),
    World("20 places of very different size, WIS", WIS, COUNTS, **PLACES),
    World(
        "The same in 100-fold waves, 4-period windows", WIS, COUNTS, window=4, waves=100, **PLACES
    ),
    World("Normal outcomes, squared error", SquaredError(), stats.norm(1)),
    World("Student's t with 3 degrees of freedom, squared error", SquaredError(), stats.t(3, 1)),
    World("Skewed counts, squared error", SquaredError(), COUNTS),
    World("20 places of very different size, squared error", SquaredError(), COUNTS, **PLACES),
    World(
        "Log-normal outcomes with a deviation of 2, squared error", SquaredError(), stats.lognorm(2)
    ),
    World("The same, 10 a period, 4-period windows", SquaredError(), stats.lognorm(2), 10, 4),
    World(
        "The same, one a period, under `log1p`", SquaredError(Scale("log1p", 0)), stats.lognorm(2)
    ),
    World(
        "The same, with a `range` of 0 to 1,000",
        SquaredError(Scale("none", 0, 1e3)),
        stats.lognorm(2),
    ),
    World("Log-normal with a deviation of 3, squared error", SquaredError(), stats.lognorm(3)),
    World("Pareto tail of index 1.5, squared error", SquaredError(), stats.pareto(1.5)),
]


def batches(world, runs, periods):
    most = max(min(_EVENTS_AT_ONCE // (periods * world.events), 50), 1)
    for first in range(0, runs, most):
        random = np.random.default_rng([first, *world.name.encode()])
        yield world.draw(random, min(most, runs - first), periods)


def main():
    print("| World | Range-adaptive | Guarded |", *(f"Final at {n} |" for n in FIXED_SIZES))
    for world in WORLDS:
        exact_runs = 0 if world.rule.unbounded else 300
        rates = false_alarms(world, 2000, exact_runs=exact_runs, batches=batches)
        cells = ("none |" if rate is None else f"{100 * rate:.1f} |" for rate in rates)
        print(f"| {world.name} |", *cells, flush=True)


if __name__ == "__main__":
    main()
