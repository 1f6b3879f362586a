"""Anytime-valid findings for pairs of forecasters, from their steps."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, fields
from functools import partial
from types import EllipsisType
from typing import NamedTuple

import numpy as np

from forecast_ledger.analysis.inference.pair_tests import Findings, first_reasons
from forecast_ledger.analysis.losses.pair_differences import Pair
from forecast_ledger.analysis.losses.steps import IssuedOrigins, Steps
from forecast_ledger.records.results.common import Reason
from forecast_ledger.scoring.arrays import Floats, Ints, Mask, joined, run_sums
from forecast_ledger.scoring.inference import mean_tests, sequences

_LARGEST_STEP = 1e100
_PAIRS_AT_ONCE = 256


@dataclass(frozen=True)
class Sequential(Findings):
    log_e: Floats
    """A row for b being better, and one for a."""
    periods: Ints
    pending: Ints
    reference: Floats
    """The mean loss of b over the periods counted."""


class Bets(NamedTuple):
    """Steps in units of each pair's reference weight."""

    differences: Floats
    lows: Floats
    highs: Floats
    unbounded: Mask
    """Steps that nothing can be staked on. They are given as 0."""
    units: Floats

    def gains(self, steps: Steps) -> Floats:
        """By stake, direction (on b and then on a), pair and period."""
        differences = np.stack([self.differences, -self.differences])
        gains = sequences.gains(differences, *self._ranges(...))
        gains[..., steps.pending] = self.worst(steps, steps.pending)
        return gains

    def wealth(self, steps: Steps) -> Floats:
        """The sum of `gains` over the periods, in far less time."""
        lows, highs = self.lows * ~steps.pending, self.highs * ~steps.pending
        wealth = sequences.total_gains(self.differences, lows, highs)
        if (open_bets := (lows != self.lows) | (highs != self.highs)).any():
            wealth += run_sums(open_bets.nonzero()[0], self.worst(steps, open_bets), len(lows))
        return wealth

    def worst(self, steps: Steps, some: Mask | EllipsisType) -> Floats:
        return sequences.worst_gains(*self._ranges(some), steps.sealed[some])

    def _ranges(self, some: Mask | EllipsisType) -> tuple[Floats, Floats]:
        lows, highs = self.lows[some], self.highs[some]
        return np.stack([lows, -highs]), np.stack([highs, -lows])


@np.errstate(over="ignore")
def bets(steps: Steps, units: Floats) -> Bets:
    """A pair whose unit is still 0 takes the weight of its first period."""
    first = steps.weights[np.arange(len(units)), (steps.weights > 0).argmax(axis=1)]
    units = np.where(units > 0, units, first)
    differences, lows, highs = (part / np.where(units > 0, units, 1)[:, None] for part in steps[:3])
    unbounded = ~(np.maximum(highs, -lows) < _LARGEST_STEP)
    differences[unbounded] = lows[unbounded] = highs[unbounded] = 0
    return Bets(differences, lows, highs, unbounded, units)


def mixture(issued: IssuedOrigins) -> sequences.Mixture:
    registered = issued.panel.scope.plan.max_overlap is not None
    return sequences.Mixture(issued.periods.overlap, registered)


def sequential_findings(issued: IssuedOrigins, pairs: Sequence[Pair], purpose: str) -> Sequential:
    """`purpose` names what is remembered, so that only the periods that change are summed again."""
    exact = issued.panel.scope.plan.anytime == "range_adaptive"
    method = _range_adaptive if exact else _asymptotic
    parts = [
        method(issued, tuple(pairs[first : first + _PAIRS_AT_ONCE]), (purpose, first))
        for first in range(0, len(pairs) or 1, _PAIRS_AT_ONCE)
    ]
    reasons = [reason for part in parts for reason in part.reasons]
    names = [field.name for field in fields(Sequential) if field.name != "reasons"]
    arrays = joined([[getattr(part, name) for name in names] for part in parts])
    return Sequential(reasons, **dict(zip(names, arrays, strict=True)))


class _Totals(NamedTuple):
    """Sums over periods, for each pair."""

    wealth: Floats
    sums: Floats
    """Of the resolved differences, weights, losses and widths of range."""
    counts: Ints
    """Of the periods that are resolved, pending and unbounded."""
    units: Floats


@np.errstate(invalid="ignore")
def _totals(steps: Steps, units: Floats) -> _Totals:
    staked, resolved = bets(steps, units), steps.resolved
    parts = steps.differences, steps.weights, steps.losses, steps.highs - steps.lows
    sums = np.stack([part.sum(axis=-1, where=resolved) for part in parts])
    counts = np.count_nonzero([resolved, steps.pending, staked.unbounded], axis=-1)
    return _Totals(staked.wealth(steps), sums, counts, staked.units)


