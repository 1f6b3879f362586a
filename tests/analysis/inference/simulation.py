"""How often the product's tests err, and how soon they decide.

`python -m tests.analysis.inference.simulation` prints the figures in the manual. Each run is a
row of the tables that the product's tests take, as each pair of models is on a board.
"""

import sys
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from forecast_ledger.analysis.inference.design import Design
from forecast_ledger.analysis.inference.pair_tests import findings
from forecast_ledger.analysis.inference.sequence_history import past_guarded, past_wealth
from forecast_ledger.analysis.inference.totals import Totals
from forecast_ledger.records.sent.plans import Plan
from forecast_ledger.scoring.inference.differences import OVERDUE, SETTLED, Differences
from forecast_ledger.scoring.rules.quantity_rule import QuantityRule
from tests.analysis.inference import worlds
from tests.support.studies import PLAN

ALPHA, LOOKS, FIXED_SIZES = 0.05, 1000, (30, 100, 365)
_EVENTS_AT_ONCE = 500_000


def differences(world, draw):
    """A cell for each period and window, and another for its overdue events if there are any."""
    shape, rule, windows = draw.outcomes.shape, world.rule, world.windows
    a, b = (rule.possible(own.reshape(-1, *own.shape[3:])) for own in (draw.a, draw.b))
    gaps, taken = a - b, draw.outcomes.reshape(1, -1).astype(np.intp)
    weights, overdue = np.broadcast_to(draw.weights, shape), np.broadcast_to(draw.overdue, shape)
    realised = (np.take_along_axis(own, taken, 0).reshape(shape) * ~overdue for own in (gaps, b))
    gap, loss = realised
    ends = (end.reshape(shape) for end in (gaps.min(axis=0), gaps.max(axis=0)))
    tables = [*(weights * part for part in (gap, *ends, 1, loss)), np.ones(shape)]
    states = {SETTLED: ~overdue, OVERDUE: overdue} if overdue.any() else {SETTLED: True}

    def summed(table):
        parts = [
            (table * own).reshape(*shape[:2], len(windows), -1).sum(-1) for own in states.values()
        ]
        return np.stack(parts, axis=-1).reshape(shape[0], -1)

    keys = np.meshgrid(np.arange(shape[1]), windows, list(states), indexing="ij")
    return Differences(*map(summed, tables), *(key.ravel() for key in keys))


def design(world, method):
    overlap, rule = max(world.windows), world.rule
    scale = {"unbounded": rule.unbounded, "any_size": isinstance(rule, QuantityRule)}
    return Design(method, Plan(**PLAN), overlap, overlap, **scale)


@np.errstate(all="ignore")
def looks(world, cells, method):
    """By run and period, whether a reader would see a verdict."""
    own = design(world, method)
    if method == "asymptotic":
        return past_guarded(cells, own).p_values() < ALPHA
    opened = np.minimum(np.arange(cells.periods[-1] + 1) + own.overlap, cells.periods[-1] + 1)
    return past_wealth(cells, own, opened).p_values(own) < ALPHA


def final(world, cells, periods):
    """By run, whether the final test on the first periods gives a verdict."""
    cells, own = (
        Differences(*(part[..., cells.periods < periods] for part in cells)),
        design(world, "ewc"),
    )
    return findings(Totals.of(cells, own), own, np.full(len(cells.weights), ALPHA)).decided


def batches(world, runs, periods):
    most = max(min(_EVENTS_AT_ONCE // (periods * world.events), 50), 1)
    for first in range(0, runs, most):
        random = np.random.default_rng([first, *world.name.encode()])
        yield differences(world, world.draw(random, min(most, runs - first), periods))


def false_alarms(world, runs, *, exact_runs, periods=LOOKS, batches=batches):
    """The shares of runs with a verdict: ever, by each sequence, and then by each final test."""
    exact, guarded, finals = [], [], []
    for cells in batches(world, runs, periods):
        if len(exact) < exact_runs:
            exact.extend(looks(world, cells, "range_adaptive").any(axis=1))
        guarded.extend(looks(world, cells, "asymptotic").any(axis=1))
        finals.append([final(world, cells, size) for size in FIXED_SIZES])
    return [np.mean(exact) if exact else None, np.mean(guarded), *np.hstack(finals).mean(axis=1)]


def times_to_a_verdict(world, samples):
    """By method and run, how many periods it took. It is infinite if there was none."""
    seen = [
        [looks(world, cells, method) for method in ("range_adaptive", "asymptotic")]
        for cells in samples
    ]
    return np.hstack(
        [np.where(np.any(own, axis=2), np.argmax(own, axis=2) + 1, np.inf) for own in seen]
    )


def baseball_times(folder):
    """In games, for each pair of forecasters, with a period for each day."""
    games = pd.read_csv(Path(folder) / "mlb-2010-2019" / "mlb_2010_2019.csv")
    names = ["fivethirtyeight", "fivethirtyeight_old", "constant", "laplace", "k29", "vegas"]
    days = pd.factorize(games["date"], sort=True)[0]
    pairs = list(combinations(names, 2))
    a, b = (np.array([games[pair[side]] for pair in pairs])[..., None] for side in (0, 1))
    world = worlds.World("Baseball", None)
    cells = differences(
        world, worlds.Draw(a, b, np.broadcast_to(games["y"].to_numpy()[:, None], a.shape))
    )
    times = times_to_a_verdict(world, [cells._replace(periods=days)])
    played = np.append(np.bincount(days).cumsum(), np.inf)
    return played[np.nan_to_num(times - 1, posinf=-1).astype(int)]


def _print_times(name, times):
    exact, guarded = np.median(times, axis=1)
    print(
        f"| {name} | {times.shape[1]} | {exact:,.0f} | {guarded:,.0f} | {guarded / exact:.2f} |",
        flush=True,
    )


def main(data_folder=None):
    print("| World | Range-adaptive | Guarded |", *(f"Final at {n} |" for n in FIXED_SIZES))
    for world in worlds.EQUAL:
        rates = false_alarms(world, 2000 if world.events <= 20 else 1000, exact_runs=300)
        print(f"| {world.name} |", *(f"{100 * rate:.1f} |" for rate in rates), flush=True)
    print("\n| Shape | Runs | Range-adaptive | Guarded | Ratio |")
    for world, periods in worlds.UNEQUAL:
        runs = 200 if periods * world.events <= 200_000 else 60
        _print_times(world.name, times_to_a_verdict(world, batches(world, runs, periods)))
    if data_folder:
        _print_times("Baseball by day, in games", baseball_times(data_folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
