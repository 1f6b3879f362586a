"""Two models on the same origins: their paired differences, and whether chance explains them."""

import math
from functools import cache, partial

import numpy as np

from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.inference.claims import Claims
from forecast_ledger.analysis.inference.design import registered_method
from forecast_ledger.analysis.inference.sequence_history import anytime_result
from forecast_ledger.analysis.losses import ranking
from forecast_ledger.analysis.losses.by_period import PeriodLosses
from forecast_ledger.analysis.losses.issued import IssuedOrigins
from forecast_ledger.analysis.losses.pair_differences import Pair
from forecast_ledger.analysis.sample.periods import thinned
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.present.claims import of_pair
from forecast_ledger.records.asked.queries import ComparisonQuery, Variance
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.results.comparisons import Comparison, DieboldMariano, DifferencePoint
from forecast_ledger.records.scores import Score
from forecast_ledger.scoring.inference.families import Families

DIFFERENCE_POINTS = 1_000


def comparison(scope: Scope, query: ComparisonQuery, panel: Panel | None = None) -> Comparison:
    """Give the scope's `panel` if it is at hand."""
    panel, pair = panel or Panel(scope), (query.a, query.b)
    for field, name in zip("ab", pair, strict=True):
        panel.forecasters.require(name, field)
    score = panel.scorer.chosen(query.score)
    origins, on_board = panel.sample(*pair, board=query.scope == "board")
    by_period = PeriodLosses(panel, origins, [score])
    summed = [by_period.of(name) for name in pair]
    mean_a, mean_b = (by_period.mean(own, score) for own in summed)
    difference = ranking.difference(mean_a, mean_b)

    issued, alone = IssuedOrigins(panel, score), Families.one(1, scope.plan.alpha)
    tested = cache(partial(Claims, issued, [pair], alone, "comparison"))
    roster = {BENCHMARK, *panel.forecasters.roster}
    planned = score == scope.plan.primary_score and roster.issuperset(pair)
    registered = planned and scope.primary
    test = _diebold_mariano(tested(query.variance), query.variance)
    test.confirmatory = registered and scope.final and on_board and query.variance == "ewc"
    if test.reason == "negative_variance":
        test.fallback = _diebold_mariano(tested("ewc"), "ewc")
    # Once the board is final its one test decides, or a reader could take whichever passed.
    live = registered and not scope.final
    sequence = anytime_result(tested(scope.plan.anytime), confirmatory=live)

    claims = tested(registered_method(scope))
    claim, found = claims.claim(0), claims.found
    _, tally = found.sums(0)
    result = Comparison(
        **scope.header() | {"exploratory": scope.exploratory or not planned},
        **dict(claim),
        a=query.a,
        b=query.b,
        score=score,
        scope="board" if on_board else "pair",
        origins=by_period.count,
        filled_a=summed[0].filled,
        filled_b=summed[1].filled,
        periods=len(by_period.periods),
        overlap=by_period.periods.overlap,
        overlap_set_by=by_period.periods.event_with(by_period.periods.overlap),
        mean_a=mean_a,
        mean_b=mean_b,
        mean_difference=difference,
        reason=None if difference is not None else "no_data" if mean_a is None else "infinite_loss",
        tested_origins=int(tally.origins),
        unsettled=int(tally.unsettled),
        estimate=found.estimate(0),
        interval=found.interval(0),
        p_value=found.p_value(0),
        untested=found.reason(0),
        diebold_mariano=test,
        anytime=sequence,
        by_period=_by_period(by_period, pair, score),
    )
    result.verdict = of_pair(result).headline
    return result


def _diebold_mariano(claims: Claims, variance: Variance) -> DieboldMariano:
    found = claims.found
    result = DieboldMariano(
        method=variance,
        confirmatory=False,
        estimate=found.estimate(0),
        p_value=found.p_value(0),
        interval=found.interval(0),
        better=claims.better(0),
        reason=found.reason(0),
    )
    if result.interval and result.estimate is not None:
        result.standard_error = float(found.errors[0])
        result.statistic = result.estimate / result.standard_error
        result.degrees_of_freedom = int(found.degrees[0])
    return result


@np.errstate(invalid="ignore")
def _by_period(by_period: PeriodLosses, pair: Pair, score: Score) -> list[DifferencePoint]:
    periods = by_period.periods
    lasts = thinned(len(periods), DIFFERENCE_POINTS)
    firsts = lasts - np.diff(lasts, prepend=-1) + 1
    differences = by_period.of(pair[0]).sums[score] - by_period.of(pair[1]).sums[score]
    sums, weights, sizes = (
        np.add.reduceat(values, firsts)
        for values in (differences, by_period.weights, periods.sizes)
    )
    means, cumulated = (sums / weights).tolist(), (sums.cumsum() * by_period.unit).tolist()
    return [
        DifferencePoint(
            start=periods.start(first),
            periods=lasts[point] - first + 1,
            origins=sizes[point],
            weight=weights[point] * by_period.unit,
            mean_difference=None if math.isnan(means[point]) else means[point],
            cumulative_difference=None if math.isnan(cumulated[point]) else cumulated[point],
        )
        for point, first in enumerate(firsts.tolist())
    ]
