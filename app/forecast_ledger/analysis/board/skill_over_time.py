"""Skill over time: where the board's origins had put each model after each period."""

from collections.abc import Sequence

import numpy as np

from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.losses.by_period import PeriodLosses, board_losses
from forecast_ledger.analysis.sample.periods import thinned
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.results.leaderboards import SkillOverTime
from forecast_ledger.scoring.arrays import Floats

POINTS = 300


@np.errstate(divide="ignore", invalid="ignore")
def skill_over_time(scope: Scope, ranked: Sequence[str]) -> SkillOverTime:
    """The last point of each model is its skill on the board."""
    panel, score = Panel(scope), scope.plan.primary_score
    board = board_losses(panel)
    shown = thinned(len(board.periods), POINTS)

    def so_far(by_period: PeriodLosses, name: str) -> Floats:
        reached = by_period.periods.numbers.searchsorted(board.periods.numbers[shown], "right")
        return np.append(0, by_period.of(name).sums[score].cumsum()).take(reached)

    def skill(model: str) -> list[float]:
        by_period = board
        if panel.pairwise:
            by_period = PeriodLosses(panel, panel.sample(model, BENCHMARK, board=True)[0], [score])
        reference = so_far(by_period, BENCHMARK)
        reference[np.isinf(reference) | (reference == 0)] = np.nan
        skills: list[float] = (1 - so_far(by_period, model) / reference).tolist()
        return skills

    starts = [board.periods.start(period) for period in shown.tolist()]
    return SkillOverTime(starts, {model: skill(model) for model in ranked})
