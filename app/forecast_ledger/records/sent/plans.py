"""A plan: how a study is scored. Registering one locks it."""

from datetime import timedelta
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from forecast_ledger.records import limits
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import (
    BENCHMARK,
    Distinct,
    ModelId,
    Name,
    Probability,
    Record,
    Roster,
    TagName,
    Weight,
    fault,
)
from forecast_ledger.records.scores import Score
from forecast_ledger.records.sent.benchmarks import Benchmark, ModelBenchmark
from forecast_ledger.records.sent.decision_rules import DecisionRule
from forecast_ledger.records.sent.quantities import Quantity
from forecast_ledger.records.times import Duration, Instant

Matching = Literal["intersection", "benchmark_fill", "pairwise"]
AnytimeMethod = Literal["range_adaptive", "asymptotic"]
Transform = Literal["none", "log1p", "sqrt"]
Bins = Annotated[int, Field(ge=1, le=100)]
Clip = Annotated[float, Field(gt=0, lt=0.5)]
TagValues = Annotated[
    list[Name],
    Field(min_length=1, max_length=limits.TAG_VALUES),
    BeforeValidator(
        lambda sent: [sent] if isinstance(sent, str) else sent,
        json_schema_input_type=Name | list[Name],
    ),
]


class Combination(Record):
    """A pool of models, scored as one more. It has a forecast only where all its members do."""

    id: ModelId
    kind: Literal["linear", "log_odds", "median"]
    members: Roster
    weights: list[Weight] | None = Field(
        None, description="One for each member, divided by their sum. Equal by default."
    )
    clip: Clip = Field(
        1e-6, description="A log-odds pool first holds each probability within [clip, 1 - clip]."
    )

    @property
    def shares(self) -> list[float]:
        return self.weights or [1.0] * len(self.members)

    @model_validator(mode="after")
    def _weights_fit(self) -> Self:
        if self.weights is not None and (
            len(self.weights) != len(self.members) or not any(self.weights)
        ):
            raise fault("weights", Code.BAD_WEIGHTS, "Send one weight for each member, not all 0.")
        if self.weights and self.kind == "median":
            raise fault("weights", Code.NOT_ALLOWED, "A median takes no weights. Remove them.")
        return self


_IF_TIME_AVERAGED: dict[str, tuple[object, str]] = {
    "lead_times": ([timedelta(0)], "it has no lead time"),
    "matching": ("benchmark_fill", "every gap takes the benchmark's loss"),
    "anytime": ("asymptotic", "the range that this test needs is not known at the origin"),
    "combinations": ([], "it cannot pool models"),
    "margin_removal": ("proportional", "it takes margins out only in proportion"),
    "decision_rules": ([], "it has no one instant at which to trade"),
}
"""The one value that each of these fields may then have, and why."""


