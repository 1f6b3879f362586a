"""When one model is better than another: the Giacomini-White test on the events' covariates."""

from collections.abc import Sequence

import numpy as np

from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.inference import pair_tests
from forecast_ledger.analysis.inference.fixed_sample import FixedSample
from forecast_ledger.analysis.losses.by_period import PeriodLosses
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.queries import ConditionalQuery
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.records.results.common import Reason
from forecast_ledger.records.results.conditionals import Coefficient, Conditional, Slope
from forecast_ledger.scoring.arrays import Floats, group_sums
from forecast_ledger.scoring.inference import mean_tests
from forecast_ledger.scoring.inference.conditional import (
    Fit,
    Instruments,
    bartlett_test,
    least_squares,
    times,
)

_WHY_NOT: dict[Reason, str] = {
    "no_data": "they share no resolved origin that has every covariate",
    "infinite_loss": "a loss is infinite",
    "identical": "their losses are identical",
    "insufficient_data": "there are too few periods for this many covariates and their overlap",
    "zero_variance": "the difference does not vary",
    "collinear_covariates": "a covariate does not vary, or follows from the others",
}


def conditional(scope: Scope, query: ConditionalQuery, panel: Panel | None = None) -> Conditional:
    """Give the scope's `panel` if it is at hand."""
    panel, plan, pair = panel or Panel(scope), scope.plan, (query.a, query.b)
    for field, name in zip("ab", pair, strict=True):
        panel.forecasters.require(name, field)
    names = query.covariate or plan.covariates
    values = _covariates(scope, names)
    on_board = query.scope == "board" and set(pair) <= {BENCHMARK, *panel.ranked}
    shared = panel.scored if on_board else panel.shared(*pair)
    by_period = PeriodLosses(panel, shared & ~np.isnan(values).any(axis=0), [plan.primary_score])

    roster = {BENCHMARK, *panel.forecasters.roster}
    planned = set(names) == set(plan.covariates) and set(pair) <= roster
    registered = planned and pair_tests.primary(scope) and query.variance == "ewc"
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
    [reason] = FixedSample(by_period, result.score, pair).findings([pair], plan.alpha).reasons
    if reason in ("no_data", "infinite_loss", "identical"):
        result.reason, result.p_value = reason, 1.0 if reason == "identical" else None
    else:
        _Regression(result, by_period, values).fill_in()
    result.verdict = _verdict(result)
    return result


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


class _Regression:
    """A pair's finite differences at the origins of positive weight, against the covariates."""

    def __init__(self, result: Conditional, by_period: PeriodLosses, values: Floats) -> None:
        self._result, self._by_period = result, by_period
        counted = by_period.event_weights.take(by_period.sample.events) > 0
        events = by_period.sample.events[counted]
        a, b = (
            by_period.sample.performance(name).losses[result.score][counted]
            for name in (result.a, result.b)
        )
        self._differences, self._noise = a - b, mean_tests.NOISE * max(a.max(), b.max())
        self._weights, self._places = (
            by_period.event_weights[events],
            by_period.periods.places(events),
        )
        self._values = values.take(events, axis=1)
        self._instruments = Instruments.of(self._values, self._weights)
        self._cosines = mean_tests.term_count(result.periods, result.overlap)
        self._enough = self._cosines >= len(values) + 3

    def fill_in(self) -> None:
        fit = least_squares(self._instruments.rows, self._differences, self._weights)
        if fit:
            self._describe(fit)
        self._result.reason = self._test(collinear=fit is None)

    def _series(self, by_origin: Floats) -> Floats:
        """Each instrument times some values, with the origins of a period collapsed into one."""
        weighted, count = by_origin * self._weights, self._result.periods
        sums = [group_sums(self._places, row * weighted, count) for row in self._instruments.rows]
        return mean_tests.linearise(np.stack(sums), self._by_period.weights)

    def _test(self, *, collinear: bool) -> Reason | None:
        result, count, cosines = self._result, len(self._instruments.rows), self._cosines
        ewc = result.method == "ewc"
        if not (self._enough if ewc else result.periods > max(result.overlap, count)):
            return "insufficient_data"
        moments = self._series(self._differences)
        if np.ptp(self._differences) <= self._noise:
            return "zero_variance"
        if collinear:
            return "collinear_covariates"
        if moments.std(axis=1).min() <= self._noise:
            return "zero_variance"
        found = (
            mean_tests.joint_test(moments, cosines)
            if ewc
            else bartlett_test(moments, result.overlap)
        )
        if found is None:
            return "collinear_covariates"
        result.statistic, result.p_value = found
        result.degrees_of_freedom = [count, cosines - count + 1] if ewc else [count]
        result.wald = found[0] * cosines * count / (cosines - count + 1) if ewc else found[0]
        return None

    def _describe(self, fit: Fit) -> None:
        result, instruments = self._result, self._instruments
        result.intercept, *slopes = self._coefficients(fit)
        # The instruments are centred, so the first coefficient is the fit at their means.
        level = float(fit.coefficients[0])
        for name, slope, mean, values in zip(
            result.covariates, slopes, instruments.means.tolist(), self._values, strict=True
        ):
            ends = float(values.min()), float(values.max())
            low, high = (self._favoured(level + slope.estimate * (end - mean)) for end in ends)
            crosses = low and high and low != high
            described = Slope(
                **dict(slope),
                covariate=name,
                mean=mean,
                range=ends,
                break_even=mean - level / slope.estimate if crosses else None,
                better_when_low=low,
                better_when_high=high,
            )
            result.slopes.append(described)
        result.share_favouring_a, result.share_favouring_b = (
            float(self._weights[sign * fit.fitted > self._noise].sum() / self._weights.sum())
            for sign in (-1, 1)
        )

    def _coefficients(self, fit: Fit) -> list[Coefficient]:
        """With sandwich intervals, whose filling is the cosine estimate that the test uses."""
        to_original = self._instruments.to_original()
        estimates = (to_original * fit.coefficients).sum(axis=1).tolist()
        if not self._enough:
            return [Coefficient(estimate=estimate, interval=None) for estimate in estimates]
        influence = times(fit.bread, self._series(self._differences - fit.fitted))
        sizes = np.abs(to_original).max(axis=1)
        quantile = mean_tests.quantile(self._result.plan.alpha, self._cosines)
        radii = [
            quantile * size * mean_tests.ewc_test(row, self._cosines).error
            for size, row in zip(sizes, times(to_original / sizes[:, None], influence), strict=True)
        ]
        return [
            Coefficient(estimate=estimate, interval=(estimate - radius, estimate + radius))
            for estimate, radius in zip(estimates, radii, strict=True)
        ]

    def _favoured(self, difference: float) -> str | None:
        if abs(difference) <= self._noise:
            return None
        return self._result.b if difference > 0 else self._result.a


def _verdict(result: Conditional) -> str:
    if result.reason:
        return f"There is no test, because {_WHY_NOT[result.reason]}."
    pair = f"'{result.a}' and '{result.b}'"
    if (result.p_value or 1) >= result.plan.alpha:
        return f"Given the covariates, {pair} are not shown to differ."
    switches = [
        f" The fit favours '{slope.better_when_low}' when '{slope.covariate}' is below "
        f"{slope.break_even:.6g}, and '{slope.better_when_high}' above that."
        for slope in result.slopes
        if slope.break_even is not None and slope.interval and np.sign(slope.interval).sum()
    ]
    return f"Given the covariates, {pair} are shown to differ.{''.join(switches)}"
