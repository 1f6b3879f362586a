"""Tests a rule's net, period by period, in the ways that the board tests a difference in loss."""

import math
from typing import NamedTuple

import numpy as np

from forecast_ledger.analysis.forecasts.series import by_width
from forecast_ledger.analysis.inference import anytime, pair_tests
from forecast_ledger.analysis.losses.steps import Steps
from forecast_ledger.analysis.trading.trades import RuleTrades
from forecast_ledger.records.results.decisions import ProfitTest
from forecast_ledger.records.times import to_micros
from forecast_ledger.scoring.arrays import Floats, Ints
from forecast_ledger.scoring.inference import mean_tests, sequences


class Tested(NamedTuple):
    test: ProfitTest
    gains: bool = False
    """The direction that the p-value is for."""


def profit_test(book: RuleTrades, other: RuleTrades | None) -> Tested:
    """Of one rule's net less another's, or less nothing."""
    scope = book.settlement.scope
    signed = [(book, 1), *([(other, -1)] if other else [])]
    steps, fixed = _steps(signed), pair_tests.sampled_once(scope)
    exact = not fixed and scope.plan.anytime == "range_adaptive"
    nets, origins, pending = steps.differences[0], steps.weights[0], steps.pending[0]
    if fixed or exact:
        counted = np.flatnonzero(steps.resolved[0])
    else:
        counted = anytime.resolved_prefix(origins, pending)
    test = ProfitTest(
        against=other.rule.id if other else None,
        periods=len(counted),
        pending_periods=int(np.count_nonzero(pending)),
        origins=int(origins[counted].sum()),
        estimate=float(nets[counted].sum()),
    )
    overlap = book.settlement.periods.overlap
    if not any(len(own.trades) for own, _ in signed):
        test.reason = "no_trades"
    elif not len(counted):
        test.reason = "no_data"
    elif not (steps.highs - steps.lows)[0, counted].any() and not nets[counted].any():
        test.reason = "identical" if other else "no_trades"
    elif fixed:
        return _fixed(test, book, steps, counted)
    elif overlap > (scope.plan.max_overlap or math.inf):
        test.reason = "overlap_exceeded"
    elif exact:
        return _range_adaptive(test, book, steps, max(own.rule.stake for own, _ in signed))
    else:
        return _asymptotic(test, book, steps, counted)
    return Tested(test)


