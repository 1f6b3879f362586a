"""How often the product raises a false alarm about models that are equally good.

`python -m tests.analysis.inference.simulation [RUNS]` prints the figures in the manual.
"""

import sys
from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter
from scipy.special import ndtr

from forecast_ledger.analysis.comparison.pair import diebold_mariano
from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.inference.sequence_history import anytime_result
from forecast_ledger.analysis.losses.by_period import PeriodLosses
from forecast_ledger.analysis.losses.steps import IssuedOrigins
from tests.support.array_studies import ArrayStudy

PERSISTENCE, FIXED_DAYS, LOOKS = 0.9, 250, 1000
PAIR = ("a", "b")


@dataclass(frozen=True)
class World:
    """Staggered events start an hour apart, and each outcome moves the odds of the next."""

    events_a_day: int
    window_days: int = 1
    staggered: bool = False

    def __str__(self):
        shape = "staggered" if self.staggered else f"{self.window_days}-day windows"
        return f"{self.events_a_day} a day, {shape}"

    def noise(self, random, days):
        """Standard normal, and correlated 0.5 across a day's events."""
        common, own = random.normal(size=(days, 1)), random.normal(size=(days, self.events_a_day))
        return (common + own) / np.sqrt(2)

    def drift(self, random, days, deviation):
        shocks = self.noise(random, days)
        shocks[1:] *= np.sqrt(1 - PERSISTENCE**2)
        return deviation * lfilter([1], [1, -PERSISTENCE], shocks, axis=0)

    def draw(self, random, days):
        """The signal, whose normal distribution function is the true chance, and the outcomes."""
        signal, window = self.drift(random, days, 0.5), self.window_days
        if self.staggered:
            luck = random.normal(size=signal.shape)
            for hour in range(1, self.events_a_day):
                signal[:, hour] += np.where(signal[:, hour - 1] + luck[:, hour - 1] > 0, 0.6, -0.6)
        else:
            shocks = self.noise(random, days + window).cumsum(axis=0)
            luck = (shocks[window:] - shocks[:-window]) / np.sqrt(window)
        return signal, (signal + luck > 0).astype(int)

    def study(self, models, outcomes, plan=None, mode="live"):
        hours = np.arange(self.events_a_day) * self.staggered
        days = (np.arange(len(outcomes))[:, None] + hours / 24).ravel()
        horizon = 1 / 48 if self.staggered else self.window_days
        models = {name: forecasts.ravel() for name, forecasts in models.items()}
        study = ArrayStudy(days, models, plan, horizon=horizon, mode=mode)
        return study.resolve(outcomes.ravel(), day=len(outcomes) + self.window_days)


PANEL, STAGGERED = World(10, 5), World(10, staggered=True)
WORLDS = [World(1), World(10), World(1, 5), PANEL, STAGGERED]


def _exchangeable(world, run, names):
    random = np.random.default_rng([1, run])
    signal, outcomes = world.draw(random, FIXED_DAYS)
    models = {name: ndtr(signal + world.drift(random, FIXED_DAYS, 0.3)) for name in names}
    return world.study(models, outcomes, mode="retrospective"), models, outcomes


def fixed_alarm(world, run):
    panel = Panel(_exchangeable(world, run, PAIR)[0].scope())
    tallies = PeriodLosses(panel, panel.scored, ["brier"])
    return diebold_mariano(tallies, PAIR, "brier", "ewc", 0.05).p_value < 0.05


def naive_alarm(world, run):
    """A t-test that takes the events to be independent."""
    _, models, outcomes = _exchangeable(world, run, PAIR)
    differences = (models["a"] - outcomes) ** 2 - (models["b"] - outcomes) ** 2
    return abs(differences.mean()) > 1.96 * differences.std() / np.sqrt(differences.size)


def set_alarm(world, run):
    return not all(
        row.possibly_best for row in _exchangeable(world, run, "abcde")[0].rows().values()
    )


def _sequence(world, run, plan):
    """The two models err by as much on opposite sides, so neither is ever expected to lead."""
    random = np.random.default_rng([2, run])
    signal, outcomes = world.draw(random, LOOKS)
    truth = ndtr(signal)
    room = np.minimum(truth, 1 - truth)
    error = np.clip(world.drift(random, LOOKS, 0.05), -room, room)
    study = world.study({"a": truth + error, "b": truth - error}, outcomes, plan)
    result = anytime_result(IssuedOrigins(Panel(study.scope()), "brier"), PAIR, confirmatory=True)
    assert (result.periods, result.reason) == (LOOKS, None)
    return result


def live_alarm(world, run):
    """With the overlap registered, which leaves the least margin."""
    return (
        _sequence(world, run, {"max_overlap": world.window_days}).first_separated_after is not None
    )


def asymptotic_alarm(world, run):
    """Its curve has a point for every fifth day."""
    curve = _sequence(world, run, {"anytime": "asymptotic"}).curve
    return any(point.interval and not point.interval[0] < 0 < point.interval[1] for point in curve)


def rate(alarm, world, runs):
    return sum(alarm(world, run) for run in range(runs)) / runs


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 2000
    shares = {naive_alarm: 1, fixed_alarm: 1, set_alarm: 4, live_alarm: 2, asymptotic_alarm: 4}
    print(
        "World", *(f"{alarm.__name__} ({runs // n} runs)" for alarm, n in shares.items()), sep=" | "
    )
    for world in WORLDS:
        rates = (f"{rate(alarm, world, runs // n):.1%}" for alarm, n in shares.items())
        print(world, *rates, sep=" | ", flush=True)
