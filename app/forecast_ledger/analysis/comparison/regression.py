"""A pair's differences in loss, fitted to the events' covariates and tested."""

import numpy as np

from forecast_ledger.analysis.sample.periods import Periods
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.records.results.common import Reason
from forecast_ledger.records.results.conditionals import Coefficient, Conditional, Slope
from forecast_ledger.scoring.arrays import Floats, Ints, group_sums
from forecast_ledger.scoring.inference import mean_tests
from forecast_ledger.scoring.inference.conditional import (
    Fit,
    Instruments,
    bartlett_test,
    least_squares,
    times,
)


class Regression:
    """Finite `differences` at some `events` of positive weight. `values` is by covariate and event.

    A difference within `noise` of 0 is only rounding.
    """

    def __init__(
        self, scope: Scope, events: Ints, differences: Floats, values: Floats, *, noise: float
    ) -> None:
        self._scope, self.events, self._differences, self._noise = scope, events, differences, noise
        weights = scope.snapshot.weights[events]
        self._weights, self._values = weights / weights.max(), values.take(events, axis=1)
        self._periods = Periods(scope, np.bincount(events, minlength=values.shape[1]) > 0)
        self._places = self._periods.places(events)
        self._period_weights = group_sums(self._places, self._weights)
        self._instruments = Instruments.of(self._values, self._weights)
        self._cosines = mean_tests.term_count(len(self._periods), self._periods.overlap)
        self._enough = self._cosines >= len(values) + 3
        self._fit = least_squares(self._instruments.rows, differences, self._weights)

    def fill_in(self, result: Conditional) -> None:
        if self._fit:
            self._describe(result, self._fit)
        result.reason = self._test(result)

    def predicted(self, values: Floats) -> Floats:
        """The fitted difference at each column of covariates."""
        assert self._fit, "Only a regression that was tested is asked."
        instruments, (level, *slopes) = self._instruments, self._fit.coefficients
        centred = (values - instruments.means[:, None]) / instruments.scales[:, None]
        predicted: Floats = level + times(np.array([slopes]), centred)[0]
        return predicted

    def holds_on(
        self, events: Ints, differences: Floats, values: Floats, result: Conditional
    ) -> bool:
        """Whether other differences pass the test of `result` too, and lie the way of this fit."""
        if not len(events) or not np.isfinite(differences).all():
            return False
        other = Regression(self._scope, events, differences, values, noise=self._noise)
        tested = result.model_copy()
        agreement = (other._weights * differences * self.predicted(other._values)).sum()
        passes = other._test(tested) is None and (tested.p_value or 1) < self._scope.plan.alpha
        return bool(passes and agreement > 0)

    def _series(self, by_origin: Floats) -> Floats:
        """Each instrument times some values, with the origins of a period collapsed into one."""
        weighted, count = by_origin * self._weights, len(self._periods)
        sums = [group_sums(self._places, row * weighted, count) for row in self._instruments.rows]
        return mean_tests.linearise(np.stack(sums), self._period_weights)

    def _test(self, result: Conditional) -> Reason | None:
        count, cosines = len(self._instruments.rows), self._cosines
        ewc = result.method == "ewc"
        if not (self._enough if ewc else len(self._periods) > max(self._periods.overlap, count)):
            return "insufficient_data"
        moments = self._series(self._differences)
        if np.ptp(self._differences) <= self._noise:
            return "zero_variance"
        if self._fit is None:
            return "collinear_covariates"
        if moments.std(axis=1).min() <= self._noise:
            return "zero_variance"
        found = (
            mean_tests.joint_test(moments, cosines)
            if ewc
            else bartlett_test(moments, self._periods.overlap)
        )
        if found is None:
            return "collinear_covariates"
        result.statistic, result.p_value = found
        result.degrees_of_freedom = [count, cosines - count + 1] if ewc else [count]
        result.wald = found[0] * cosines * count / (cosines - count + 1) if ewc else found[0]
        return None

    def _describe(self, result: Conditional, fit: Fit) -> None:
        instruments = self._instruments
        result.intercept, *slopes = self._coefficients(fit)
        # The instruments are centred, so the first coefficient is the fit at their means.
        level = float(fit.coefficients[0])
        for name, slope, mean, values in zip(
            result.covariates, slopes, instruments.means.tolist(), self._values, strict=True
        ):
            ends = float(values.min()), float(values.max())
            low, high = (
                self._favoured(result, level + slope.estimate * (end - mean)) for end in ends
            )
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
        """The coefficients, with sandwich intervals from the test's cosine variance."""
        to_original = self._instruments.to_original()
        estimates = (to_original * fit.coefficients).sum(axis=1).tolist()
        if not self._enough:
            return [Coefficient(estimate=estimate, interval=None) for estimate in estimates]
        influence = times(fit.bread, self._series(self._differences - fit.fitted))
        sizes = np.abs(to_original).max(axis=1)
        quantile = mean_tests.quantile(self._scope.plan.alpha, self._cosines)
        radii = [
            quantile * size * mean_tests.ewc_test(row, self._cosines).error
            for size, row in zip(sizes, times(to_original / sizes[:, None], influence), strict=True)
        ]
        return [
            Coefficient(estimate=estimate, interval=(estimate - radius, estimate + radius))
            for estimate, radius in zip(estimates, radii, strict=True)
        ]

    def _favoured(self, result: Conditional, difference: float) -> str | None:
        if abs(difference) <= self._noise:
            return None
        return result.b if difference > 0 else result.a