def _steps(signed: list[tuple[RuleTrades, int]]) -> Steps:
    """One row of steps. Each origin weighs 1, and `losses` holds the capital at risk."""
    settlement = signed[0][0].settlement
    scope, snapshot = settlement.scope, settlement.scope.snapshot
    nets, at_risk, waiting = np.zeros((3, snapshot.event_count))
    for book, sign in signed:
        nets += sign * _by_event(book, book.net)
        at_risk += _by_event(book, book.capital)
        waiting += _by_event(book, book.states["pending"].astype(float))
    lows, highs = _ranges(signed)
    pending, sealed, counts = waiting > 0, ~snapshot.closed, np.ones(snapshot.event_count)
    if pair_tests.sampled_once(scope):
        # A fixed sample is of the events that have ended, whether or not they were traded.
        ended = ~settlement.states["pending"]
        counts, pending = counts * ended, np.zeros_like(pending)
    else:
        # Until a period is over, more events may join it.
        length = to_micros(scope.plan.period)
        pending |= sealed | (scope.origins >= snapshot.at // length * length)
        # Even whether a rule trades an open event is sealed, so assume the worst.
        widest = sum(book.rule.stake + book.costs for book, _ in signed)
        highs[sealed] = widest * snapshot.ledger.events.width.values[: len(sealed)][sealed]
        lows[sealed] = -highs[sealed]
    columns = (nets, lows, highs, counts, at_risk, pending.astype(float), sealed.astype(float))
    net, low, high, count, risk, waits, hides = (settlement.periods.sum(c)[None] for c in columns)
    return Steps(net, low, high, count, risk, waits > 0, hides > 0)


def _by_event(book: RuleTrades, amounts: Floats) -> Floats:
    count = book.settlement.scope.snapshot.event_count
    return np.bincount(book.trades.events, amounts, count).astype(np.float64)


def _ranges(signed: list[tuple[RuleTrades, int]]) -> tuple[Floats, Floats]:
    """The least and the most that each event could bring, under any outcome or a void."""
    settlement = signed[0][0].settlement
    snapshot = settlement.scope.snapshot
    widths = snapshot.ledger.events.width.values[: snapshot.event_count].clip(2)
    outlay, costs, least, most = np.zeros((4, snapshot.event_count))
    for book, sign in signed:
        outlay += _by_event(book, sign * book.rule.stake * book.trades.sides * book.trades.prices)
        costs += _by_event(book, np.full(len(book.trades), sign * book.costs))
    traded = np.flatnonzero(settlement.among(np.concatenate([b.trades.events for b, _ in signed])))
    for width, some in by_width(widths[traded]):
        events = traded[some]
        payouts = np.zeros((width, len(events)))
        for book, sign in signed:
            own = book.trades.take(widths[book.trades.events] == width)
            held = sign * book.rule.stake * own.sides
            payouts[own.pays_on, events.searchsorted(own.events)] += held
        least[events], most[events] = payouts.min(axis=0), payouts.max(axis=0)
    return np.minimum(least - outlay, 0) - costs, np.maximum(most - outlay, 0) - costs


def _fixed(test: ProfitTest, book: RuleTrades, steps: Steps, counted: Ints) -> Tested:
    count = mean_tests.term_count(len(counted), book.settlement.periods.overlap)
    if count < mean_tests.FEWEST_TERMS:
        test.reason = "insufficient_data"
        return Tested(test)
    origins = steps.weights[0, counted]
    mean = mean_tests.ewc_test(mean_tests.linearise(steps.differences[0, counted], origins), count)
    largest = max(steps.losses.max(), steps.highs.max()) / origins.mean()
    if mean.error * math.sqrt(len(counted)) <= mean_tests.NOISE * largest:
        test.reason = "zero_variance"
        return Tested(test)
    lower, upper = mean.interval(book.settlement.scope.plan.alpha)
    test.interval, test.p_value = (lower * test.origins, upper * test.origins), mean.p_value
    return Tested(test, mean.estimate > 0)


def _range_adaptive(test: ProfitTest, book: RuleTrades, steps: Steps, stake: float) -> Tested:
    plan = book.settlement.scope.plan
    mixture = sequences.Mixture(book.settlement.periods.overlap, plan.max_overlap is not None)
    # The unit is one stake at each origin of the first period, which is known before any outcome.
    unit = stake * steps.weights[:, 0]
    wealth = anytime.bets(steps, unit).wealth(steps)[..., 0]
    lower, upper = (mixture.lower_bound(wealth, plan.alpha) * unit).tolist()
    log_e = mixture.log_e(wealth)
    test.interval, test.p_value = (lower, -upper), float(sequences.anytime_p(log_e.max()))
    return Tested(test, bool(log_e[0] > log_e[1]))


def _asymptotic(test: ProfitTest, book: RuleTrades, steps: Steps, counted: Ints) -> Tested:
    plan, overlap = book.settlement.scope.plan, book.settlement.periods.overlap
    series = (part[0, counted] for part in (steps.differences, steps.weights, steps.losses))
    nets, origins, at_risk = series
    mean, deviation, test.reason = anytime.asymptotic_estimate(nets, origins, at_risk, overlap)
    if test.reason:
        return Tested(test)
    boundary = sequences.NormalMixture(plan.alpha, plan.tightest_at)
    spread, periods = np.array(deviation), np.array(float(len(counted)))
    radius = float(boundary.radius(spread, periods)) * test.origins
    # The boundary is two-sided, so twice its ratio plays the part of a one-sided e-value.
    log_e = boundary.log_ratio(np.array(mean), spread, periods) + math.log(2)
    test.interval = (test.estimate - radius, test.estimate + radius)
    test.p_value = float(sequences.anytime_p(log_e))
    return Tested(test, mean > 0)
