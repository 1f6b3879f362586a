"""When one model is better than another: the Giacomini-White test on the events' covariates."""

from collections.abc import Sequence

import numpy as np

from forecast_ledger.analysis.comparison.regression import Regression
from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.inference.claims import for_moves, for_skips, for_unsettled
from forecast_ledger.analysis.inference.conditions import plans_filling
from forecast_ledger.analysis.losses.by_period import PeriodLosses
from forecast_ledger.analysis.losses.issued import IssuedOrigins
from forecast_ledger.analysis.sample.moves import moved_at_short_notice
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.present.claims import of_conditional
from forecast_ledger.records.asked.queries import ConditionalQuery
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.records.results.claims import Withheld
from forecast_ledger.records.results.conditionals import Conditional
from forecast_ledger.scoring.arrays import Floats
from forecast_ledger.scoring.inference import mean_tests
from forecast_ledger.scoring.inference.differences import OVERDUE


def conditional(scope: Scope, query: ConditionalQuery, panel: Panel | None = None) -> Conditional:
    """Give the scope's `panel` if it is at hand."""
    panel, plan, pair = panel or Panel(scope), scope.plan, (query.a, query.b)
    for field, name in zip("ab", pair, strict=True):
        panel.forecasters.require(name, field)
    names = query.covariate or plan.covariates
    values = _covariates(scope, names)
    shared, on_board = panel.sample(*pair, board=query.scope == "board")
    stated = ~np.isnan(values).any(axis=0)
    by_period = PeriodLosses(panel, shared & stated, [plan.primary_score])

    roster = {BENCHMARK, *panel.forecasters.roster}
    planned = set(names) == set(plan.covariates) and set(pair) <= roster
    registered = planned and scope.primary and query.variance == "ewc"
    result = Conditional(
        **scope.header() | {"exploratory": scope.exploratory or not planned},
        a=query.a,
        b=query.b,
        score=plan.primary_score,
        scope="board" if on_board else "pair",
        covariates=names,
        method=query.variance,
        confirmatory=registered and scope.final and on_board,
        origins=by_period.count,
        dropped=int(np.count_nonzero(shared)) - by_period.count,
        periods=len(by_period.periods),
        overlap=by_period.periods.overlap,
    )
    counted = by_period.event_weights.take(by_period.sample.events) > 0
    a, b = (by_period.sample.performance(name).losses[result.score][counted] for name in pair)
    if not len(a):
        result.reason = "no_data"
    elif np.isinf(a + b).any():
        result.reason = "infinite_loss"
    elif np.array_equal(a, b):
        result.reason, result.p_value = "identical", 1.0
    else:
        events, noise = by_period.sample.events[counted], mean_tests.NOISE * max(a.max(), b.max())
        regression = Regression(scope, events, a - b, values, noise=noise)
        regression.fill_in(result)
        if (result.p_value or 1) < plan.alpha:
            result.withheld = _withheld(panel, result, regression, values)
            result.differ = result.withheld is None
    result.verdict = of_conditional(result)
    return result


def _withheld(
    panel: Panel, result: Conditional, found: Regression, values: Floats
) -> Withheld | None:
    """The rule for claims: what was `found` must hold whoever skipped, moved or did not settle.

    The worst that an unsettled origin can do is to go against the fit.
    """
    scope, pair = panel.scope, (result.a, result.b)
    issued, filling = IssuedOrigins(panel, result.score), plans_filling(scope)
    events, moved = issued.periods.events, moved_at_short_notice(scope)
    fillable = filling == "none" and BENCHMARK not in pair
    unfilled = len(panel.forecasters.stand_ins) > 1 and panel.missing(BENCHMARK)
    for each in (filling, "skips") if fillable or unfilled else (filling,):
        cells = issued.by_origin(pair, each)
        used = (cells.weights[0] > 0) & cells.counted & ~np.isnan(values[:, events]).any(axis=0)
        own, unsettled = events[used], cells.unsettled[used]
        differences, lows, highs = (part[0, used] / cells.weights[0, used] for part in cells[:3])
        expected = found.predicted(values[:, own])
        worst = np.where(unsettled, np.where(expected > 0, lows, highs), differences)
        if not len(np.setxor1d(own, found.events)) or found.holds_on(own, worst, values, result):
            kept = ~moved[own]
            if kept.all() or found.holds_on(own[kept], worst[kept], values, result):
                continue
            return for_moves(int(np.count_nonzero(~kept)))
        settled = ~unsettled
        if unsettled.any() and found.holds_on(own[settled], differences[settled], values, result):
            overdue = int(np.count_nonzero(cells.states[used] == OVERDUE))
            return for_unsettled(scope, int(unsettled.sum()), overdue)
        return for_skips(scope, pair, len(np.setxor1d(own[settled], found.events)))
    return None


def _covariates(scope: Scope, names: Sequence[str]) -> Floats:
    """A row for each name and a column for each event, with NaN where the event has none."""
    if not names:
        message = "The plan names no covariates. To explore, name some of the events' here."
        raise Invalid.about("covariate", Code.MISSING, message)
    values = np.stack([_covariate(scope.snapshot, name) for name in names])
    for name, row in zip(names, values, strict=True):
        if name not in scope.plan.covariates and np.isnan(row).all():
            message = f"No event has a covariate called '{name}'. Check its name."
            raise Invalid.about("covariate", Code.UNKNOWN_CHOICE, message)
    return values


def _covariate(snapshot: Snapshot, name: str) -> Floats:
    def compute() -> Floats:
        stated = snapshot.ledger.events.covariates
        codes = stated.codes.values[: snapshot.event_count]
        distinct = stated.distinct[: codes.max(initial=-1) + 1]
        return np.array([each.get(name, np.nan) for each in distinct], float)[codes]

    return snapshot.remembered(
        ("covariate", name), compute, reads=["events"], size=lambda values: values.nbytes
    )
