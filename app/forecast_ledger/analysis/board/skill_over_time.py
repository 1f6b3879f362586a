"""Skill over time: where the board's origins had put each model after each period."""

from collections.abc import Sequence

import numpy as np

from forecast_ledger.analysis.board.leaderboard import board_losses
from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.sample.periods import thinned
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.results.leaderboards import SkillOverTime
from forecast_ledger.scoring.arrays import Floats

POINTS = 300


@np.errstate(divide="ignore", invalid="ignore")
def skill_over_time(scope: Scope, ranked: Sequence[str]) -> SkillOverTime:
    """The last point of each model is its skill on the board."""
    by_period, score = board_losses(Panel(scope)), scope.plan.primary_score
    shown = thinned(len(by_period.periods), POINTS)

    def so_far(name: str) -> Floats:
        return by_period.of(name).sums[score].cumsum()[shown]

    reference = so_far(BENCHMARK)
    reference[np.isinf(reference) | (reference == 0)] = np.nan
    return SkillOverTime(
        [by_period.periods.start(period) for period in shown.tolist()],
        {model: (1 - so_far(model) / reference).tolist() for model in ranked},
    )
