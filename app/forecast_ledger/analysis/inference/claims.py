"""The one rule for saying that a forecaster is better than another.

1. Only the two count: the test uses the origins that both forecast.
2. Skipping buys nothing: it must also pass with the benchmark's forecasts in each one's gaps.
3. Unsettled origins count at their worst for the claim.
4. Moving buys nothing: it must also pass without the events that were moved at short notice.
5. Tests that are shown together share their level.

Each condition is a test at the full level and all must pass, so the error rate does not grow.
"""

import math
from collections.abc import Hashable, Sequence
from datetime import timedelta
from functools import cached_property
from urllib.parse import urlencode

import numpy as np

from forecast_ledger.analysis.inference.design import Design, Method
from forecast_ledger.analysis.inference.pair_tests import Findings, findings
from forecast_ledger.analysis.inference.totals import pair_totals
from forecast_ledger.analysis.losses.issued import IssuedOrigins
from forecast_ledger.analysis.losses.pair_differences import Filling, Pair
from forecast_ledger.analysis.sample.moves import moved_at_short_notice
from forecast_ledger.analysis.sample.origins import first_outcomes
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.results.claims import BetterWithin, Claim, Withheld
from forecast_ledger.scoring.arrays import Floats
from forecast_ledger.scoring.inference.differences import WAITING

_PAIRS_AT_ONCE = 256
_MOST_NEEDED = 1e6
"""Periods. A gap that would take longer is as good as none."""


