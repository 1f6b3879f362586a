"""What the tests of some pairs found, in one form for fixed samples and for sequences."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from forecast_ledger.analysis.losses.pair_differences import Pair
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.results.common import Interval, Reason
from forecast_ledger.scoring.arrays import Floats, Mask

ALL_PAIRS_LIVE, ALL_PAIRS_FIXED = 30, 100
"""The most ranked models of which every pair is tested, since that takes quadratic time."""


@dataclass(frozen=True)
class Findings:
    """One value for each pair (a, b), about the loss of a less that of b."""

    reasons: list[Reason | None]
    """Why a pair has no result. Its estimate and bounds then mean nothing, and its p is 1."""
    estimates: Floats
    lower: Floats
    upper: Floats
    p_values: Floats
    b_leads: Mask
    """The direction that the p-value is for."""

    def interval(self, place: int) -> Interval | None:
        return None if self.reasons[place] else (float(self.lower[place]), float(self.upper[place]))

    def p_value(self, place: int, among: Floats | None = None) -> float | None:
        """Its own, or its entry `among` adjusted ones. Identical models tie, at p = 1."""
        values = self.p_values if among is None else among
        return float(values[place]) if self.reasons[place] in (None, "identical") else None


def first_reasons(tests: dict[Reason, Mask | bool], count: int) -> list[Reason | None]:
    """For each of `count` pairs, the first reason that applies."""
    names: list[Reason | None] = [*tests, None]
    masks = [np.broadcast_to(applies, count) for applies in tests.values()]
    return [names[first] for first in np.select(masks, range(len(masks)), len(masks)).tolist()]


def sampled_once(scope: Scope) -> bool:
    """Whether the sample is fixed, so that it can be tested just once."""
    return scope.final or not scope.snapshot.study.live


def registered(scope: Scope) -> bool:
    return scope.snapshot.study.live and not scope.exploratory


def primary(scope: Scope) -> bool:
    """Only one lead time can confirm, or a reader could pick whichever turned out best."""
    return registered(scope) and scope.lead_time == scope.plan.lead_times[0]


def all_pairs(scope: Scope, ranked: Sequence[str]) -> bool:
    return len(ranked) <= (ALL_PAIRS_FIXED if sampled_once(scope) else ALL_PAIRS_LIVE)


def board_pairs(scope: Scope, ranked: Sequence[str], leader: str | None) -> list[Pair]:
    """Each model against the benchmark, and then against each other or only the leader."""
    pairs = [(model, BENCHMARK) for model in ranked]
    if all_pairs(scope, ranked):
        return [*pairs, *combinations(ranked, 2)]
    return [*pairs, *((model, leader) for model in ranked if leader and model != leader)]
