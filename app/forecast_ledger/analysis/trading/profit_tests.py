"""Tests a rule's net as the board tests a difference in loss, under the same rule for claims."""

from collections.abc import Sequence

import numpy as np

from forecast_ledger.analysis.forecasts.series import by_width
from forecast_ledger.analysis.inference.claims import for_moves, for_unsettled
from forecast_ledger.analysis.inference.design import Design, registered_method
from forecast_ledger.analysis.inference.pair_tests import Findings, findings
from forecast_ledger.analysis.inference.totals import Totals
from forecast_ledger.analysis.sample.moves import moved_at_short_notice
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.analysis.trading.trades import RuleTrades
from forecast_ledger.records.results.decisions import ProfitTest
from forecast_ledger.scoring.arrays import Floats, Mask, group_sums
from forecast_ledger.scoring.inference.differences import (
    FORFEITED,
    OVERDUE,
    SEALED,
    SETTLED,
    WAITING,
    Differences,
    into_cells,
)
from forecast_ledger.scoring.inference.families import Families

Signed = list[tuple[RuleTrades, int]]


def profit_tests(
    contests: Sequence[tuple[RuleTrades, RuleTrades | None]], scope: Scope, size: int
) -> list[ProfitTest]:
    """Tests each rule's net against another's, or against 0, in a family of `size` tests."""

    def tested(levels: Floats) -> tuple[list[ProfitTest], Floats]:
        tests = [_test(*each, level) for each, level in zip(contests, levels, strict=True)]
        return tests, np.array([test.p_value or 1.0 for test in tests])

    family = Families.one(len(contests), scope.plan.alpha, size)
    tests, adjusted = family.apply(tested, stepwise=scope.fixed)
    for test, p_value in zip(tests, adjusted.tolist(), strict=True):
        test.adjusted_p_value = test.p_value and p_value
    return tests


def _test(book: RuleTrades, other: RuleTrades | None, level: float) -> ProfitTest:
    scope, periods = book.settlement.scope, book.settlement.periods
    signed = [(book, 1), *([(other, -1)] if other else [])]
    # The unit is one stake at each origin of the first period, which is known before any outcome.
    unit = max(own.rule.stake for own, _ in signed) * float(periods.sizes[:1].sum())
    overlap = periods.usual_overlap(np.ones(scope.snapshot.event_count))
    design = Design(registered_method(scope), scope.plan, overlap, periods.overlap, unit)
    found = findings(Totals.of(_nets(signed), design), design, np.array([level]))
    moved = _allow_for_moves(signed, design, found)
    sums, tally = found.sums(0)
    test = ProfitTest(
        against=other.rule.id if other else None,
        periods=int(sums.periods),
        pending_periods=int(tally.pending_periods),
        origins=int(tally.origins),
        estimate=float(sums.total),
        reason=found.reason(0),
    )
    if not any(len(own.trades) for own, _ in signed) or (test.reason == "identical" and not other):
        test.reason = "no_trades"
    elif interval := found.interval(0):
        test.interval = interval[0] * test.origins, interval[1] * test.origins
        test.p_value = found.p_value(0)
    if moved:
        test.withheld = for_moves(moved)
    elif found.decided[0]:
        test.finding = "gain" if found.b_leads[0] else "loss"
        test.proven = bool(found.proven[0]) if design.anytime else None
    elif found.held_up[0]:
        test.withheld = for_unsettled(scope, int(tally.unsettled), int(tally.overdue))
    return test


def _allow_for_moves(signed: Signed, design: Design, found: Findings) -> int:
    """Weakens what was `found`. If that costs it its verdict, gives how many origins were moved."""
    settlement = signed[0][0].settlement
    moved = moved_at_short_notice(settlement.scope)
    if count := int(np.count_nonzero(moved[settlement.periods.events])):
        rest = findings(Totals.of(_nets(signed, untraded=moved), design), design, found.levels)
        return count * int(found.weaken(np.zeros(1, np.intp), rest)[0])
    return 0


def _nets(signed: Signed, untraded: Mask | None = None) -> Differences:
    """One row. Each origin weighs 1, and `losses` holds the capital at risk."""
    settlement = signed[0][0].settlement
    scope, snapshot, origins = settlement.scope, settlement.scope.snapshot, settlement.origins
    nets, at_risk = np.zeros((2, snapshot.event_count))
    for book, sign in signed:
        nets += sign * _by_event(book, book.net)
        at_risk += _by_event(book, book.capital)
    lows, highs = _ranges(signed)
    # Even whether a rule trades an open event is sealed, so assume the worst.
    sealed, widest = ~snapshot.closed, sum(book.rule.stake + book.costs for book, _ in signed)
    highs[sealed] = widest * snapshot.ledger.events.width.values[: len(sealed)][sealed]
    lows[sealed] = -highs[sealed]
    if untraded is not None:
        nets[untraded] = lows[untraded] = highs[untraded] = at_risk[untraded] = 0

    states, traded = np.full(snapshot.event_count, SETTLED), at_risk > 0
    if scope.plan.unsettled == "worst":
        states[traded & origins.overdue], states[traded & origins.forfeited] = OVERDUE, FORFEITED
    else:
        states[origins.overdue] = WAITING
    states[~origins.counted], states[sealed] = WAITING, SEALED

    periods, events = settlement.periods, settlement.periods.events
    keys = periods.places(events), periods.windows, states[events]
    order, cells, firsts = into_cells(*keys)
    ones = np.ones(snapshot.event_count)
    sums = (
        group_sums(cells, own[events[order]])[None]
        for own in (nets, lows, highs, ones, at_risk, ones)
    )
    return Differences._make([*sums, *(key[firsts] for key in keys)])


def _by_event(book: RuleTrades, amounts: Floats) -> Floats:
    count = book.settlement.scope.snapshot.event_count
    return np.bincount(book.trades.events, amounts, count).astype(np.float64)


def _ranges(signed: Signed) -> tuple[Floats, Floats]:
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
