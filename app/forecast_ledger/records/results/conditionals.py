"""What the ledger answers about when one model is better than another.

A difference is the loss of `a` less the loss of `b`, so a positive one favours `b`.
"""

from typing import Literal

from pydantic import Field

from forecast_ledger.records.fields import Reply
from forecast_ledger.records.results.claims import Withheld
from forecast_ledger.records.results.common import Interval, Reason, Result
from forecast_ledger.records.scores import Score


class Coefficient(Reply):
    """One term of the weighted least-squares fit of the difference."""

    estimate: float
    interval: Interval | None = Field(description="For it alone. Null with too few periods.")


class Slope(Coefficient):
    """How much the expected difference rises with one unit of a covariate."""

    covariate: str
    mean: float
    range: Interval = Field(description="Its least and greatest value at the origins used.")
    break_even: float | None = Field(
        description="Where the fit is 0, with other covariates at their means. Null if that is "
        "outside its range."
    )
    better_when_low: str | None = Field(description="Whom the fit favours at its least value.")
    better_when_high: str | None = Field(description="And at its greatest.")


class Conditional(Result):
    """Giacomini and White's test that covariates known at the origin predict no difference."""

    a: str
    b: str
    score: Score
    scope: Literal["board", "pair"] = Field(description="`pair` if either model is unranked.")
    covariates: list[str]
    method: Literal["ewc", "bartlett"]
    confirmatory: bool = Field(description="This is the registered test, on the final board.")
    origins: int = Field(description="Those used: the pair's origins that have every covariate.")
    dropped: int = Field(description="The pair's origins that lack a covariate.")
    periods: int
    overlap: int
    wald: float | None = None
    statistic: float | None = Field(None, description="F for `ewc`, otherwise `wald` itself.")
    degrees_of_freedom: list[int] | None = Field(None, description="Two for F, one for chi-square.")
    p_value: float | None = None
    reason: Reason | None = Field(None, description="Why values are null.")
    intercept: Coefficient | None = Field(None, description="The fit with every covariate at 0.")
    slopes: list[Slope] = Field([], description="One for each covariate, if they can be fitted.")
    share_favouring_a: float | None = Field(
        None, description="The share of the weight at which the fit favours `a`."
    )
    share_favouring_b: float | None = None
    differ: bool = Field(False, description="They may be said to differ, given the covariates.")
    withheld: Withheld | None = None
    verdict: str = Field("", description="The finding, in a sentence.")
