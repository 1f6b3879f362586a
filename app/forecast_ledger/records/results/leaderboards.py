"""What the ledger answers about a whole field of models."""

from datetime import datetime
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from forecast_ledger.records.asked.queries import OriginState
from forecast_ledger.records.fields import Number, Reply
from forecast_ledger.records.results.claims import Claim
from forecast_ledger.records.results.common import Caveat, Exclusion, Interval, Result, Scores
from forecast_ledger.records.sent.plans import AnytimeMethod
from forecast_ledger.records.times import ReplyDuration, ReplyInstant

_RELATIVE_SKILL = (
    "Under pairwise matching: the geometric mean of its loss over each other's, on the origins "
    "that the two share, divided by the benchmark's. Lower is better, and it sets the rank."
)
_LEFT_OUT = "Under pairwise matching: the others with which it has no such ratio."
_RootMeanSquaredError = Annotated[
    float | None, Field(description="In a point study.", exclude_if=lambda root: root is None)
]


class BenchmarkRow(Reply):
    scores: Scores
    root_mean_squared_error: _RootMeanSquaredError = None
    origins: int = Field(description="How many origins its scores are on.")
    relative_skill: Number | None = Field(None, description=_RELATIVE_SKILL)
    pairs_left_out: int | None = Field(None, description=_LEFT_OUT)
    missing: int = Field(description="Resolved origins at which it has no forecast.")
    clipped: int
    reasons: dict[str, str] = Field(description="Why a value is null, by the value's name.")


class Entered(Reply):
    """Who stands behind a model, and when it competed."""

    model: str
    owner: str | None = None
    entered_at: ReplyInstant | None = Field(
        None, description="In a live study: when its first forecast was recorded."
    )
    retired_at: ReplyInstant | None = None


class ModelRow(Entered):
    rank: int | None = Field(description="Scores equal to 1e-12 share a rank.")
    scores: Scores
    origins: int = Field(description="How many origins its scores are on.")
    root_mean_squared_error: _RootMeanSquaredError = None
    skill: Scores = Field(description="1 less its score over the benchmark's, on one sample.")
    relative_skill: Number | None = Field(None, description=_RELATIVE_SKILL)
    pairs_left_out: int | None = Field(None, description=_LEFT_OUT)
    coverage: float | None = Field(description="Its share of the resolved origins.")
    missing: int = Field(description="Resolved origins at which it has no forecast.")
    filled: int = Field(description="Scored origins at which it took the benchmark's forecast.")
    clipped: int = Field(
        description="Scored forecasts that the plan's clip, transform or range held in."
    )
    median_age: ReplyDuration | None = Field(
        description="Of its scored forecasts, at their origins."
    )
    infinite_at: list[str] = Field(description="The first ten events with infinite log loss.")
    tested_skill: float | None = Field(
        None, description="Skill on the primary score, at the origins that `skill_interval` is of."
    )
    skill_interval: Interval | None = Field(None, description="At the level of its verdict.")
    advantage_interval: Interval | None = Field(
        None, description="The same, for the benchmark's mean loss less the model's."
    )
    beats_benchmark: bool | None = Field(None, description="That interval lies above 0.")
    against_benchmark: Claim | None = Field(None, description="That verdict, in full.")
    p_value: float | None = Field(None, description="Two-sided, against the benchmark.")
    adjusted_p_value: float | None = Field(None, description="Allowing for the whole roster.")
    rank_interval: tuple[int, int] | None = Field(None, description="They hold for all at once.")
    possibly_best: bool | None = Field(
        None, description="It is not shown to be worse than another, so its ranks start at 1."
    )
    set_p_value: float | None = Field(
        None, description="On a fixed sample, the level at which it would not be possibly best."
    )
    reasons: dict[str, str] = Field(description="Why a value is null, by the value's name.")


class UnrankedRow(Entered):
    reason: Literal["low_coverage", "not_in_plan"]
    coverage: float | None
    missing: int


class Verdicts(Claim):
    """How a board's verdicts were reached. Its claim is of one model against all others."""

    kind: Literal["anytime", "fixed_sample"]
    method: AnytimeMethod | Literal["ewc"] = Field(description="How two models are compared.")
    set_method: Literal["union_bound", "holm"] = Field(
        description="How the possibly best are found."
    )
    approximate: bool = Field(description="The guarantee is asymptotic.")
    confirmatory: bool = Field(description="The study is live and the view is a registered one.")
    all_pairs: bool = Field(description="False if each model met only the leader and benchmark.")
    periods: int
    overlap: int = Field(description="The most periods open at once, but for stray long events.")
    overlap_set_by: str | None = Field(description="The event whose window sets the overlap.")
    unsettled: int = Field(0, description="The origins that count at their worst.")
    held_up_by: str | None = Field(None, description="The overdue event that has waited longest.")


class Leaderboard(Result):
    """Every ranked model and the benchmark, on the origins that the plan matches."""

    origins: dict[Literal["total", OriginState], int]
    excluded_by: dict[Exclusion, int]
    known_early: dict[str, int] = Field(
        description="Origins excluded as known early, by their first outcome."
    )
    warnings: list[Caveat]
    benchmark: BenchmarkRow
    models: list[ModelRow]
    unranked: list[UnrankedRow]
    pairs_left_out: int | None = Field(
        None, description="Under pairwise matching: the pairs that relative skill does not use."
    )
    models_tried: dict[str, int] = Field(
        {}, description="For each owner, how many of its models have sent a forecast."
    )
    verdicts: Verdicts | None = Field(None, description="Null if none were asked for.")


class SkillOverTime(NamedTuple):
    starts: list[datetime]
    skill: dict[str, list[float]]
    """On the primary score, up to and including each of those periods. NaN where undefined."""
