"""One outcome against the rest: its decompositions, reliability bins, curves and bands."""

from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from forecast_ledger.records.asked.queries import Binning
from forecast_ledger.records.results.calibrations import (
    BandPoint,
    ConsistencyBand,
    CurvePoint,
    Curves,
    DiagramPoint,
    MomentTest,
    ReliabilityBin,
)
from forecast_ledger.records.sent.plans import LockedPlan
from forecast_ledger.scoring.arrays import Floats, Ints, group_sums, weighted_mean
from forecast_ledger.scoring.calibration import reliability, reliability_bands
from forecast_ledger.scoring.calibration.reliability import Levels, Loss
from forecast_ledger.scoring.inference import mean_tests

MOST_BINS = 200
CURVE_STEPS = 250
THRESHOLDS = 200


class Cases(NamedTuple):
    """Binary forecasts, with their outcomes, positive weights and periods."""

    forecasts: Floats
    outcomes: Ints
    weights: Floats
    periods: Ints

    def take(self, places: Ints | slice) -> "Cases":
        forecasts, outcomes, weights, periods = self
        return Cases(forecasts[places], outcomes[places], weights[places], periods[places])


class Setting(NamedTuple):
    plan: LockedPlan
    loss: Loss
    binning: Binning
    bins: int
    period_count: int
    overlap: int

    @property
    def terms(self) -> int:
        return mean_tests.term_count(self.period_count, self.overlap)


class Reliability:
    def __init__(self, cases: Cases, setting: Setting) -> None:
        self._setting, self._cases = setting, cases.take(reliability.sort_order(cases.forecasts))
        self.levels = Levels.of_sorted(*self._cases[:3])

    def corp(self, clip: float | None = None) -> reliability.CorpParts:
        """Forecasts that a `clip` makes equal are one, so the fit cannot tell them apart."""
        levels = self.levels
        if clip is not None:
            changes = np.diff(levels.values.clip(clip, 1 - clip), prepend=-1)
            levels = levels if changes.all() else levels.pooled(np.flatnonzero(changes))
        return reliability.corp(levels, self._setting.loss)

    def murphy(self) -> reliability.MurphyParts:
        return reliability.murphy(self.levels, np.unique(self._bins[2])[:-1])

    def curves(self, budget: int) -> Curves:
        """`budget` is about how many outcomes the consistency band may draw."""
        thresholds = reliability.equal_width_edges(THRESHOLDS)
        losses = reliability.murphy_diagram(self.levels, thresholds)
        lowers, uppers, bounds = self._bins
        listed = zip(lowers, uppers, pairwise(bounds), strict=True)
        return Curves(
            bins=[self._bin(*each) for each in listed] if len(lowers) <= MOST_BINS else None,
            bins_assume_independence=self._setting.terms < mean_tests.FEWEST_TERMS,
            reliability=self._corners(),
            band=self._band(budget),
            test=self._test(),
            murphy_diagram=[
                DiagramPoint(threshold=threshold, loss=loss)
                for threshold, loss in zip(thresholds.tolist(), losses.tolist(), strict=True)
            ],
        )

    @cached_property
    def _bins(self) -> tuple[Floats, Floats, Ints]:
        """Each bin's ends, and the levels that bound the bins."""
        setting, levels = self._setting, self.levels
        if setting.binning == "exact":
            return levels.values, levels.values, np.arange(len(levels) + 1)
        if setting.binning == "quantile":
            edges = reliability.quantile_edges(levels, setting.bins)
        else:
            edges = reliability.equal_width_edges(setting.bins)
        return edges[:-1], edges[1:], reliability.bin_bounds(levels, edges)

    @cached_property
    def _starts(self) -> Ints:
        return np.append(self.levels.starts, len(self._cases.weights))

    def _bin(self, lower: float, upper: float, bounds: tuple[int, int]) -> ReliabilityBin:
        setting, ends = self._setting, {"lower": lower, "upper": upper}
        forecasts, outcomes, weights, periods = self._cases.take(slice(*self._starts[[*bounds]]))
        frequency = weighted_mean(outcomes.astype(float), weights)
        if frequency is None:
            return ReliabilityBin(**ends, count=0, periods=0, weight_share=0, reason="no_data")
        total = float(weights.sum())
        if adjusted := setting.terms >= mean_tests.FEWEST_TERMS:
            size = reliability_bands.clustered_size(
                outcomes,
                weights,
                periods,
                period_count=setting.period_count,
                overlap=setting.overlap,
            )
        else:
            size = reliability_bands.independent_size(weights)
        quantile = mean_tests.quantile(setting.plan.alpha, setting.terms if adjusted else None)
        return ReliabilityBin(
            **ends,
            count=len(weights),
            periods=int(np.count_nonzero(np.bincount(periods))),
            weight_share=total / self.levels.total,
            mean_forecast=forecasts[0] + (weights * (forecasts - forecasts[0])).sum() / total,
            frequency=frequency,
            effective_count=size,
            interval=reliability_bands.wilson(frequency, size, quantile),
        )

    def _corners(self) -> list[CurvePoint]:
        """The two ends of each step. Between steps, the curve is drawn as a straight line."""
        levels, steps = self.levels, self.levels.steps
        shown = np.unique(np.linspace(0, len(steps) - 1, CURVE_STEPS).round().astype(np.intp))
        lasts = np.append(steps[1:], len(levels)) - 1
        return [
            CurvePoint(forecast=levels.values[level], recalibrated=levels.recalibrated.values[step])
            for step in shown
            for level in sorted({steps[step], lasts[step]})
        ]

    def _band(self, budget: int) -> ConsistencyBand:
        setting, cases = self._setting, self._cases
        runs = cases.periods // setting.overlap
        band = reliability_bands.consistency_band(
            self.levels,
            cases.weights,
            runs,
            loss=setting.loss,
            alpha=setting.plan.set_alpha,
            seed=setting.plan.seed,
            budget=budget,
        )
        return ConsistencyBand(
            level=1 - setting.plan.set_alpha,
            draws=band.draws,
            conservative=np.bincount(runs).max() > 1,
            p_value=band.p_value,
            points=[
                BandPoint(forecast=forecast, lower=lower, upper=upper)
                for forecast, lower, upper in np.column_stack(band[:3]).tolist()
            ],
        )

    def _test(self) -> MomentTest:
        forecasts, outcomes, weights, periods = self._cases
        count, surprises = self._setting.period_count, weights * (outcomes - forecasts)
        moments = [surprises, surprises * (forecasts - 0.5)]
        # A constant forecast has a level but no slope.
        moments = moments[: min(len(self.levels), 2)]
        if self._setting.terms < len(moments) + 2:
            return MomentTest(reason="insufficient_data")
        sums = np.stack([group_sums(periods, moment, count) for moment in moments])
        series = mean_tests.linearise(sums, group_sums(periods, weights, count))
        found = mean_tests.joint_test(series, self._setting.terms)
        if found is None:
            return MomentTest(reason="zero_variance")
        return MomentTest(statistic=found[0], p_value=found[1])
