"""The tests that a claim must pass. A pair's result is the weakest of them.

1. Only the two count: the test uses the origins that both forecast.
2. Skipping buys nothing: it must also pass with the benchmark's forecasts in each one's gaps.
3. Unsettled origins count at their worst for the claim.
4. Moving buys nothing: it must also pass without the events that were moved at short notice.
5. Retiring while ahead buys nothing: the final test must then be backed by the sequence.
6. Picking samples buys nothing: under the fair CRPS, it must also pass under the plain one.

Each is a test at the full level and all must pass, so the error rate does not grow.
"""

from collections.abc import Hashable, Sequence
from functools import cache, cached_property

import numpy as np

from forecast_ledger.analysis.inference.design import Design
from forecast_ledger.analysis.inference.pair_tests import Findings, findings
from forecast_ledger.analysis.inference.totals import pair_totals
from forecast_ledger.analysis.losses.issued import IssuedOrigins
from forecast_ledger.analysis.losses.pair_differences import Filling, Pair
from forecast_ledger.analysis.sample.moves import moved_at_short_notice
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.sent.benchmarks import ModelBenchmark
from forecast_ledger.scoring.arrays import Floats, Ints, Mask
from forecast_ledger.scoring.inference.differences import WAITING

_PAIRS_AT_ONCE, _NAMES_AT_ONCE = 1024, 256


def plans_filling(scope: Scope) -> Filling:
    return "all" if scope.plan.matching == "benchmark_fill" else "none"


