"""Skill over time: where the board's origins had put each model after each period."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

from forecast_ledger.analysis.leaderboard import board_tallies
from forecast_ledger.analysis.panel import Panel
from forecast_ledger.analysis.periods import thinned
from forecast_ledger.analysis.scope import Scope
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.scoring.arrays import Floats

POINTS = 300


class Progress(NamedTuple):
    starts: list[datetime]
    skill: dict[str, Floats]
    """On the primary score, up to and including each of those periods. NaN where undefined."""


@np.errstate(divide="ignore", invalid="ignore")
def skill_over_time(scope: Scope, ranked: Sequence[str]) -> Progress:
    """The last point of each model is its skill on the board."""
    tallies, score = board_tallies(Panel(scope)), scope.plan.primary_score
    shown = thinned(len(tallies.periods), POINTS)

    def so_far(name: str) -> Floats:
        return tallies.of(name).sums[score].cumsum()[shown]

    reference = so_far(BENCHMARK)
    reference[np.isinf(reference) | (reference == 0)] = np.nan
    return Progress(
        [tallies.periods.start(period) for period in shown.tolist()],
        {model: 1 - so_far(model) / reference for model in ranked},
    )
