"""Whether forecasts of a quantity mean what they say: coverage, ranks and a regression."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from forecast_ledger.records.results.calibrations import MincerZarnowitz
from forecast_ledger.records.results.common import Interval
from forecast_ledger.scoring.arrays import Floats, Ints, Mask, group_sums
from forecast_ledger.scoring.calibration import reliability_bands
from forecast_ledger.scoring.inference import mean_tests
from forecast_ledger.scoring.inference.conditional import Instruments, least_squares, times

_COEFFICIENTS = 2


class Cases(NamedTuple):
    """One forecaster's scored origins of positive weight. There is at least one."""

    blocks: Callable[[], Iterable[tuple[Ints, Floats]]]
    """Gives the forecasts a few at a time, with their places among the cases."""
    outcomes: Floats
    weights: Floats
    periods: Ints
    draws: Floats
    """Uniform between 0 and 1, to break ties."""
    overlap: int
    alpha: float

    def each(self, measure: Callable[[Floats, Floats], np.ndarray]) -> np.ndarray:
        """`measure(forecasts, outcomes)`, with a row for each case."""
        parts = [(some, measure(block, self.outcomes[some])) for some, block in self.blocks()]
        places, measures = map(np.concatenate, zip(*parts, strict=True))
        ordered: np.ndarray = measures[places.argsort()]
        return ordered

    def mean(self, values: Floats | Mask) -> float:
        return float((values * self.weights).sum() / self.weights.sum())

    @property
    def period_count(self) -> int:
        return int(self.periods.max()) + 1

    @property
    def terms(self) -> int:
        """How many cosines estimate a variance."""
        return mean_tests.term_count(self.period_count, self.overlap)

    def share(self, happened: Mask) -> tuple[float, Interval | None]:
        """How often something happened, with an interval if there are periods enough."""
        share = self.mean(happened)
        if self.terms < mean_tests.FEWEST_TERMS:
            return share, None
        size = reliability_bands.clustered_size(
            happened.astype(np.int8),
            self.weights,
            self.periods,
            period_count=self.period_count,
            overlap=self.overlap,
        )
        quantile = mean_tests.quantile(self.alpha, self.terms)
        return share, reliability_bands.wilson(share, size, quantile)

    def by_period(self, rows: Floats) -> Floats:
        """For each row, a series whose mean and its variance are those of the weighted mean."""
        sums = [group_sums(self.periods, row * self.weights) for row in rows]
        return mean_tests.linearise(np.stack(sums), group_sums(self.periods, self.weights))


def ranks(cases: Cases) -> Floats:
    """Each outcome's place among its samples, which is uniform from 0 to 1 if they are calibrated.

    Each of the m + 1 ranks has an equal part of that span. One draw picks both among the ranks that
    tie and within the part, so forecasts with different numbers of samples can be counted together.
    """

    def span(samples: Floats, outcomes: Floats) -> Floats:
        below, through = (
            test(samples, outcomes[:, None]).sum(1) for test in (np.less, np.less_equal)
        )
        ends: Floats = np.column_stack([below, through + 1]) / (samples.shape[1] + 1)
        return ends

    lower, upper = cases.each(span).T
    places: Floats = lower + cases.draws * (upper - lower)
    return places


def mincer_zarnowitz(cases: Cases, forecasts: Floats, outcomes: Floats) -> MincerZarnowitz:
    """Mincer and Zarnowitz's (1969) regression, with the cosine variance over periods."""
    instruments = Instruments.of(forecasts[None], cases.weights)
    fit = least_squares(instruments.rows, outcomes, cases.weights)
    if fit is None:
        return MincerZarnowitz(reason="collinear_covariates")
    to_original = instruments.to_original()
    intercept, slope = (to_original * fit.coefficients).sum(axis=1).tolist()
    found = MincerZarnowitz(intercept=intercept, slope=slope)
    if cases.terms < _COEFFICIENTS + 2:
        found.reason = "insufficient_data"
        return found
    residuals = cases.by_period(instruments.rows * (outcomes - fit.fitted))
    found.intercept_interval, found.slope_interval = (
        mean_tests.MeanTest(
            estimate, mean_tests.ewc_test(row, cases.terms).error, cases.terms
        ).interval(cases.alpha)
        for estimate, row in zip(
            (intercept, slope), times(to_original, times(fit.bread, residuals)), strict=True
        )
    )
    errors = cases.by_period(instruments.rows * (outcomes - forecasts))
    if tested := mean_tests.joint_test(errors, cases.terms):
        _, found.p_value = tested
    else:
        found.reason = "zero_variance"
    return found
