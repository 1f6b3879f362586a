"""How many of a board's forecasts an outside authority shows to have been made in time."""

from collections.abc import Mapping

import numpy as np

from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.records.times import NEVER


def count_in_time(scope: Scope, proven: Mapping[int, int]) -> tuple[int, int]:
    """How many forecasts are scored, and how many of them existed by their deadline.

    `proven` gives, for some sizes of the log, an instant by which it had reached them. Forecasts
    that are scored through a pool or as the benchmark count too.
    """
    panel, plan, stored = Panel(scope), scope.plan, scope.snapshot.ledger.forecasts
    members = {pool.id: pool.members for pool in plan.combinations}
    models = [plan.benchmark_model] if plan.benchmark_model else []
    scored = np.zeros(scope.snapshot.forecast_count, bool)
    for name in {*panel.ranked, *models}:
        used = panel.scored & panel.covered(name)
        for model in members.get(name, [name]):
            scored[panel.forecasters.rows(model, used)] = True

    sizes = sorted(proven)
    # A timestamp also covers every earlier entry, whatever an earlier timestamp says.
    times = np.minimum.accumulate([NEVER, *(proven[size] for size in reversed(sizes))])[::-1]
    rows = np.flatnonzero(scored)
    existed_by = times[np.searchsorted(sizes, stored.position.values[rows], "right")]
    return len(rows), int(
        np.count_nonzero(existed_by <= scope.deadlines[stored.event.values[rows]])
    )
