"""How a sample is tested: all that a test needs besides the differences."""

import math
from typing import Literal, NamedTuple, Self

from forecast_ledger.analysis.forecasts.series import by_width
from forecast_ledger.analysis.losses.issued import IssuedOrigins
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.records.asked.queries import Variance
from forecast_ledger.records.sent.plans import AnytimeMethod, Plan
from forecast_ledger.scoring.inference.sequences import Mixture
from forecast_ledger.scoring.rules.quantity_rule import QuantityRule

Method = AnytimeMethod | Variance


def registered_method(scope: Scope) -> AnytimeMethod | Literal["ewc"]:
    """The one test that gives a scope's verdicts. With two, their error rates would add up."""
    return "ewc" if scope.fixed else scope.plan.anytime


class Design(NamedTuple):
    method: Method
    plan: Plan
    overlap: int
    """The most periods open at once, but for stray long events."""
    longest: int
    """The same, with them."""
    unit: float = 0
    """The weight that the range-adaptive sequence bets in, or 0 for that of the first period."""
    widest: float = math.inf
    """The most that a mean difference can be."""
    unbounded: bool = False
    """Whether the score never has a range, so that the guarded tests do without one."""
    any_size: bool = False
    """Whether losses are in the unit of a quantity, and so may be of any size."""
    proving: bool = True
    """Whether to check a guarded verdict against the range-adaptive sequence."""

    @classmethod
    def of(cls, issued: IssuedOrigins, method: Method | None = None) -> Self:
        """The design for some origins, by default with the method that the plan registered."""
        scope, rule = issued.panel.scope, issued.panel.scorer.rules[issued.score]
        widths = scope.snapshot.ledger.events.width.values[: scope.snapshot.event_count]
        return cls(
            method or registered_method(scope),
            scope.plan,
            issued.overlap,
            issued.periods.overlap,
            unit=(scope.plan.reference_weight or 0) * issued.scale,
            widest=max((rule.widest(width) for width, _ in by_width(widths)), default=0),
            unbounded=rule.unbounded,
            any_size=isinstance(rule, QuantityRule),
            # The proof needs each range at the origin, and a time-averaged one is known only later.
            proving=issued.horizon is None and not scope.plan.time_averaged,
        )

    @property
    def anytime(self) -> bool:
        return self.method in ("asymptotic", "range_adaptive")

    @property
    def bets(self) -> bool:
        return self.method == "range_adaptive" or (self.anytime and self.proving)

    @property
    def needs_series(self) -> bool:
        """Whether the test needs each period's difference, and not only sums over them."""
        return not self.anytime or (self.method == "asymptotic" and self.longest > 1)

    @property
    def mixture(self) -> Mixture:
        return Mixture(self.overlap, registered=self.plan.max_overlap is not None)

    @property
    def overlap_exceeded(self) -> bool:
        return self.overlap > (self.plan.max_overlap or self.overlap)
