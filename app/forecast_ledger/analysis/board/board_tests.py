"""The pairs that a board tests, and how they share the plan's level."""

import math

import numpy as np

from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.inference.claims import Claims
from forecast_ledger.analysis.losses.issued import IssuedOrigins
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.scoring.arrays import Ints
from forecast_ledger.scoring.inference.families import Families

ALL_PAIRS = 100
"""The most ranked models of which every pair is tested, since that takes quadratic time."""


class BoardTests:
    """Each ranked model against the benchmark, and then against each other or only the leader."""

    def __init__(self, panel: Panel, leader: str | None) -> None:
        ranked, self._panel = panel.ranked, panel
        self.count, self.complete = len(ranked), len(ranked) <= ALL_PAIRS
        self._field = len(panel.forecasters.roster)
        """Models that are not ranked still count, so that none can be dropped to help a test."""
        self.family = math.comb(self._field, 2) * panel.scope.family
        if self.complete:
            # Pairs that have the same second are summed in one pass.
            rivals = np.column_stack(np.tril_indices(self.count, -1)[::-1])
        else:
            first = ranked.index(leader) if leader else None
            rivals = np.array([(n, first) for n in range(self.count) if leader and n != first])
        self.rivals: Ints = rivals.astype(np.intp).reshape(-1, 2)
        """For each pair of rivals, their places among the ranked."""
        pairs = [(model, BENCHMARK) for model in ranked]
        pairs += [(ranked[a], ranked[b]) for a, b in self.rivals.tolist()]
        issued = IssuedOrigins(panel, panel.scope.plan.primary_score)
        self.claims = Claims(issued, pairs, self._families(), "board")

    def _families(self) -> Families:
        panel, plan, boards = self._panel, self._panel.scope.plan, self._panel.scope.family
        if panel.benchmark_model not in panel.ranked or self._field < 2:
            return Families.joined(
                Families.one(self.count, plan.alpha, self._field * boards),
                Families.one(len(self.rivals), plan.rank_alpha, self.family),
            )
        # A model then meets the benchmark twice, and must get the same verdict both times. So there
        # is one family, of which the benchmark's pairs have at least half.
        benchmark, others = panel.ranked.index(panel.benchmark_model), self._field - 1
        own = max(1 / math.comb(self._field, 2), 1 / (2 * others))
        rest = (1 - own * others) / max(math.comb(others, 2), 1)
        repeats = (self.rivals == benchmark).any(axis=1)
        shares = np.append(np.full(self.count, own), np.where(repeats, own, rest)) / boards
        passes_on = np.append(np.arange(self.count) != benchmark, ~repeats)
        family = Families.one(len(shares), plan.rank_alpha)
        return family._replace(shares=shares, passed_on=shares * passes_on)

    def standing(self, claims: Claims) -> tuple[Ints, Ints]:
        """For each ranked model, how many it is shown to beat, and how many to lose to."""
        ordered = np.where(
            claims.found.b_leads[self.count :, None], self.rivals[:, ::-1], self.rivals
        )
        winners, losers = ordered[claims.found.decided[self.count :]].T
        return np.bincount(winners, minlength=self.count), np.bincount(losers, minlength=self.count)

    def best(self, claims: Claims) -> int | None:
        """The place of the model that is shown to beat every other."""
        wins, _ = self.standing(claims)
        return int(wins.argmax()) if self.count > 1 and wins.max() == self.count - 1 else None

    def meetings(self, place: int) -> dict[int, int]:
        """For each rival of the model at a place, the place of their pair in `claims`."""
        pairs, sides = np.nonzero(self.rivals == place)
        return dict(
            zip(self.rivals[pairs, 1 - sides].tolist(), (pairs + self.count).tolist(), strict=True)
        )
