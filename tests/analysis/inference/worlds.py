"""Simulated studies of two models, drawn for many runs at once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter
from scipy.special import ndtr

from forecast_ledger.scoring.rules.brier import Brier
from forecast_ledger.scoring.rules.log_loss import LogLoss
from forecast_ledger.scoring.rules.ranked_probability import RankedProbability
from forecast_ledger.scoring.rules.rule import Rule

BRIER, LOG = Brier("half"), LogLoss(clip=1e-6)


class Draw(NamedTuple):
    """By run, period and event. Forecasts of several outcomes have one more axis."""

    a: np.ndarray
    b: np.ndarray
    outcomes: np.ndarray
    weights: np.ndarray | float = 1.0
    overdue: np.ndarray | bool = False


@dataclass(frozen=True)
class World:
    """An event happens if its signal plus its luck is above 0. Signals and errors are AR(1)."""

    name: str
    models: Callable[["World", np.random.Generator, tuple], Draw]
    events: int = 1
    windows: tuple[int, ...] = (1,)
    """The events of a period are split evenly among them."""
    shared_luck: float = 0
    shared_signal: float = 0
    persistence: float = 0.5
    rule: Rule = BRIER

    def draw(self, random, runs, periods):
        return self.models(self, random, (runs, periods, self.events))

    def drift(self, random, shape, deviation):
        shocks = _correlated(random, shape, self.shared_signal)
        shocks[:, 1:] *= np.sqrt(1 - self.persistence**2)
        return deviation * lfilter([1], [1, -self.persistence], shocks, axis=1)

    def luck(self, random, shape):
        """Standard normal: the scaled sum of the shocks of an event's window."""
        (runs, periods, events), longest = shape, max(self.windows)
        sums = _correlated(
            random, (runs, periods + longest, events // len(self.windows)), self.shared_luck
        ).cumsum(axis=1)
        lucks = [(sums[:, h : periods + h] - sums[:, :periods]) / np.sqrt(h) for h in self.windows]
        return np.concatenate(lucks, axis=2)

    def truth(self, random, shape):
        """The true chances, and the outcomes."""
        signal = self.drift(random, shape, 0.5)
        return ndtr(signal), signal + self.luck(random, shape) > 0


def _correlated(random, shape, correlation):
    common = random.normal(size=(*shape[:2], 1))
    return np.sqrt(correlation) * common + np.sqrt(1 - correlation) * random.normal(size=shape)


def unequal(a_error, b_error):
    def models(world, random, shape):
        signal = world.drift(random, shape, 0.5)
        a, b = (ndtr(signal + world.drift(random, shape, size)) for size in (a_error, b_error))
        return Draw(a, b, signal + world.luck(random, shape) > 0)

    return models


def mirrored(size=lambda world, random, shape: 0.05):
    """The two err by as much on opposite sides, so that neither is ever expected to lead."""

    def models(world, random, shape):
        chances, outcomes = world.truth(random, shape)
        room = np.minimum(chances, 1 - chances)
        error = world.drift(random, shape, 1) * size(world, random, shape)
        error = error.clip(-room, room)
        return Draw(chances + error, chances - error, outcomes)

    return models


def _growing(world, random, shape):
    return np.where(np.arange(shape[1]) < 100, 0.01, 0.1)[:, None]


def _clustered(world, random, shape):
    return 0.03 * np.exp(lfilter([0.22], [1, -0.975], random.normal(size=(*shape[:2], 1)), axis=1))


def around(chance, a, b):
    def models(world, random, shape):
        return Draw(np.full(shape, a), np.full(shape, b), ndtr(world.luck(random, shape)) < chance)

    return models


def rare(chance):
    return around(chance, 0.2 * chance, 1.8 * chance)


def hidden_shock(world, random, shape):
    """Each is the bolder on half of the events, but a's risks all come true together."""
    shock, own = random.random((*shape[:2], 1)) < 0.02, random.random(shape) < 0.02
    half = np.broadcast_to(np.arange(shape[2]) % 2 == 0, shape)
    return Draw(
        np.where(half, 0.004, 0.036), np.where(half, 0.036, 0.004), np.where(half, shock, own)
    )


def log_equal(bolder):
    """Two forecasts, and the true chance at which their expected log losses are equal."""

    def models(world, random, shape):
        a, b = (ndtr(own).clip(1e-5, 1 - 1e-5) for own in bolder(world, random, shape))
        no, yes = LOG.possible(a.ravel()) - LOG.possible(b.ravel())
        chances = np.divide(no, no - yes, out=a.ravel().copy(), where=no != yes).reshape(shape)
        return Draw(a, b, ndtr(world.luck(random, shape)) < chances)

    return models


def _heavy_tails(world, random, shape):
    signal = world.drift(random, shape, 1)
    return (signal + 0.3 * random.standard_t(3, shape) for _ in "ab")


def _overconfident(world, random, shape):
    signal = world.drift(random, shape, 2)
    return 2 * signal, signal


def three_outcomes(world, random, shape):
    """Mirrored errors, which cancel under any quadratic score."""
    signal = world.drift(random, shape, 0.5)
    below = ndtr(np.stack([-0.4 - signal, 0.4 - signal], axis=-1))
    chances = np.diff(below, prepend=0, append=1)
    error = np.stack([world.drift(random, shape, 0.05) for _ in range(3)], axis=-1)
    error -= error.mean(axis=-1, keepdims=True)
    error /= np.maximum(np.abs(error) / chances, 1).max(axis=-1, keepdims=True)
    outcomes = np.digitize(signal + world.luck(random, shape), [-0.4, 0.4])
    return Draw(chances + error, chances - error, outcomes)


def rare_third_outcome(world, random, shape):
    a, b = (np.broadcast_to([0.5 - p / 2, 0.5 - p / 2, p], (*shape, 3)) for p in (0.002, 0.018))
    return Draw(a, b, np.digitize(ndtr(world.luck(random, shape)), [0.495, 0.99]))


def heavy_days(world, random, shape):
    weights = np.where(random.random((*shape[:2], 1)) < 0.03, 100.0, 1.0)
    return mirrored()(world, random, shape)._replace(weights=weights)


def unsent_noes(world, random, shape):
    """One model always says more than the other, so leaving out noes would favour it."""
    chances, outcomes = world.truth(random, shape)
    error = np.minimum(np.minimum(chances, 1 - chances), 0.05)
    overdue = ~outcomes & (random.random(shape) < 0.1)
    return Draw(chances + error, chances - error, outcomes, overdue=overdue)


_PANEL = {"shared_luck": 0.5, "shared_signal": 0.5, "persistence": 0.9}
_HUB = {"shared_luck": 0.3, "shared_signal": 0.2, "persistence": 0.7}

PANEL = World("10 a day, 5-day windows", mirrored(), 10, (5,), **_PANEL)
RARE = World("Events of 1%", rare(0.01))
SHOCK = World("Hidden rare shock", hidden_shock, 100)
EQUAL = [
    World("1 a day", mirrored()),
    World("10 a day, correlated, persistent", mirrored(), 10, **_PANEL),
    PANEL,
    World("1 a day, 20-day windows", mirrored(), 1, (20,)),
    World("Weekly, 5 places by 4 horizons", mirrored(), 20, (1, 2, 3, 4), **_HUB),
    World("50 a period, nearly independent", mirrored(), 50, shared_luck=0.02),
    World("0.55 against 0.45 on a coin", around(0.5, 0.55, 0.45)),
    World("Disagreement grows tenfold on day 100", mirrored(_growing)),
    World("Clustered volatility, 5-day windows", mirrored(_clustered), 1, (5,)),
    World("Log loss, heavy tails", log_equal(_heavy_tails), rule=LOG),
    World("Log loss, one model overconfident", log_equal(_overconfident), rule=LOG),
    World("Events of 10%", rare(0.1)),
    RARE,
    World("All happen together on 2% of days", rare(0.02), 10, shared_luck=1),
    World("The same, with 5-day windows", rare(0.02), 10, (5,), shared_luck=1),
    World("Windows of 1, 2 and 10 days", mirrored(), 6, (1, 2, 10), **_PANEL),
    World("3% of days weigh 100 times as much", heavy_days),
    World("A tenth of the noes never sent", unsent_noes, 10),
    World("Three outcomes, Brier", three_outcomes, 3, shared_luck=0.3, rule=Brier("sum")),
    World(
        "Three outcomes, ranked, 3-day windows",
        three_outcomes,
        3,
        (3,),
        0.3,
        rule=RankedProbability(),
    ),
    World("A third outcome of 1%, ranked", rare_third_outcome, rule=RankedProbability()),
    SHOCK,
]

UNEQUAL = [
    (World("1 a day", unequal(0.35, 0.15)), 4000),
    (World("15 a day", unequal(0.25, 0.15), 15, (1,), 0.1, 0.1), 1500),
    (World("10 a day, 5-day windows", unequal(0.35, 0.15), 10, (5,), **_PANEL), 7000),
    (World("500 a day, 5-day windows", unequal(0.3, 0.15), 500, (5,), 0.3, 0.3, 0.9), 3000),
    (World("Weekly, 50 places by 4 horizons", unequal(0.7, 0.25), 200, (1, 2, 3, 4), **_HUB), 800),
    (World("Rounds of 500", unequal(0.55, 0.3), 500, (1,), 0.05, 0.1), 200),
]
"""Each with how many periods to draw."""
