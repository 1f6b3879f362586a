"""Sums each pair's differences and ranges by cell, under a time-averaged plan.

When an outcome becomes known may depend on what it is, so a range must allow for any such time. It
adds up, over the whole window, the least and the most that each instant's difference could be, and
an instant after the outcome adds 0. That takes nothing but the forecasts.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.forecasts.paths import Instants, events_of, lengths, summed
from forecast_ledger.analysis.forecasts.series import by_width
from forecast_ledger.analysis.forecasts.time_averaged import PathForecasters, Steps
from forecast_ledger.analysis.losses.pair_differences import EventGroup, Pair
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.scores import Score
from forecast_ledger.scoring.arrays import Floats, Ints, Outcomes, group_sums, run_starts
from forecast_ledger.scoring.inference.differences import SEALED, SETTLED
from forecast_ledger.scoring.rules.rule import Rule, Widths

_NUMBERS_AT_ONCE = 2**20


class _Scored(NamedTuple):
    """One forecaster's steps, with a row for the loss taken and then the rule's corners."""

    starts: Instants
    table: Floats

    @classmethod
    def of(cls, steps: Steps, rule: Rule, outcomes: Outcomes, widths: Widths) -> "_Scored":
        table = np.zeros((1 + rule.corner_count(widths), len(steps.starts)))
        for places, track in steps.parts:
            for some, forecasts in track.blocks():
                table[0, places[some]], table[1:, places[some]] = rule.loss_and_corners(
                    forecasts, outcomes.take(track.events[some]), widths
                )
        return cls(steps.starts, table)

    def at(self, instants: Instants) -> Floats:
        return self.table.take(self.starts.searchsorted(instants, "right") - 1, axis=1)


# Unclipped log loss may be infinite. Such sums come out as infinite or NaN, and are reported.
@np.errstate(invalid="ignore")
def add_averaged_sums(
    sums: Floats,
    panel: Panel,
    score: Score,
    pairs: Sequence[Pair],
    group: EventGroup,
) -> None:
    """Adds to `sums` as `add_pair_sums` does. The group's forecasts may be of any width."""
    events, weights, states, cells, _ = group
    paths, rule, count = panel.forecasters, panel.scorer.rules[score], sums.shape[-1]
    assert isinstance(paths, PathForecasters)
    sealed, widths = states == SEALED, panel.scope.snapshot.ledger.events.width.values.take(events)
    counted = sealed | paths.track(BENCHMARK).find(events)[0]
    sums[3] += group_sums(cells[counted], weights[counted], count)
    sums[5] += np.bincount(cells[counted], minlength=count)

    names = list(dict.fromkeys(name for pair in pairs for name in pair))
    numbers = widths * sum(paths.path(name).bounds(events)[1] + 1 for name in [*names, BENCHMARK])
    for width, some in by_width(widths):
        same = np.arange(len(events))[some]
        unseen, same = same[sealed[same]], same[(counted & ~sealed)[same]]
        reach = group_sums(cells[unseen], weights[unseen] * rule.widest(width), count)
        sums[1] -= reach
        sums[2] += reach

        same = same[events[same].argsort()]
        for part in np.split(same, run_starts(numbers[same].cumsum() // _NUMBERS_AT_ONCE))[1:]:
            scored = _scored(panel, paths, rule, names, events[part])
            for place, (a, b) in enumerate(pairs):
                own = _by_event(paths, rule, scored[a], scored[b], events[part]) * weights[part]
                own[::3, states[part] != SETTLED] = 0
                for table, values in zip((0, 1, 2, 4), own, strict=True):
                    sums[table, place] += group_sums(cells[part], values, count)


def _scored(
    panel: Panel, paths: PathForecasters, rule: Rule, names: Sequence[str], events: Ints
) -> dict[str, _Scored]:
    steps = {name: paths.steps(name, events) for name in names}
    sizes = [track.widths for own in steps.values() for _, track in own.parts]
    widths = tuple(np.unique(np.concatenate(sizes)).tolist())
    return {
        name: _Scored.of(own, rule, panel.origins.outcomes, widths) for name, own in steps.items()
    }


def _by_event(paths: PathForecasters, rule: Rule, a: _Scored, b: _Scored, events: Ints) -> Floats:
    """Rows for the loss of a less that of b, its least, its most, and the loss of b."""
    starts, windows = np.union1d(a.starts, b.starts), paths.windows
    places, seconds = events.searchsorted(events_of(starts)), b.at(starts)
    gaps = a.at(starts) - seconds
    least, most = rule.extremes(gaps[1:])
    scored, possible = lengths(starts, windows.stopping), lengths(starts, windows.closing)
    rows = [
        (scored, gaps[0]),
        (possible, np.minimum(least, 0)),
        (possible, np.maximum(most, 0)),
        (scored, seconds[0]),
    ]
    return np.array([summed(places, shares, values, len(events)) for shares, values in rows])
