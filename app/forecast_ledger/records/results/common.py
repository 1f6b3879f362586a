"""What every result has in common."""

from typing import Literal

from pydantic import Field

from forecast_ledger.records.fields import Number, Reply
from forecast_ledger.records.scores import Score
from forecast_ledger.records.sent.benchmarks import Benchmark
from forecast_ledger.records.sent.plans import LockedPlan, Matching
from forecast_ledger.records.times import ReplyDuration, ReplyInstant

Exclusion = Literal[
    "filtered",
    "outside_window",
    "other_tags",
    "beyond_horizon",
    "before_lock",
    "before_registration",
    "known_early",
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


class AsOf(Reply):
    """The prefix of the log and the instant that a result is a function of."""

    position: int = Field(description="The last entry used.")
    at: ReplyInstant


class Change(Reply):
    """One field of a plan, as it was locked and as a what-if has it."""

    locked: Score | Matching | float | Benchmark | None
    used: Score | Matching | float | Benchmark | None


class Result(Reply):
    """What every result says about itself."""

    study: str
    pre_registered: bool = Field(description="False for a retrospective study.")
    exploratory: bool = Field(description="The view is not one that the plan registered.")
    final: bool = Field(description="The result will never change.")
    final_at: ReplyInstant | None = Field(description="When it is final, given the events so far.")
    plan: LockedPlan = Field(description="In a what-if, with the changes made.")
    what_if: dict[str, Change] = Field(
        {},
        description="Only in a what-if: the plan's fields that it replaced.",
        exclude_if=lambda changes: not changes,
    )
    plans_tried: int = Field(description="How many plans the study has.")
    lead_time: ReplyDuration
    filters: dict[str, list[str]] = Field(description="Filters and what-ifs, as parameters.")
    unknown_filter: str | None = Field(
        None,
        description="Only if a filter names a tag or a version that does not occur: which.",
        exclude_if=lambda message: not message,
    )
    as_of: AsOf


class Caveat(Reply):
    """Something that a reader should know before trusting a board."""

    code: str
    message: str