class Claims:
    """What may be said of some pairs, each at its own level.

    `purpose` names what is remembered. By default the method is the one that the plan registered.
    """

    def __init__(
        self,
        issued: IssuedOrigins,
        pairs: Sequence[Pair],
        levels: Floats,
        purpose: Hashable,
        method: Method | None = None,
    ) -> None:
        self.issued, self.pairs, self._levels, self._purpose = issued, pairs, levels, purpose
        self._scope = scope = issued.panel.scope
        self.design = Design.of(issued, method)
        self.found = self._tested(range(len(pairs)), plans_filling(scope))
        self._with_skips: set[int] = set()
        if gappy := self._gappy():
            self._allow_for_skips(gappy, self._tested(gappy, "skips"))
        self._moved = np.zeros(len(pairs), int)
        """For each pair, how many moved origins stand in the way of a verdict."""
        self._allow_for_moves()
        self._decided = self.found.decided

    def better(self, place: int) -> str | None:
        return self.pairs[place][int(self.found.b_leads[place])] if self._decided[place] else None

    def has_skips(self, place: int) -> bool:
        return place in self._with_skips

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
        if skipped := int(self.found.skipped[place]):
            why = for_skips(self._scope, pair, skipped)
        elif moved := int(self._moved[place]):
            why = for_moves(moved)
        elif self.found.held_up[place]:
            _, tally = self.found.sums(place)
            why = for_unsettled(self._scope, int(tally.unsettled), int(tally.overdue))
        else:
            return None
        why.model, why.rival = pair[::-1] if self.found.b_leads[place] else pair
        return why

    @cached_property
    def by_horizon(self) -> list[tuple[timedelta, "Claims"]]:
        """The same on the origins that fall due sooner, widest first. They share one more level."""
        panel, score, classes = self.issued.panel, self.issued.score, []
        for number, horizon in enumerate(self.issued.shorter_horizons(), 1):
            issued, levels = (
                IssuedOrigins(panel, score, horizon),
                self._levels / number / (number + 1),
            )
            claims = Claims(issued, self.pairs, levels, self._purpose, self.design.method)
            classes.append((timedelta(microseconds=horizon), claims))
        return classes[::-1]

    def _better_within(self, place: int) -> BetterWithin | None:
        for horizon, claims in self.by_horizon:
            if model := claims.better(place):
                return BetterWithin(model=model, horizon=horizon)
        return None

    @cached_property
    def _uncorrected(self) -> "Claims | None":
        """The same under each event's first outcome, if any scored one has changed since."""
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
        return Claims(issued, self.pairs, self._levels, purpose, self.design.method)

    def _tested(self, places: Sequence[int], filling: Filling) -> Findings:
        parts = []
        for first in range(0, len(places) or 1, _PAIRS_AT_ONCE):
            some = list(places[first : first + _PAIRS_AT_ONCE])
            pairs = tuple(self.pairs[place] for place in some)
            totals = pair_totals(self.issued, pairs, filling, self.design, (self._purpose, first))
            parts.append(findings(totals, self.design, self._levels[some]))
        return Findings.joined(parts)

    def _gappy(self) -> list[int]:
        """The pairs that a fill could change. Against the benchmark, one would only add a tie."""
        panel, issued = self.issued.panel, self.issued
        if plans_filling(self._scope) == "all":
            return []
        counted = np.zeros(self._scope.snapshot.event_count, bool)
        counted[issued.periods.events] = issued.states < WAITING
        count, names = np.count_nonzero(counted), {name for pair in self.pairs for name in pair}
        gappy = {name for name in names if panel.count(name, counted) < count}
        return [
            place
            for place, pair in enumerate(self.pairs if gappy else [])
            if BENCHMARK not in pair and not gappy.isdisjoint(pair)
        ]

    def _allow_for_skips(self, gappy: Sequence[int], filled: Findings) -> None:
        for own, place in enumerate(gappy):
            if skips := filled.sums(own)[1].origins - self.found.sums(place)[1].origins:
                self._with_skips.add(place)
                if self._loses_verdict(place, filled, own):
                    self.found.skipped[place] = skips

    def _allow_for_moves(self) -> None:
        issued, panel = self.issued, self.issued.panel
        if not self._scope.snapshot.schedule.revision:
            return
        if not moved_at_short_notice(self._scope)[issued.periods.events].any():
            return
        without = panel.under(panel.origins.reading._replace(leaves_out_moved=True))
        rest, purpose = IssuedOrigins(without, issued.score, issued.horizon), self._purpose
        unmoved = Claims(rest, self.pairs, self._levels, (purpose, "unmoved"), self.design.method)
        for place in range(len(self.pairs)):
            moved = self.found.sums(place)[1].origins - unmoved.found.sums(place)[1].origins
            if moved and self._loses_verdict(place, unmoved.found, place):
                self._moved[place] = moved

    def _loses_verdict(self, place: int, other: Findings, own: int) -> bool:
        """Gives a pair the weaker of its finding and an `other`, with an interval that agrees."""
        found = self.found
        agrees = other.b_leads[own] == found.b_leads[place]
        p_value = other.p_values[own] if agrees else 1
        if is_lost := bool(found.p_values[place] < found.levels[place] <= p_value):
            lower, upper = other.interval(own) or (0, 0)
            found.lower[place] = min(found.lower[place], lower, 0)
            found.upper[place] = max(found.upper[place], upper, 0)
        found.p_values[place] = max(found.p_values[place], p_value)
        found.proven[place] &= agrees and other.proven[own]
        return is_lost


def plans_filling(scope: Scope) -> Filling:
    return "all" if scope.plan.matching == "benchmark_fill" else "none"


def for_skips(scope: Scope, pair: Pair, count: int) -> Withheld:
    return Withheld(code="skipped_origins", count=count, link=_listing(scope, missing=list(pair)))


def for_moves(count: int) -> Withheld:
    return Withheld(code="moved_origins", count=count, link="amendments")


def for_unsettled(scope: Scope, count: int, overdue: int) -> Withheld:
    link, overdue = _listing(scope, state=["unsettled"]), 0 if scope.final else overdue
    return Withheld(code="unsettled_origins", count=count, overdue=overdue, link=link)


def _listing(scope: Scope, **filters: list[str]) -> str:
    view = scope.parameters | ({"exploratory": ["true"]} if scope.view.exploratory else {})
    return f"origins?{urlencode(filters | view, doseq=True)}"


def _roughly(count: float) -> int:
    """To two digits."""
    return int(float(f"{math.ceil(count):.2g}"))