class Conditions:
    """Some pairs, each tested at its own level. `purpose` names what is remembered."""

    def __init__(
        self,
        issued: IssuedOrigins,
        pairs: Sequence[Pair],
        levels: Floats,
        purpose: Hashable,
        design: Design,
    ) -> None:
        self._issued, self._pairs, self._levels = issued, pairs, levels
        self._purpose, self._design, self._panel = purpose, design, issued.panel
        self.found = self._tested(np.arange(len(pairs)), plans_filling(issued.panel.scope))
        self.retested: Mask = np.zeros(len(pairs), bool)
        """The pairs that had to pass more than the plan's own test."""
        self.skipped, self.moved, self.picked = np.zeros((3, len(pairs)), int)
        """For each pair, how many such origins cost it its verdict."""
        self._allow_for_skips()
        self._allow_for_moves()
        self._allow_for_retirement()
        self._allow_for_picked_samples()

    def leader_first(self, place: int) -> Pair:
        a, b = self._pairs[place]
        return (b, a) if self.found.b_leads[place] else (a, b)

    def _tested(self, places: Ints, filling: Filling) -> Findings:
        pairs, parts = [self._pairs[place] for place in places.tolist()], []
        few = len(self._panel.ranked) <= _NAMES_AT_ONCE
        step = _PAIRS_AT_ONCE if few else _NAMES_AT_ONCE
        for first in range(0, len(pairs) or 1, step):
            some, name = slice(first, first + step), (self._purpose, first)
            totals = pair_totals(self._issued, tuple(pairs[some]), filling, self._design, name)
            parts.append(findings(totals, self._design, self._levels[places[some]]))
        return Findings.joined(parts)

    def _weaken(self, places: Ints, other: Findings, at_stake: Ints, blamed: Ints) -> None:
        """`other` is of the pairs at some places. It counts for those with origins `at_stake`."""
        differs = at_stake > 0
        places, at_stake = places[differs], at_stake[differs]
        lost = self.found.weaken(places, other.take(differs))
        self.retested[places], blamed[places[lost]] = True, at_stake[lost]

    @cached_property
    def _counted(self) -> Mask:
        counted = np.zeros(self._panel.scope.snapshot.event_count, bool)
        counted[self._issued.periods.events] = self._issued.states < WAITING
        return counted

    def _allow_for_skips(self) -> None:
        fillable, unfilled = self._with_gaps_to_fill(), self._skips_where_benchmark_has_none()
        if len(self._panel.forecasters.stand_ins) < 2:
            # A quantity has no uniform forecast, so nothing bounds what such a skip has hidden.
            places = np.flatnonzero(unfilled)
            ones = np.ones(len(places))
            undecided = self.found.take(places)._replace(p_values=ones, proven=ones == 0)
            self._weaken(places, undecided, unfilled[places], self.skipped)
        if len(places := np.flatnonzero(fillable | (unfilled > 0))):
            filled = self._tested(places, "skips")
            added = filled.origins - self.found.origins[places]
            skips = np.where(fillable[places], added, unfilled[places])
            self._weaken(places, filled, skips, self.skipped)

    def _with_gaps_to_fill(self) -> Mask:
        """Against the benchmark, a fill would only add a tie."""
        panel, fillable = self._panel, np.zeros(len(self._pairs), bool)
        if plans_filling(panel.scope) == "all":
            return fillable
        count, names = np.count_nonzero(self._counted), set[str]().union(*self._pairs)
        if gappy := {name for name in names if panel.count(name, self._counted) < count}:
            benchmark = {BENCHMARK, panel.benchmark_model}
            fillable[:] = [
                benchmark.isdisjoint(pair) and not gappy.isdisjoint(pair) for pair in self._pairs
            ]
        return fillable

    def _skips_where_benchmark_has_none(self) -> Ints:
        """How many origins each pair's leader skipped where a benchmark model did too."""
        forecasters, skips = self._panel.forecasters, np.zeros(len(self._pairs), int)
        if not isinstance(self._panel.scope.plan.benchmark, ModelBenchmark):
            return skips
        gaps = self._counted & ~forecasters.track(BENCHMARK).covers(len(self._counted))

        @cache
        def stated(name: str) -> Ints:
            return forecasters.track(name).where(gaps).events

        for place in range(len(skips)) if gaps.any() else ():
            leader, rival = self.leader_first(place)
            if len(stated(rival)):
                lacking = np.setdiff1d(stated(rival), stated(leader), assume_unique=True)
                (entered, retired), times = self._panel.span(leader), self._panel.origins.times
                skips[place] = np.count_nonzero(
                    (entered <= times[lacking]) & (times[lacking] <= retired)
                )
        return skips

    def _allow_for_moves(self) -> None:
        issued, panel = self._issued, self._panel
        if not panel.scope.snapshot.schedule.revision:
            return
        if not moved_at_short_notice(panel.scope)[issued.periods.events].any():
            return
        without = panel.under(panel.origins.reading._replace(leaves_out_moved=True))
        rest, purpose = IssuedOrigins(without, issued.score, issued.horizon), self._purpose
        design = Design.of(rest, self._design.method)
        unmoved = Conditions(rest, self._pairs, self._levels, (purpose, "unmoved"), design).found
        moved = self.found.origins - unmoved.origins
        self._weaken(np.arange(len(moved)), unmoved, moved, self.moved)

    def _allow_for_retirement(self) -> None:
        """Whoever retires picks the moment of the one look, so it is no longer a fixed sample."""
        panel, scope = self._panel, self._panel.scope
        if self._design.anytime or not (scope.final and scope.snapshot.retired_at):
            return
        times = np.sort(panel.origins.times[self._counted])
        ends = [panel.span(self.leader_first(place)[0])[1] for place in range(len(self._pairs))]
        later = len(times) - times.searchsorted(ends, "right")
        if len(places := np.flatnonzero(later)):
            pairs, purpose = (
                [self._pairs[place] for place in places.tolist()],
                (self._purpose, "retired"),
            )
            design = self._design._replace(method=scope.plan.anytime, proving=False)
            sequence = Conditions(self._issued, pairs, self._levels[places], purpose, design).found
            self._weaken(places, sequence, later[places], self.skipped)

    def _allow_for_picked_samples(self) -> None:
        if not (score := self._panel.scorer.rules[self._issued.score].backed_by):
            return
        issued = IssuedOrigins(self._panel, score, self._issued.horizon)
        design, purpose = Design.of(issued, self._design.method), (self._purpose, score)
        plain = Conditions(issued, self._pairs, self._levels, purpose, design).found
        self._weaken(np.arange(len(self._pairs)), plain, plain.origins, self.picked)
