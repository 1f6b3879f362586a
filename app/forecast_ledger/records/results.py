"""What the ledger answers to a reader."""

from typing import Generic, Literal, TypeVar

from pydantic import Field

from forecast_ledger.records.fields import Number, Reply
from forecast_ledger.records.plans import AnytimeMethod, Benchmark, LockedPlan, Score
from forecast_ledger.records.queries import OriginState
from forecast_ledger.records.times import Duration, Instant

Item = TypeVar("Item")

Exclusion = Literal[
    "filtered", "outside_window", "before_lock", "before_registration", "known_early"
]
Scores = dict[Score, Number | None]
Interval = tuple[float, float]
Reason = Literal[
    "no_data",
    "infinite_loss",
    "identical",
    "insufficient_data",
    "zero_variance",
    "negative_variance",
    "collinear_covariates",
    "unbounded_loss",
    "overlap_exceeded",
]
SCORE_WORDS: dict[Score, str] = {
    "brier": "the Brier score",
    "log": "log loss",
    "rps": "the ranked probability score",
}


class AsOf(Reply):
    """The prefix of the log and the instant that a result is a function of."""

    position: int = Field(description="The last entry used.")
    at: Instant


class Page(Reply, Generic[Item]):
    """Part of a listing."""

    items: list[Item]
    next: str | None = Field(description="Send this as `cursor` to get the next page.")


class Listing(Page[Item], Generic[Item]):
    """Part of a listing about a study. All its pages are as of the moment of the first."""

    pre_registered: bool
    as_of: AsOf


class ViewListing(Listing[Item], Generic[Item]):
    """Part of a listing of origins or losses."""

    exploratory: bool
    final: bool


class Change(Reply):
    """One field of a plan, as it was locked and as a what-if has it."""

    locked: Score | float | Benchmark | None
    used: Score | float | Benchmark | None


class Result(Reply):
    """What every result says about itself."""

    study: str
    pre_registered: bool = Field(description="False for a retrospective study.")
    exploratory: bool = Field(description="The view is not one that the plan registered.")
    final: bool = Field(description="The result will never change.")
    final_at: Instant | None = Field(description="When it is final, given the events so far.")
    plan: LockedPlan = Field(description="In a what-if, with the changes made.")
    what_if: dict[str, Change] = Field(
        {},
        description="Only in a what-if: the plan's fields that it replaced.",
        exclude_if=lambda changes: not changes,
    )
    plans_tried: int = Field(description="How many plans the study has.")
    lead_time: Duration
    filters: dict[str, list[str]] = Field(description="Filters and what-ifs, as parameters.")
    as_of: AsOf


class Caveat(Reply):
    """Something that a reader should know before trusting a board."""

    code: str
    message: str


class BenchmarkRow(Reply):
    scores: Scores
    missing: int = Field(description="Resolved origins at which it has no forecast.")
    clipped: int
    reasons: dict[str, str] = Field(description="Why a value is null, by the value's name.")


class ModelRow(Reply):
    rank: int | None = Field(description="Scores equal to 1e-12 share a rank.")
    model: str
    scores: Scores
    skill: Scores = Field(description="1 less the model's score over the benchmark's.")
    coverage: float | None = Field(description="Its share of the resolved origins.")
    missing: int = Field(description="Resolved origins at which it has no forecast.")
    filled: int = Field(description="Scored origins at which it took the benchmark's forecast.")
    clipped: int = Field(description="Scored forecasts whose log loss the clip changed.")
    median_age: Duration | None = Field(description="Of its scored forecasts, at their origins.")
    infinite_at: list[str] = Field(description="The first ten events with infinite log loss.")
    skill_interval: Interval | None = Field(None, description="For skill on the primary score.")
    advantage_interval: Interval | None = Field(
        None, description="For the benchmark's mean loss less the model's."
    )
    beats_benchmark: bool | None = Field(None, description="That interval lies above 0.")
    p_value: float | None = Field(None, description="Two-sided, against the benchmark.")
    adjusted_p_value: float | None = Field(None, description="By Holm's method, over the roster.")
    rank_interval: tuple[int, int] | None = Field(None, description="They hold for all at once.")
    possibly_best: bool | None = Field(
        None, description="It is not shown to be worse than another."
    )
    set_p_value: float | None = Field(None, description="In the model confidence set.")
    reasons: dict[str, str] = Field(description="Why a value is null, by the value's name.")


class UnrankedRow(Reply):
    model: str
    reason: Literal["low_coverage", "not_in_plan"]
    coverage: float | None
    missing: int


class Verdicts(Reply):
    """How a board's intervals and verdicts were reached."""

    kind: Literal["anytime", "fixed_sample"]
    method: AnytimeMethod | Literal["ewc"] = Field(description="How two models are compared.")
    set_method: Literal["union_bound", "calibrated_mcs"] = Field(
        description="How the possibly best are found."
    )
    approximate: bool = Field(description="The guarantee is asymptotic.")
    confirmatory: bool = Field(description="The study is live and the view is a registered one.")
    all_pairs: bool = Field(description="False if each model met only the leader and benchmark.")
    periods: int
    overlap: int = Field(description="The most periods open at once.")
    overlap_set_by: str | None = Field(description="The event whose window sets the overlap.")


class Leaderboard(Result):
    """Every ranked model and the benchmark, scored on one set of origins."""

    origins: dict[Literal["total", OriginState], int]
    excluded_by: dict[Exclusion, int]
    known_early: dict[str, int] = Field(
        description="Origins excluded as known early, by their first outcome."
    )
    warnings: list[Caveat]
    benchmark: BenchmarkRow
    models: list[ModelRow]
    unranked: list[UnrankedRow]
    verdicts: Verdicts | None = Field(None, description="Null if none were asked for.")


class OriginRow(Reply):
    """What became of one origin."""

    event: str
    origin: Instant
    state: OriginState
    excluded_by: Exclusion | None
    missing: list[str] = Field(
        description="If it is resolved: the ranked models, and `@benchmark`, with no forecast."
    )


class LossRow(Reply):
    """One model's forecast and losses at one scored origin."""

    event: str
    origin: Instant
    model: str
    probability: float | None = None
    probabilities: dict[str, float] | None = Field(None, description="Divided by their sum.")
    filled: bool = Field(description="The model had no forecast, so this is the benchmark's.")
    model_version: str | None
    data_version: str | None
    issued_at: Instant | None
    position: int | None = Field(description="The entry that holds the forecast.")
    weight: float
    outcome: bool | str
    brier: Number
    log: Number
    rps: Number | None = Field(None, description="In an ordinal study.")
    clipped: bool