@np.errstate(invalid="ignore", divide="ignore", over="ignore")
def _range_adaptive(
    issued: IssuedOrigins, pairs: tuple[Pair, ...], purpose: Hashable
) -> Sequential:
    plan, count = issued.panel.scope.plan, len(pairs)
    wealth = np.zeros((len(sequences.STAKES), 2, count))
    sums, counts = np.zeros((4, count)), np.zeros((3, count), np.intp)
    units = np.full(count, issued.unit)
    for block in issued.blocks(pairs, purpose):
        totals = block.summary(partial(_totals, units=units), units.tobytes())
        wealth += totals.wealth
        sums += totals.sums
        counts += totals.counts
        units = totals.units

    (differences, weights, losses, widths), (resolved, pending, unbounded) = sums, counts
    reasons = first_reasons(
        {
            "no_data": resolved == 0,
            "infinite_loss": ~np.isfinite(differences),
            "identical": widths == 0,
            "overlap_exceeded": _overlap_exceeded(issued),
            "unbounded_loss": unbounded > 0,
        },
        count,
    )
    log_e = np.where([bool(reason) for reason in reasons], 0, mixture(issued).log_e(wealth))
    lower, upper = mixture(issued).lower_bound(wealth, plan.alpha) * (units / weights)
    found = (reasons, differences / weights, lower, -upper, *_decide(log_e))
    return Sequential(*found, log_e, resolved, pending, losses / weights)


def resolved_prefix(weights: Floats, pending: Mask) -> Ints:
    """A pair's periods before its first pending one."""
    return np.flatnonzero(weights[: np.append(pending, True).argmax()] > 0)


def asymptotic_estimate(
    differences: Floats, weights: Floats, losses: Floats, overlap: int
) -> tuple[float, float, Reason | None]:
    """The mean difference over resolved periods, its deviation, and why there is no interval."""
    if not len(weights):
        return 0, 0, "no_data"
    if not np.isfinite(differences).all():
        return math.nan, 0, "infinite_loss"
    mean = float(differences.sum() / weights.sum())
    if not differences.any():
        return mean, 0, "identical"
    if len(weights) < sequences.asymptotic_start(overlap):
        return mean, 0, "insufficient_data"
    deviation = sequences.asymptotic_deviation(mean_tests.linearise(differences, weights), overlap)
    largest = np.maximum(losses, losses + differences).max() / weights.mean()
    return mean, deviation, None if deviation > mean_tests.NOISE * largest else "zero_variance"


@np.errstate(invalid="ignore", divide="ignore")
def _asymptotic(issued: IssuedOrigins, pairs: tuple[Pair, ...], purpose: Hashable) -> Sequential:
    def series(steps: Steps) -> tuple[Floats]:
        return (np.stack([steps.differences, steps.weights, steps.losses, steps.pending], axis=1),)

    plan, overlap = issued.panel.scope.plan, issued.periods.overlap
    blocks = [block.summary(series)[0] for block in issued.blocks(pairs, purpose)]
    whole = np.concatenate([np.empty((len(pairs), 4, 0)), *blocks], axis=2)
    means, deviations, periods, references = np.zeros((4, len(pairs)))
    reasons: list[Reason | None] = []
    for place, own in enumerate(whole):
        differences, weights, losses = own[:3].take(resolved_prefix(own[1], own[3] > 0), axis=1)
        means[place], deviations[place], reason = asymptotic_estimate(
            differences, weights, losses, overlap
        )
        periods[place], references[place] = len(weights), losses.sum() / weights.sum()
        reasons.append(reason or ("overlap_exceeded" if _overlap_exceeded(issued) else None))

    boundary = sequences.NormalMixture(plan.alpha, plan.tightest_at)
    radii = boundary.radius(deviations, periods)
    # The boundary is two-sided, so twice its ratio plays the part of a one-sided e-value.
    evidence = boundary.log_ratio(means, deviations, periods) + math.log(2)
    usable = np.array([not reason for reason in reasons], bool)
    log_e = np.where(usable & np.stack([means > 0, means < 0]), evidence, 0)
    found = (reasons, means, means - radii, means + radii, *_decide(log_e))
    pending = np.count_nonzero(whole[:, 3], axis=1)
    return Sequential(*found, log_e, periods.astype(np.intp), pending, references)


def _decide(log_e: Floats) -> tuple[Floats, Mask]:
    return sequences.anytime_p(log_e.max(axis=0)), log_e[0] > log_e[1]


def _overlap_exceeded(issued: IssuedOrigins) -> bool:
    return issued.periods.overlap > (issued.panel.scope.plan.max_overlap or math.inf)
