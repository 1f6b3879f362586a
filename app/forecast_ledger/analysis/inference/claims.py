"""The one place that decides whether a forecaster may be called better than another."""

import math
from collections.abc import Hashable, Sequence
from datetime import timedelta
from functools import cached_property
from urllib.parse import urlencode

import numpy as np

from forecast_ledger.analysis.inference.conditions import Conditions
from forecast_ledger.analysis.inference.design import Design, Method
from forecast_ledger.analysis.losses.issued import IssuedOrigins
from forecast_ledger.analysis.losses.pair_differences import Pair
from forecast_ledger.analysis.sample.origins import first_outcomes
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.records.results.claims import BetterWithin, Claim, Withheld
from forecast_ledger.scoring.arrays import Floats
from forecast_ledger.scoring.inference.families import Families

_MOST_NEEDED = 1e6
"""Periods. A gap that would take longer is as good as none."""


class Claims:
    """What may be said of some pairs, each of which has a share of its family's level.

    `purpose` names what is remembered. By default the method is the one that the plan registered.
    """

    def __init__(
        self,
        issued: IssuedOrigins,
        pairs: Sequence[Pair],
        families: Families,
        purpose: Hashable,
        method: Method | None = None,
    ) -> None:
        self.issued, self.pairs, self._families, self._purpose = issued, pairs, families, purpose
        self._scope, self.design = issued.panel.scope, Design.of(issued, method)

        def tested(levels: Floats) -> tuple[Conditions, Floats]:
            conditions = Conditions(issued, pairs, levels, purpose, self.design)
            return conditions, conditions.found.p_values

        self._conditions, self.adjusted = families.apply(tested, stepwise=not self.design.anytime)
        self.found = self._conditions.found
        self._decided = self.found.decided

    def better(self, place: int) -> str | None:
        return self._conditions.leader_first(place)[0] if self._decided[place] else None

    def adjusted_p_value(self, place: int) -> float | None:
        return self.found.p_value(place) and float(self.adjusted[place])

    def was_retested(self, place: int) -> bool:
        """Whether a pair had to pass more than the plan's own test."""
        return bool(self._conditions.retested[place])

    def claim(self, place: int) -> Claim:
        if (better := self.better(place)) is None:
            withheld, needed = self.withheld(place), self.found.periods_needed[place]
            return Claim(
                withheld=withheld,
                better_within=self._better_within(place),
                periods_needed=None if withheld or not needed < _MOST_NEEDED else _roughly(needed),
            )
        uncorrected = self._uncorrected
        return Claim(
            better=better,
            proven=bool(self.found.proven[place]) if self.design.bets else None,
            rests_on_corrections=bool(uncorrected and uncorrected.better(place) != better),
        )

    def withheld(self, place: int) -> Withheld | None:
        pair = self.pairs[place]
        if skipped := int(self._conditions.skipped[place]):
            why = for_skips(self._scope, pair, skipped)
        elif moved := int(self._conditions.moved[place]):
            why = for_moves(moved)
        elif picked := int(self._conditions.picked[place]):
            why = Withheld(code="picked_samples", count=picked, link=_listing(self._scope))
        elif self.found.held_up[place]:
            _, tally = self.found.sums(place)
            why = for_unsettled(self._scope, int(tally.unsettled), int(tally.overdue))
        else:
            return None
        why.model, why.rival = self._conditions.leader_first(place)
        return why

    @cached_property
    def by_horizon(self) -> list[tuple[timedelta, "Claims"]]:
        """Claims on the origins due within shorter horizons, widest first. They share a level."""
        panel, score, classes = self.issued.panel, self.issued.score, []
        for number, horizon in enumerate(self.issued.shorter_horizons(), 1):
            issued, alphas = IssuedOrigins(panel, score, horizon), self._families.alphas
            families = self._families._replace(alphas=alphas / number / (number + 1))
            claims = Claims(issued, self.pairs, families, self._purpose, self.design.method)
            classes.append((timedelta(microseconds=horizon), claims))
        return classes[::-1]

    def _better_within(self, place: int) -> BetterWithin | None:
        for horizon, claims in self.by_horizon:
            if model := claims.better(place):
                return BetterWithin(model=model, horizon=horizon)
        return None

    @cached_property
    def _uncorrected(self) -> "Claims | None":
        """The claims under each event's first outcome, if any scored one has changed since."""
        panel = self.issued.panel
        history, origins = self._scope.snapshot.resolutions, panel.origins
        if np.array_equal(history.first_outcome, origins.resolutions):
            return None
        if not (
            origins.resolved & (history.of(history.first_outcome).outcomes != origins.outcomes)
        ).any():
            return None
        issued = IssuedOrigins(panel.under(first_outcomes(self._scope)), self.issued.score)
        purpose = self._purpose, "first outcomes"
        return Claims(issued, self.pairs, self._families, purpose, self.design.method)


def for_skips(scope: Scope, pair: Pair, count: int) -> Withheld:
    return Withheld(code="skipped_origins", count=count, link=_listing(scope, missing=list(pair)))


def for_moves(count: int) -> Withheld:
    return Withheld(code="moved_origins", count=count, link="amendments")


def for_unsettled(scope: Scope, count: int, overdue: int) -> Withheld:
    link, overdue = _listing(scope, state=["unsettled"]), 0 if scope.final else overdue
    return Withheld(code="unsettled_origins", count=count, overdue=overdue, link=link)


def _listing(scope: Scope, **filters: list[str]) -> str:
    view = scope.parameters | ({"exploratory": ["true"]} if scope.view.exploratory else {})
    return f"origins?{urlencode(filters | view, doseq=True)}".removesuffix("?")


def _roughly(count: float) -> int:
    """To two digits."""
    return int(float(f"{math.ceil(count):.2g}"))
