"""What the ledger answers about whether a model's forecasts mean what they say."""

from typing import Literal

from pydantic import Field

from forecast_ledger.records.asked.queries import Binning
from forecast_ledger.records.fields import Number, Reply
from forecast_ledger.records.results.common import Interval, Reason, Result
from forecast_ledger.records.scores import Score
from forecast_ledger.records.times import ReplyInstant


class Corp(Reply):
    """The mean score is `mcb` - `dsc` + `unc`."""

    mcb: Number = Field(description="Miscalibration: what recalibrating would gain.")
    dsc: float = Field(description="Discrimination: the gain of that over a constant forecast.")
    unc: float = Field(description="Uncertainty: the score of the best constant forecast.")


class Murphy(Reply):
    """The Brier score is reliability - resolution + uncertainty + variance - covariance."""

    reliability: float
    resolution: float
    uncertainty: float
    within_bin_variance: float
    within_bin_covariance: float = Field(description="It includes the factor 2.")


class ReliabilityBin(Reply):
    """The forecasts from `lower` up to `upper`, which only the last bin includes."""

    lower: float
    upper: float
    count: int
    periods: int
    weight_share: float
    mean_forecast: float | None = None
    frequency: float | None = None
    effective_count: float | None = Field(None, description="As many independent forecasts.")
    interval: Interval | None = Field(None, description="Wilson's, for the frequency.")
    reason: Reason | None = None


class CurvePoint(Reply):
    forecast: float
    recalibrated: float


class BandPoint(Reply):
    forecast: float
    lower: float
    upper: float


class ConsistencyBand(Reply):
    """Where the reliability curve of a calibrated model would lie, point by point."""

    level: float
    draws: int
    conservative: bool = Field(description="Events of one period, or that overlap, share a draw.")
    p_value: float = Field(description="The share of draws at least as miscalibrated.")
    points: list[BandPoint]


class MomentTest(Reply):
    """An F test for errors of level and slope, which allows for panels and overlap."""

    statistic: float | None = None
    p_value: float | None = None
    reason: Reason | None = None


class DiagramPoint(Reply):
    threshold: float
    loss: float = Field(description="The mean loss of acting on the forecast at this threshold.")


class Curves(Reply):
    """What there is to draw for one outcome against the rest."""

    bins: list[ReliabilityBin] | None = Field(description="Null if there are too many to list.")
    bins_assume_independence: bool = Field(description="Too few periods to allow for dependence.")
    reliability: list[CurvePoint] = Field(description="The corners of the CORP curve.")
    band: ConsistencyBand
    test: MomentTest
    murphy_diagram: list[DiagramPoint]


class ClassCalibration(Reply):
    """One label against the rest. Its components are its part of the totals."""

    outcome: str | None = Field(description="Null if there are so many that they are pooled.")
    origins: int
    corp: Corp | None
    murphy: Murphy | None
    curves: Curves | None


class IntervalScoreParts(Reply):
    """They add up to the weighted interval score."""

    dispersion: float = Field(description="What the width of the intervals costs.")
    overprediction: float = Field(description="What outcomes below them cost.")
    underprediction: float = Field(description="What outcomes above them cost.")


class LevelCoverage(Reply):
    level: float
    at_or_below: float = Field(description="The share of outcomes at or below this quantile.")
    interval: Interval | None = Field(description="For that share. Null with too few periods.")


class IntervalCoverage(Reply):
    level: float = Field(description="0.9 for the interval from the 0.05 to the 0.95 quantile.")
    inside: float = Field(description="The share of outcomes within it, ends included.")
    interval: Interval | None = Field(description="For that share. Null with too few periods.")


class RankBin(Reply):
    """Outcomes whose rank among the samples, on a scale from 0 to 1, is from `lower` to `upper`."""

    lower: float
    upper: float
    count: int
    share: float = Field(description="For a calibrated model it is about the bin's width.")
    interval: Interval | None = Field(description="For that share. Null with too few periods.")


class MincerZarnowitz(Reply):
    """Least squares of the outcome on the forecast, both under the plan's transform."""

    intercept: float | None = None
    slope: float | None = None
    intercept_interval: Interval | None = None
    slope_interval: Interval | None = None
    p_value: float | None = Field(None, description="Of an intercept of 0 and a slope of 1.")
    reason: Reason | None = None


class FanPoint(Reply):
    due: ReplyInstant
    outcome: float
    quantiles: list[float] = Field(description="Of the forecast, at the fan's `levels`.")


class Fan(Reply):
    """The latest forecasts of one series, with their outcomes: at most one for each due time."""

    tags: list[str] = Field(description="Those that pick out the series, each as `name:value`.")
    others: list[str] = Field(
        description="Some other values of those tags, to ask for as `series`."
    )
    unit: str | None = Field(description="The study's.")
    levels: list[float]
    points: list[FanPoint]


class Calibration(Result):
    """One model's score, taken apart. It describes the sample and is never confirmatory."""

    model: str
    score: Score
    scope: Literal["board", "own"] = Field(description="`own` if the model is unranked.")
    binning: Binning
    confirmatory: Literal[False] = False
    origins: int
    filled: int = Field(description="Origins at which it took the benchmark's forecast.")
    periods: int
    overlap: int
    mean_score: Number | None
    corp: Corp | None = None
    murphy: Murphy | None = None
    curves: Curves | None = Field(None, description="In a binary study.")
    classes: list[ClassCalibration] = Field([], description="In a study with labels.")
    parts: IntervalScoreParts | None = Field(None, description="In a quantile study.")
    levels: list[LevelCoverage] = Field([], description="In a quantile study.")
    intervals: list[IntervalCoverage] = Field([], description="In a quantile study.")
    rank_histogram: list[RankBin] = Field([], description="In a sample study.")
    mincer_zarnowitz: MincerZarnowitz | None = Field(None, description="In a point study.")
    fan: Fan | None = Field(None, description="In a study of a quantity.")
    reasons: dict[str, str] = Field(description="Why a value is null, by the value's name.")