class Plan(Record):
    """The score, the benchmark and every convention, fixed before the outcomes."""

    primary_score: Score
    benchmark: Benchmark
    clip: Clip | None = Field(
        None,
        description="For log loss, the outcome's probability is held within [clip, 1 - clip]. "
        "A plan for probabilities must state it, if only as null for no clipping.",
    )
    brier_scale: Literal["half", "sum", "mean"] | None = Field(
        None, description="By default `half` in a binary study, otherwise `sum`."
    )
    log_base: Literal["e", "2"] = "e"
    transform: Transform = Field(
        "none", description="Applied to a quantity's forecasts and outcomes before scoring."
    )
    range: list[Quantity] | None = Field(
        None,
        min_length=2,
        max_length=2,
        description="The least and the most that a quantity can be. A value beyond counts as that "
        "end, so every loss has a bound.",
    )
    models: Roster | None = Field(None, description="By default, every model that forecasts.")
    matching: Matching = "intersection"
    min_coverage: Probability = 0.8
    timing: Literal["at_origin", "time_averaged"] = Field(
        "at_origin",
        description="Whether to score one forecast of each event, or all that stood while it was "
        "open. The latter makes `benchmark_fill` and a `min_coverage` of 0 the defaults.",
    )
    lead_times: Annotated[list[Duration], Distinct] = Field(
        default=[timedelta(0)],
        min_length=1,
        max_length=limits.LEAD_TIMES,
        description="How long before an event closes it is scored. The first is primary.",
    )
    max_age: Duration | None = Field(
        None, description="A forecast older than this at the origin counts as missing."
    )
    corrections: Literal["latest", "first"] = "latest"
    unsettled: Literal["worst", "ignored"] = Field(
        "worst",
        description="How verdicts count origins that are overdue, disputed, voided after the "
        "origin or known early. `ignored` trusts the resolver.",
    )
    starts_at: Instant | None = None
    ends_at: Instant | None = None
    where: dict[TagName, TagValues] | None = Field(
        None,
        max_length=limits.TAGS,
        description="Only events that have one of these values of each tag count.",
    )
    max_horizon: Duration | None = Field(
        None, description="Only events defined as due within this long of their origin count."
    )
    slices: Annotated[list[TagName], Distinct] = Field(
        [],
        max_length=limits.TAGS,
        description="The tags whose values get confirmatory boards, which share one level.",
    )
    settlement: Duration = Field(
        timedelta(days=30),
        description="How long after the window's last `resolves_at` resolutions still count.",
    )
    period: Duration = Field(
        timedelta(days=1), description="Origins within one period are one step for inference."
    )
    max_overlap: int | None = Field(
        None, ge=1, le=10**6, description="The most periods that may be open at once."
    )
    alpha: float = Field(0.05, ge=1e-6, le=0.5)
    set_alpha: float = Field(
        0.1,
        ge=1e-3,
        le=0.5,
        description="The level of CORP bands, and of ranks if it is below `alpha`.",
    )
    anytime: AnytimeMethod = Field(
        "asymptotic",
        description="`asymptotic` is approximate. `range_adaptive` is slower and has a proof: "
        "lock it where rare shocks hit many events at once.",
    )
    reference_weight: float | None = Field(
        None,
        ge=1 / limits.MAGNITUDE,
        le=limits.MAGNITUDE,
        description="A typical period's total weight. By default, that of a pair's first period.",
    )
    tightest_at: int | None = Field(
        None,
        ge=1,
        le=10**6,
        description="The period that `asymptotic` is tuned for. By default, the schedule sets it.",
    )
    bins: Bins = Field(10, description="How many bins a reliability table has.")
    seed: int = Field(0, ge=0, lt=2**32, description="Every random draw derives from it.")
    combinations: list[Combination] = Field([], max_length=limits.COMBINATIONS)
    covariates: Annotated[list[Name], Distinct] = Field(
        [], max_length=5, description="The events' covariates for the Giacomini-White test."
    )
    margin_removal: Literal["proportional", "shin"] = Field(
        "proportional", description="How forecasts sent as `odds` become probabilities."
    )
    decision_rules: list[DecisionRule] = Field([], max_length=limits.DECISION_RULES)

    @property
    def rank_alpha(self) -> float:
        """The level that all tests between a board's models share, so that they agree."""
        return min(self.alpha, self.set_alpha)

    @property
    def time_averaged(self) -> bool:
        return self.timing == "time_averaged"

    @property
    def has_benchmark(self) -> bool:
        return self.benchmark.kind != "none"

    @property
    def benchmark_model(self) -> str | None:
        return self.benchmark.model if isinstance(self.benchmark, ModelBenchmark) else None

    @property
    def pool_ids(self) -> set[str]:
        return {pool.id for pool in self.combinations}

    @property
    def named_models(self) -> set[str]:
        """The models whose forecasts the plan asks for by name."""
        named = {*(self.models or ()), *(m for pool in self.combinations for m in pool.members)}
        if isinstance(self.benchmark, ModelBenchmark):
            named.add(self.benchmark.model)
        named.update(name for rule in self.decision_rules for name in (rule.model, rule.market))
        return named - self.pool_ids - {BENCHMARK}

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        if self.starts_at and self.ends_at and self.ends_at < self.starts_at:
            raise fault(
                "ends_at", Code.EMPTY_WINDOW, "The window ends before it starts. Swap them."
            )
        if not self.period:
            raise fault("period", Code.INVALID_DURATION, "Send a period longer than zero.")
        pools = [pool.id for pool in self.combinations]
        models = {member for pool in self.combinations for member in pool.members}
        if len(set(pools)) < len(pools) or not models.isdisjoint(pools):
            message = "Give each pool an id of its own. A pool cannot be a member of a pool."
            raise fault("combinations", Code.ID_TAKEN, message)
        return self

    @model_validator(mode="before")
    @classmethod
    def _defaults_of_its_timing(cls, sent: object) -> object:
        if isinstance(sent, dict) and sent.get("timing") == "time_averaged":
            return {"matching": "benchmark_fill", "min_coverage": 0} | sent
        return sent

    @model_validator(mode="after")
    def _suits_its_timing(self) -> Self:
        for field, (allowed, why) in _IF_TIME_AVERAGED.items() if self.time_averaged else ():
            if getattr(self, field) != allowed:
                message = f"The plan averages over time, so {why}. Leave this out."
                raise fault(field, Code.NOT_ALLOWED, message)
        return self

    @model_validator(mode="after")
    def _rules_hold_together(self) -> Self:
        ids = [rule.id for rule in self.decision_rules]
        for number, rule in enumerate(self.decision_rules):
            field = f"decision_rules.{number}"
            if rule.id in ids[:number]:
                raise fault(f"{field}.id", Code.ID_TAKEN, "Give each rule an id of its own.")
            if rule.market in self.pool_ids:
                message = "A pool has no quotes. Name the model that sends `bid` and `ask`."
                raise fault(f"{field}.market", Code.NOT_ALLOWED, message)
            if rule.comparator not in {None, *ids} - {rule.id}:
                message = "Name another of this plan's rules, or leave it out."
                raise fault(f"{field}.comparator", Code.UNKNOWN_RULE, message)
        return self


class LockedPlan(Plan):
    """A plan as the ledger holds it, with every default filled in."""

    model_config = ConfigDict(strict=False, extra="ignore")

    number: int = Field(description="Plans are numbered from 1 in the order they were locked.")
    position: int
    locked_at: Instant
