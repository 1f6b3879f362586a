"""One pair's confidence sequence: where it stands, and how it got there."""

import math
from typing import NamedTuple

import numpy as np

from forecast_ledger.analysis.inference.bets import Bets
from forecast_ledger.analysis.inference.claims import Claims
from forecast_ledger.analysis.inference.conditions import plans_filling
from forecast_ledger.analysis.inference.design import Design
from forecast_ledger.analysis.inference.pair_tests import guarded_sequence, on_the_mean
from forecast_ledger.analysis.inference.totals import Totals
from forecast_ledger.analysis.sample.periods import thinned
from forecast_ledger.records.results.comparisons import Anytime, AnytimePoint
from forecast_ledger.scoring.arrays import Floats, Ints
from forecast_ledger.scoring.inference import guarded, sequences
from forecast_ledger.scoring.inference.differences import Differences
from forecast_ledger.scoring.inference.guarded import Guard, GuardedSequence, Moments

CURVE_POINTS = 200


def anytime_result(claims: Claims, *, confirmatory: bool) -> Anytime:
    """`claims` is of one pair, by one of the sequences."""
    found, plan, exact = claims.found, claims.design.plan, claims.design.method == "range_adaptive"
    (sums, tally), estimate = found.sums(0), found.estimate(0)
    result = Anytime(
        method=plan.anytime,
        approximate=not exact,
        confirmatory=confirmatory,
        periods=int(sums.periods),
        pending_periods=int(tally.pending_periods),
        overlap=claims.design.overlap,
        estimate=estimate if estimate is not None and math.isfinite(estimate) else None,
        interval=found.interval(0),
        better=claims.better(0),
        p_value=found.p_value(0),
        reason=found.reason(0),
    )
    provable = claims.design.bets and not (tally.unbounded_bets or claims.design.overlap_exceeded)
    if provable and result.reason not in ("no_data", "infinite_loss"):
        result.log_e_b_better, result.log_e_a_better = found.log_e[:, 0].tolist()
    if result.interval:
        _add_history(result, claims)
    return result


@np.errstate(all="ignore")
def _add_history(result: Anytime, claims: Claims) -> None:
    issued, design, alpha = claims.issued, claims.design, claims.design.plan.alpha
    cells = issued.differences(claims.pairs, plans_filling(issued.panel.scope))
    sums = Moments(*(part[0].cumsum() for part in Moments.by_period(cells)))
    periods = np.flatnonzero(np.diff(sums.periods, prepend=0))
    shown = periods[thinned(len(periods), CURVE_POINTS)]
    if design.method == "range_adaptive":
        opened = issued.periods.opens.searchsorted(np.maximum.accumulate(issued.periods.ends))
        past = past_wealth(cells, design, opened)
        p_values = past.p_values(design)[0]
        lower, upper = design.mixture.lower_bound(past.wealth[:, :, 0, shown], alpha) * past.units
        upper = -upper
    else:
        sequence = past_guarded(cells, design)
        p_values = sequence.p_values()[0]
        lower, upper = (bound[0, shown] for bound in sequence.bounds(alpha))

    p_values = np.append(p_values[periods[:-1]], result.p_value or 1)
    # The past is of the plan's test alone. With others, only today's verdict can vouch for it.
    retested = claims.was_retested(0)
    if design.method == "range_adaptive" and not retested:
        result.p_value = float(p_values.min())
    if (p_values < alpha).any() and (result.better or not retested):
        result.first_separated_after = int((p_values < alpha).argmax()) + 1
    then = Moments(*(part[shown] for part in sums))
    points = zip(
        shown,
        then.periods,
        then.total / then.weight,
        *on_the_mean(lower, upper, then, design),
        strict=True,
    )
    result.curve = [
        AnytimePoint(
            start=issued.periods.start(period),
            periods=int(count),
            estimate=estimate,
            interval=None if too_early else (low, high),
        )
        for period, count, estimate, low, high, too_early in points
    ]
    result.curve[-1].estimate, result.curve[-1].interval = result.estimate or 0, result.interval


def past_guarded(cells: Differences, design: Design) -> GuardedSequence:
    """The guarded sequence after each period, along the last axis, with today's overlap."""
    own, totals = Moments.by_period(cells), Totals.of(cells, design._replace(proving=False))
    today, (lags, _) = guarded_sequence(totals, design), totals.overlaps()
    sums = Moments(*(part.cumsum(axis=1) for part in own))
    lagged = guarded.lagged_products(np.stack([own.total, own.weight]), lags, running=True)
    guard = Guard(sums, sums.variance(lagged), today.guard.overlap[:, None])
    return GuardedSequence(guard, today.tuning[:, None])


class PastWealth(NamedTuple):
    wealth: Floats
    """By stake, direction, pair and period."""
    units: Floats

    def p_values(self, design: Design) -> Floats:
        return sequences.anytime_p(design.mixture.log_e(self.wealth).max(axis=0))


def past_wealth(cells: Differences, design: Design, opened: Ints) -> PastWealth:
    """The range-adaptive sequence at the moment that each period had fallen due.

    By then `opened` periods had opened, and the later ones count at their worst.
    """
    bets = Bets.of(cells, np.full(len(cells.weights), design.unit), design)
    wealth, places = bets.gains().cumsum(axis=-1), np.arange(len(opened))
    lasts = np.clip(opened - 1, places, places + design.overlap - 1)
    if (lasts > places).any():
        worst = bets.unopened().gains().cumsum(axis=-1)
        wealth += worst[..., lasts] - worst
    return PastWealth(wealth, bets.units)
