"""The keyword arguments that several reading operations share."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Literal, TypedDict

from forecast_ledger.records.scores import Score


class Moment(TypedDict, total=False):
    """A moment in a study's past. Both together replay an earlier reply exactly."""

    position: int | None
    at: datetime | str | None


class View(Moment, total=False):
    """Which origins a result is about. What the plan did not register makes it exploratory."""

    plan: int | None
    lead_time: timedelta | str | None
    tag: Mapping[str, str | Sequence[str]] | Sequence[str] | str | None
    model_version: Sequence[str] | str | None
    since: datetime | str | None
    until: datetime | str | None
    exploratory: bool | None
    primary_score: Score | None
    clip: float | Literal["none"] | None
    benchmark: str | float | None
