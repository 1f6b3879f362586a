"""What may be said of two forecasters, and why not more."""

from typing import Literal

from pydantic import Field

from forecast_ledger.records.fields import Reply
from forecast_ledger.records.times import ReplyDuration


class Withheld(Reply):
    """A test passed, but skipped, moved or unsettled origins, or picked samples, may be why."""

    code: Literal["skipped_origins", "unsettled_origins", "moved_origins", "picked_samples"]
    model: str | None = Field(None, description="The one that leads. Null if the claim names none.")
    rival: str | None = None
    count: int = Field(description="How many such origins there are.")
    overdue: int = Field(0, description="Those of them that a resolver can still settle.")
    link: str = Field(description="The operation, under the study's path, that lists them.")


class BetterWithin(Reply):
    """A claim about just the origins that fall due within a horizon."""

    model: str
    horizon: ReplyDuration


class Claim(Reply):
    """A verdict under the rule for claims."""

    better: str | None = Field(None, description="The model that may be called better now.")
    proven: bool | None = Field(
        None,
        description="The range-adaptive sequence, which has a proof, agrees. Null if there is no "
        "verdict, the sample is fixed, or the plan is time-averaged.",
    )
    rests_on_corrections: bool = Field(
        False, description="The verdict would not hold under each event's first outcome."
    )
    withheld: Withheld | None = None
    better_within: BetterWithin | None = Field(
        None, description="With no verdict on the whole, the widest horizon that has one."
    )
    periods_needed: int | None = Field(
        None, description="Roughly how many more periods a gap of the present size would need."
    )
