"""What the ledger answers about two models, and about every pair.

A difference is the loss of `a` less the loss of `b`, so a positive one favours `b`.
"""

from typing import Literal

from pydantic import Field

from forecast_ledger.records.asked.queries import Variance
from forecast_ledger.records.fields import Number, Reply
from forecast_ledger.records.results.claims import Claim
from forecast_ledger.records.results.common import Interval, Reason, Result
from forecast_ledger.records.scores import Score
from forecast_ledger.records.sent.plans import AnytimeMethod
from forecast_ledger.records.times import ReplyInstant


class DieboldMariano(Reply):
    """A fixed-sample test of equal expected loss. It holds for one look, at a planned time."""

    method: Variance
    confirmatory: bool = Field(description="This is the registered test, on the final board.")
    estimate: Number | None = None
    statistic: float | None = None
    degrees_of_freedom: int | None = None
    standard_error: float | None = None
    p_value: float | None = Field(None, description="Two-sided.")
    interval: Interval | None = None
    better: str | None = Field(None, description="The model shown to be better, if one is.")
    reason: Reason | None = Field(None, description="Why values are null.")
    fallback: "DieboldMariano | None" = Field(
        None, description="With `negative_variance`, the result of the default test."
    )


class AnytimePoint(Reply):
    """The sequence once the first `periods` periods had fallen due."""

    start: ReplyInstant = Field(description="Of the last of those periods.")
    periods: int
    estimate: float
    interval: Interval | None


class Anytime(Reply):
    """A confidence sequence for the average expected difference so far. Read it at any time."""

    method: AnytimeMethod
    approximate: bool = Field(description="The guarantee is asymptotic.")
    confirmatory: bool = Field(description="The study is live and the view is a registered one.")
    periods: int = Field(description="Periods in which the pair has an origin that is due.")
    pending_periods: int = Field(description="Periods with an origin that awaits its outcome.")
    overlap: int
    estimate: float | None = None
    interval: Interval | None = None
    better: str | None = Field(None, description="The model shown to be better so far, if one is.")
    log_e_a_better: float | None = Field(None, description="The logarithm of an e-value.")
    log_e_b_better: float | None = None
    p_value: float | None = Field(None, description="Two-sided.")
    first_separated_after: int | None = Field(
        None, description="How many periods it took for the interval first to exclude 0."
    )
    reason: Reason | None = Field(None, description="Why the interval is null.")
    curve: list[AnytimePoint] = Field([], description="The sequence over time.")


class DifferencePoint(Reply):
    """One period, or in a long study a run of consecutive periods."""

    start: ReplyInstant
    periods: int
    origins: int
    weight: float
    mean_difference: Number | None
    cumulative_difference: Number | None = Field(description="The weighted sum up to here.")


class Comparison(Claim, Result):
    """Two models on the same origins. Whatever the `scope`, tests use all that both forecast."""

    a: str
    b: str
    score: Score
    scope: Literal["board", "pair"] = Field(description="`pair` if either model is unranked.")
    origins: int
    filled_a: int = Field(
        0, description="Those of them at which `a` took the benchmark's forecast."
    )
    filled_b: int = 0
    periods: int
    overlap: int = Field(description="The most periods open at once.")
    overlap_set_by: str | None = Field(description="The event whose window sets the overlap.")
    mean_a: Number | None
    mean_b: Number | None
    mean_difference: Number | None = Field(description="Positive favours `b`.")
    reason: Reason | None = Field(description="Why the difference is null.")
    tested_origins: int = Field(0, description="Those that the verdict is about.")
    unsettled: int = Field(0, description="Those of them that count at their worst.")
    estimate: Number | None = Field(None, description="The mean difference there.")
    interval: Interval | None = Field(None, description="It excludes 0 just when one is `better`.")
    p_value: float | None = None
    untested: Reason | None = Field(None, description="Why the interval is null.")
    verdict: str = Field("", description="The finding that applies now, in a sentence.")
    diebold_mariano: DieboldMariano
    anytime: Anytime
    by_period: list[DifferencePoint]


class PairRow(Claim):
    """Two ranked models, of which `a` is listed first on the board."""

    a: str
    b: str
    mean_difference: Number | None = Field(description="On the origins tested.")
    interval: Interval | None = Field(description="At the level at which the pair is tested.")
    p_value: float | None
    adjusted_p_value: float | None = Field(description="Allowing for the whole family.")
    reason: Reason | None


class PairTable(Result):
    """Every pair of ranked models, tested in the same way as the board's verdicts."""

    score: Score
    kind: Literal["anytime", "fixed_sample"]
    method: AnytimeMethod | Literal["ewc"]
    confirmatory: bool
    family: int = Field(description="The pairs on the roster. Those not tested count as p = 1.")
    complete: bool = Field(description="False if, in a large field, only the leader's are listed.")
    pairs: list[PairRow]
