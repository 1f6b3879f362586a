"""One pair's confidence sequence: where it stands, and how it got there."""

import math
from typing import NamedTuple

import numpy as np

from forecast_ledger.analysis.inference import anytime
from forecast_ledger.analysis.losses.pair_differences import Pair
from forecast_ledger.analysis.losses.steps import IssuedOrigins, Steps
from forecast_ledger.analysis.sample.periods import thinned
from forecast_ledger.records.results.comparisons import Anytime, AnytimePoint
from forecast_ledger.scoring.arrays import Floats, Ints
from forecast_ledger.scoring.inference import sequences

CURVE_POINTS = 200


class PastSequence(NamedTuple):
    """The range-adaptive sequence at the moment that each resolved period had fallen due."""

    periods: Ints
    wealth: Floats
    """By stake, direction and period."""
    estimates: Floats
    scales: Floats
    """What turns a bound on the sum into a bound on the mean."""


def anytime_result(issued: IssuedOrigins, pair: Pair, *, confirmatory: bool) -> Anytime:
    plan = issued.panel.scope.plan
    found = anytime.sequential_findings(issued, [pair], "comparison")
    reason, interval, exact = found.reasons[0], found.interval(0), plan.anytime == "range_adaptive"
    estimate = float(found.estimates[0])
    result = Anytime(
        method=plan.anytime,
        approximate=not exact,
        confirmatory=confirmatory,
        periods=int(found.periods[0]),
        pending_periods=int(found.pending[0]),
        overlap=issued.periods.overlap,
        estimate=estimate if reason != "no_data" and math.isfinite(estimate) else None,
        interval=interval,
        p_value=found.p_value(0),
        reason=reason,
    )
    if exact and result.p_value is not None:
        result.log_e_b_better, result.log_e_a_better = found.log_e[:, 0].tolist()
    if interval is None:
        return result
    result.better = pair[1] if interval[0] > 0 else pair[0] if interval[1] < 0 else None
    steps = issued.steps([pair], slice(0, len(issued.periods)))
    if exact:
        _add_history(result, issued, replay(issued, steps))
    else:
        result.curve = _asymptotic_curve(issued, steps)
    result.curve[-1].estimate, result.curve[-1].interval = estimate, interval
    return result


def replay(issued: IssuedOrigins, steps: Steps) -> PastSequence:
    """At each moment, the later periods that had already opened count at their worst."""
    staked, periods = anytime.bets(steps, np.array([issued.unit])), issued.periods
    resolved = np.flatnonzero(steps.resolved[0])
    opened = periods.opens.searchsorted(np.maximum.accumulate(periods.ends))[resolved]
    opened = np.maximum(opened, resolved + 1)
    wealth = staked.gains(steps)[:, :, 0].cumsum(axis=-1)[..., resolved]
    if (opened > resolved + 1).any():
        worst = staked.worst(steps, ...)[:, :, 0].cumsum(axis=-1)
        wealth += worst[..., opened - 1] - worst[..., resolved]
    weights = steps.weights[0, resolved].cumsum()
    estimates = steps.differences[0, resolved].cumsum() / weights
    return PastSequence(resolved, wealth, estimates, staked.units[0] / weights)


def _add_history(result: Anytime, issued: IssuedOrigins, past: PastSequence) -> None:
    mixture, alpha = anytime.mixture(issued), issued.panel.scope.plan.alpha
    p_values = sequences.anytime_p(mixture.log_e(past.wealth).max(axis=0))
    p_values[-1] = min(p_values[-1], result.p_value or 1)
    result.p_value = float(p_values.min())
    if result.p_value < alpha:
        result.first_separated_after = int((p_values < alpha).argmax()) + 1
    shown = thinned(len(past.periods), CURVE_POINTS)
    lower, upper = mixture.lower_bound(past.wealth[..., shown], alpha) * past.scales[shown]
    result.curve = [
        AnytimePoint(
            start=issued.periods.start(past.periods[place]),
            periods=place + 1,
            estimate=past.estimates[place],
            interval=(low, -high),
        )
        for place, low, high in zip(shown.tolist(), lower.tolist(), upper.tolist(), strict=True)
    ]


def _asymptotic_curve(issued: IssuedOrigins, steps: Steps) -> list[AnytimePoint]:
    plan, periods = issued.panel.scope.plan, issued.periods
    boundary = sequences.NormalMixture(plan.alpha, plan.tightest_at)
    prefix = anytime.resolved_prefix(steps.weights[0], steps.pending[0])
    series = np.stack([steps.differences[0], steps.weights[0], steps.losses[0]])[:, prefix]
    points = []
    for place in thinned(len(prefix), CURVE_POINTS).tolist():
        differences, weights, losses = series[:, : place + 1]
        mean, deviation, reason = anytime.asymptotic_estimate(
            differences, weights, losses, periods.overlap
        )
        radius = float(boundary.radius(np.array(deviation), np.array(place + 1.0)))
        point = AnytimePoint(
            start=periods.start(prefix[place]),
            periods=place + 1,
            estimate=mean,
            interval=None if reason else (mean - radius, mean + radius),
        )
        points.append(point)
    return points
