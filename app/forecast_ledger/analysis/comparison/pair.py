"""Two models on the same origins: their paired differences, and whether chance explains them."""

import math

import numpy as np

from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.inference import pair_tests
from forecast_ledger.analysis.inference.fixed_sample import FixedSample
from forecast_ledger.analysis.inference.sequence_history import anytime_result
from forecast_ledger.analysis.losses import ranking
from forecast_ledger.analysis.losses.by_period import PeriodLosses
from forecast_ledger.analysis.losses.pair_differences import Pair
from forecast_ledger.analysis.losses.steps import IssuedOrigins
from forecast_ledger.analysis.sample.periods import thinned
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.queries import ComparisonQuery, Variance
from forecast_ledger.records.results.common import Reason
from forecast_ledger.records.results.comparisons import (
    Anytime,
    Comparison,
    DieboldMariano,
    DifferencePoint,
)
from forecast_ledger.records.scores import Score
from forecast_ledger.scoring.inference import mean_tests

DIFFERENCE_POINTS = 1_000

_WHY_NOT: dict[Reason, str] = {
    "no_data": "they share no resolved origin yet",
    "infinite_loss": "a loss is infinite",
    "insufficient_data": "there are too few periods for their overlap",
    "zero_variance": "the difference does not vary",
    "negative_variance": "the estimate of the variance is negative",
    "unbounded_loss": "a loss could have been infinite, which a clip in the plan would prevent",
    "overlap_exceeded": "more periods are open at once than the plan allows",
}


def comparison(scope: Scope, query: ComparisonQuery, panel: Panel | None = None) -> Comparison:
    """Give the scope's `panel` if it is at hand."""
    panel, pair = panel or Panel(scope), (query.a, query.b)
    for field, name in zip("ab", pair, strict=True):
        panel.forecasters.require(name, field)
    score = panel.scorer.chosen(query.score)
    on_board = query.scope == "board" and set(pair) <= {BENCHMARK, *panel.ranked}
    by_period = PeriodLosses(panel, panel.scored if on_board else panel.shared(*pair), [score])
    mean_a, mean_b = (by_period.mean(by_period.of(name), score) for name in pair)
    difference = ranking.difference(mean_a, mean_b)

    planned = score == scope.plan.primary_score and set(pair) <= {
        BENCHMARK,
        *panel.forecasters.roster,
    }
    registered = planned and pair_tests.primary(scope)
    test = diebold_mariano(by_period, pair, score, query.variance, scope.plan.alpha)
    test.confirmatory = registered and scope.final and on_board and query.variance == "ewc"
    sequence = anytime_result(IssuedOrigins(panel, score), pair, confirmatory=registered)
    return Comparison(
        **scope.header() | {"exploratory": scope.exploratory or not planned},
        a=query.a,
        b=query.b,
        score=score,
        scope="board" if on_board else "pair",
        origins=by_period.count,
        periods=len(by_period.periods),
        overlap=by_period.periods.overlap,
        overlap_set_by=by_period.periods.overlap_set_by,
        mean_a=mean_a,
        mean_b=mean_b,
        mean_difference=difference,
        reason=test.reason if difference is None else None,
        verdict=_verdict(
            pair, (test.fallback or test) if pair_tests.sampled_once(scope) else sequence
        ),
        diebold_mariano=test,
        anytime=sequence,
        by_period=_by_period(by_period, pair, score),
    )


def diebold_mariano(
    by_period: PeriodLosses, pair: Pair, score: Score, variance: Variance, alpha: float
) -> DieboldMariano:
    sample, overlap = FixedSample(by_period, score, pair), by_period.periods.overlap
    [reason] = sample.findings([pair], alpha).reasons
    result = DieboldMariano(method=variance, confirmatory=False, reason=reason)
    if reason == "identical":
        result.p_value = 1.0
    if reason in ("no_data", "infinite_loss", "identical") or (reason and variance == "ewc"):
        return result

    series = np.subtract(*sample.series(pair))
    if variance == "ewc":
        test = mean_tests.ewc_test(series, sample.count)
    elif overlap >= len(series):
        return result.model_copy(update={"reason": "insufficient_data"})
    else:
        noise = (mean_tests.NOISE * sample.largest.max()) ** 2
        estimate = mean_tests.kernel_variance(series, overlap, bartlett=variance == "bartlett")
        if series.var() <= noise or abs(estimate) <= mean_tests.NOISE * series.var():
            return result.model_copy(update={"reason": "zero_variance"})
        if estimate < 0:
            fallback = diebold_mariano(by_period, pair, score, "ewc", alpha)
            return result.model_copy(update={"reason": "negative_variance", "fallback": fallback})
        test = mean_tests.hln_test(series, overlap, estimate)
    return DieboldMariano(
        method=variance,
        confirmatory=False,
        statistic=test.statistic,
        degrees_of_freedom=test.degrees_of_freedom,
        standard_error=test.error,
        p_value=test.p_value,
        interval=test.interval(alpha),
        better=pair[test.estimate > 0] if test.p_value < alpha else None,
    )


def _verdict(pair: Pair, result: Anytime | DieboldMariano) -> str:
    if result.reason == "identical":
        return f"'{pair[0]}' and '{pair[1]}' tie: their losses are identical."
    if result.reason == "no_data" and isinstance(result, Anytime):
        return "There is no verdict, because no period has closed with all its outcomes in."
    if result.reason:
        return f"There is no verdict, because {_WHY_NOT[result.reason]}."
    when = "so far" if isinstance(result, Anytime) else "on this sample"
    if result.better is None:
        return f"Neither '{pair[0]}' nor '{pair[1]}' is shown to be better {when}."
    return f"'{result.better}' is better than '{pair[result.better == pair[0]]}' {when}."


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
