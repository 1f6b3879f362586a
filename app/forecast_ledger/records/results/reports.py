"""A study's report: a result, and all that is needed to judge it and to reproduce it."""

from typing import Literal

from pydantic import Field

from forecast_ledger.records.fields import Reply
from forecast_ledger.records.results.calibrations import Calibration
from forecast_ledger.records.results.common import Result
from forecast_ledger.records.results.comparisons import Comparison, PairTable
from forecast_ledger.records.results.conditionals import Conditional
from forecast_ledger.records.results.decisions import Decisions
from forecast_ledger.records.results.leaderboards import Leaderboard
from forecast_ledger.records.results.listings import OriginRow
from forecast_ledger.records.results.sensitivities import Sensitivity
from forecast_ledger.records.scores import Score
from forecast_ledger.records.sent.benchmarks import Benchmark
from forecast_ledger.records.sent.studies import ResolutionRule, Study
from forecast_ledger.records.times import ReplyDuration, ReplyInstant


class Cut(Reply):
    """A part of the report that is not whole, and where the rest is."""

    part: str = Field(description="The path of the report's field.")
    shown: int
    total: int
    rest: str = Field(description="The operation, under the study's path, that gives it all.")


class Counts(Reply):
    """How often each of some names occurs."""

    distinct: int
    most_used: dict[str, int] = Field(description="The five commonest, commonest first.")


class Spread(Reply):
    least: ReplyDuration
    median: ReplyDuration
    most: ReplyDuration


class PlanTried(Reply):
    number: int
    locked_at: ReplyInstant
    primary_score: Score
    benchmark: Benchmark
    clip: float | None
    starts_at: ReplyInstant | None
    ends_at: ReplyInstant | None
    roster_size: int | None = Field(description="Null if every model that forecasts competes.")


class EventDefinition(Reply):
    id: str
    question: str | None = Field(description="Null if the source has none.")
    closes_at: ReplyInstant
    resolves_at: ReplyInstant
    outcomes: list[str] | None = Field(description="Its first twenty labels.")
    outcome_count: int
    weight: float
    rule: int | None = Field(description="The place of its rule in `rules`, if it is there.")


class RuleUse(Reply):
    rule: ResolutionRule
    of_study: bool = Field(description="It is the study's, which events with none of theirs take.")
    events: int


class Events(Reply):
    """All of the study's events, whether or not the view scores them."""

    total: int
    first_closes_at: ReplyInstant | None
    last_closes_at: ReplyInstant | None
    horizon: Spread | None = Field(description="From closing until the outcome is due.")
    definitions: list[EventDefinition] = Field(description="Evenly spaced through the log.")
    rules: list[RuleUse] = Field(description="The commonest first.")
    defined_by: Counts = Field(description="Events, by the id of the key that sent them.")
    resolved_by: Counts = Field(description="Resolutions, by the id of the key that sent them.")
    corrections: int = Field(description="Resolutions that replaced an earlier one.")


class Provenance(Reply):
    """Where one forecaster's own forecasts at the scored origins came from."""

    model: str
    role: Literal["ranked", "benchmark", "pool_member"]
    forecasts: int
    model_versions: Counts
    data_versions: Counts
    keys: Counts = Field(description="By the id of the key that sent them.")
    age: Spread | None = Field(description="How old they were at their origins.")


class Weights(Reply):
    """Those of the scored origins."""

    meaning: str | None = Field(description="What the organiser says they stand for.")
    equal: bool
    least: float | None
    most: float | None
    total: float
    zero: int = Field(description="Scored origins of weight 0, which add nothing to a mean.")
    effective_origins: float | None = Field(description="As many equal weights, by Kish's rule.")


class Clipping(Reply):
    clip: float | None
    forecasts: int = Field(description="Ranked models' scored forecasts whose log loss it changed.")
    models: int = Field(description="Ranked models that have such a forecast.")
    benchmark: int
    infinite_models: int = Field(description="Ranked models whose log loss is infinite.")


class Overlap(Reply):
    """How far the scored origins depend on each other, and what is done about it."""

    periods: int
    most_origins: int = Field(description="In one period.")
    overlap: int = Field(description="The most periods open at once.")
    set_by: str | None = Field(description="The event whose window sets the overlap.")
    cosines: int = Field(description="The degrees of freedom of a fixed-sample test.")
    corrections: list[str]


class Reproduction(Reply):
    """How to check the report without trusting whoever made it."""

    checkpoint: str | None = Field(
        description="The signed size and root of the log at `as_of`. Null if there is no log."
    )
    verifier_key: str | None
    commands: list[str] = Field(description="For a POSIX shell, to be run in order.")


class Report(Result):
    """Its size is bounded whatever the study's. `cuts` says what was left out."""

    definition: Study
    registered_at: ReplyInstant
    plans: list[PlanTried]
    models_tried: int = Field(
        description="Every model that has sent a forecast or that a plan names, and every pool."
    )
    benchmark_method: str = Field(description="How the benchmark was built.")
    leaderboard: Leaderboard
    gaps: list[OriginRow] = Field(
        description="Origins that were not scored or that lack a forecast: the first of each state."
    )
    events: Events
    provenance: list[Provenance]
    weights: Weights
    clipping: Clipping
    overlap: Overlap | None = Field(description="Null if it is not known when outcomes fell due.")
    calibration: list[Calibration] = Field(
        description="The leading models, then the benchmark. Only the first has curves."
    )
    comparisons: list[Comparison] = Field(description="The leader with the benchmark and the next.")
    pairs: PairTable | None
    conditional: list[Conditional] = Field(description="If the plan names covariates.")
    sensitivity: Sensitivity
    decisions: Decisions | None = Field(description="If the plan has decision rules.")
    reproduction: Reproduction
    cuts: list[Cut]
