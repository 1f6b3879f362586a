"""Tests some pairs on one sample, by any method, with the unsettled origins at their worst."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from forecast_ledger.analysis.inference.design import Design
from forecast_ledger.analysis.inference.fixed_sample import fixed_test
from forecast_ledger.analysis.inference.totals import Tally, Totals
from forecast_ledger.records.results.common import Interval, Reason
from forecast_ledger.scoring.arrays import Floats, Ints, Mask, joined
from forecast_ledger.scoring.inference import guarded, mean_tests, sequences
from forecast_ledger.scoring.inference.guarded import Guard, GuardedSequence, Moments


class Findings(NamedTuple):
    """Along the last axis, one value for each pair (a, b), about the loss of a less that of b."""

    levels: Floats
    reasons: NDArray[Any]
    """Why a pair has no interval, or None. Its p is then 1."""
    lower: Floats
    upper: Floats
    p_values: Floats
    b_leads: Mask
    proven: Mask
    """The range-adaptive sequence shows the leader to be better."""
    log_e: Floats
    """That sequence's log e-values. A row for b being better, and one for a."""
    held_up: Mask
    """There would be a verdict if the unsettled origins were ties."""
    periods_needed: Floats
    """Roughly how many more, for a verdict on a gap of the present size. It may be infinite."""
    errors: Floats
    degrees: Floats
    """The standard error on a fixed sample, and its degrees of freedom."""
    moments: Floats
    tally: Floats

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls._make(joined(parts))

    @property
    def decided(self) -> Mask:
        return self.p_values < self.levels

    @property
    def origins(self) -> Ints:
        return Tally(*self.tally).origins.astype(int)

    def weaken(self, places: Ints, other: Self) -> Mask:
        """Gives some pairs the weaker of their finding and an `other`, and says which that undid.

        The interval of a pair that so loses its verdict is widened to agree.
        """
        agrees, levels = other.b_leads == self.b_leads[places], self.levels[places]
        p_values = np.where(agrees, other.p_values, 1)
        lost: Mask = (self.p_values[places] < levels) & (levels <= p_values)
        lower, upper = np.where(other.reasons.astype(bool), 0, [other.lower, other.upper])[:, lost]
        np.minimum.at(self.lower, places[lost], np.minimum(lower, 0))
        np.maximum.at(self.upper, places[lost], np.maximum(upper, 0))
        self.p_values[places] = np.maximum(self.p_values[places], p_values)
        self.proven[places] &= agrees & other.proven
        return lost

    def take(self, places: Ints | Mask) -> Self:
        return type(self)._make(part[..., places] for part in self)

    def sums(self, place: int) -> tuple[Moments, Tally]:
        return Moments(*self.moments[:, place]), Tally(*self.tally[:, place])

    def reason(self, place: int) -> Reason | None:
        reason: Reason | None = self.reasons[place]
        return reason

    def estimate(self, place: int) -> float | None:
        """The weighted mean difference, in which an unsettled origin is a tie."""
        sums, _ = self.sums(place)
        if self.reasons[place] == "no_data" or np.isnan(sums.total):
            return None
        return float(sums.total / sums.weight)

    def interval(self, place: int) -> Interval | None:
        return None if self.reasons[place] else (float(self.lower[place]), float(self.upper[place]))

    def p_value(self, place: int) -> float | None:
        """Identical models tie, at p = 1."""
        tested = self.reasons[place] in (None, "identical")
        return float(self.p_values[place]) if tested else None


@np.errstate(all="ignore")
def findings(totals: Totals, design: Design, levels: Floats) -> Findings:
    sums, tally, count = Moments(*totals.moments), Tally(*totals.tally), len(levels)
    obstacles: dict[Reason, Mask | bool] = {
        "no_data": tally.origins == tally.unsettled,
        "infinite_loss": ~np.isfinite(sums.total),
        "identical": (sums.lows == 0) & (sums.highs == 0),
    }
    bounded = design.unbounded | np.isfinite(sums.highs - sums.lows)
    bounded &= np.isfinite(sums.squares + sums.leaning + sums.mean_cubes)
    log_e, provable = (
        np.zeros((2, count)),
        (tally.unbounded_bets == 0) & (not design.overlap_exceeded),
    )
    if design.bets:
        log_e = np.where(provable, design.mixture.log_e(totals.wealth.sum(axis=0)), 0)
    # Among values of wildly different sizes, rounding can put a difference outside its range.
    garbled = np.isnan(log_e).any(axis=0)
    log_e[:, garbled] = 0
    b_leads, growth, (errors, degrees) = (
        sums.total > 0,
        np.full(count, np.inf),
        np.zeros((2, count)),
    )

    if design.method == "range_adaptive":
        obstacles["overlap_exceeded"] = design.overlap_exceeded
        obstacles["unbounded_loss"] = (tally.unbounded_bets > 0) | garbled
        lower, upper = (
            design.mixture.lower_bound(totals.wealth.sum(axis=0), levels)
            * totals.units
            * [[1], [-1]]
        )
        p_values, b_leads = sequences.anytime_p(log_e.max(axis=0)), log_e[0] > log_e[1]
        whole, waiting = np.where(b_leads, totals.wealth[:, :, 0], totals.wealth[:, :, 1])
        growth = design.mixture.growth_needed(whole, waiting, levels)
    elif design.method == "asymptotic":
        obstacles["unbounded_loss"] = ~bounded
        sequence = guarded_sequence(totals, design)
        (lower, upper), p_values = sequence.bounds(levels), sequence.p_values()
        growth = sequence.growth_needed(levels)
        # Differences can be so small that their squares round to 0.
        obstacles["zero_variance"] = np.isnan(p_values)
    else:
        test = fixed_test(totals, design)
        deviations = np.sqrt(np.abs(test.guard.variance) * sums.periods)
        unsettled_bounded = np.isfinite(sums.unsettled_highs - sums.unsettled_lows)
        obstacles |= {
            "insufficient_data": test.degrees == 0,
            "unbounded_loss": ~(bounded if test.guarded else unsettled_bounded),
            "zero_variance": deviations <= mean_tests.NOISE * (tally.losses + np.abs(sums.total)),
            "negative_variance": test.guard.variance < 0,
        }
        (lower, upper), p_values = test.bounds(levels), test.p_values()
        errors, degrees = np.sqrt(test.guard.variance) / sums.weight, test.degrees

    endless = design.unbounded & np.isinf(sums.unsettled_lows)
    reasons = np.full(count, None, object)
    for reason, applies in reversed(obstacles.items()):
        reasons[np.broadcast_to(applies, count)] = reason
    testable = ~reasons.astype(bool)
    as_ties = (lower > sums.unsettled_lows) | (upper < sums.unsettled_highs)
    if endless.any():
        as_ties[endless] = _decided_as_ties(totals, design, levels)[endless]
    lower, upper, too_early = on_the_mean(lower, upper, sums, design)
    reasons[testable & too_early] = "insufficient_data"
    reasons[testable & endless] = "unbounded_loss"
    p_values = np.where(testable & ~too_early, p_values, 1)
    undecided = testable & (p_values >= levels)
    return Findings(
        levels=levels,
        reasons=reasons,
        lower=lower,
        upper=upper,
        p_values=p_values,
        b_leads=b_leads,
        proven=sequences.anytime_p(np.where(b_leads, log_e[0], log_e[1])) < levels,
        log_e=log_e,
        held_up=undecided & as_ties & (tally.unsettled > 0),
        periods_needed=np.where(undecided, np.maximum((growth - 1) * sums.periods, 1), np.inf),
        errors=errors,
        degrees=degrees,
        moments=totals.moments,
        tally=totals.tally,
    )


def _decided_as_ties(totals: Totals, design: Design, levels: Floats) -> Mask:
    """Whether each pair would have a verdict if its unsettled origins could only be ties."""
    ties = np.zeros(len(levels))
    sums = Moments(*totals.moments)._replace(unsettled_lows=ties, unsettled_highs=ties)
    return findings(totals._replace(moments=np.array(sums)), design, levels).decided


def guarded_sequence(totals: Totals, design: Design) -> GuardedSequence:
    sums, (lags, overlap), plan = Moments(*totals.moments), totals.overlaps(), design.plan
    lagged = np.zeros((3, len(lags)))
    if lags.max(initial=1) > 1:
        lagged = guarded.lagged_products(totals.series, lags)
    return GuardedSequence(
        Guard(sums, sums.variance(lagged), overlap),
        guarded.tuning(
            overlap, totals.early_origins, tightest_at=plan.tightest_at, alpha=plan.alpha
        ),
    )


def on_the_mean(
    lower: Floats, upper: Floats, sums: Moments, design: Design
) -> tuple[Floats, Floats, Mask]:
    """Bounds on the sum as bounds on the mean, cut to what the score allows.

    The mask is of those that rule out nothing that the forecasts had not.
    """
    too_early = (lower <= np.minimum(sums.lows, 0)) & (upper >= np.maximum(sums.highs, 0))
    lower, upper = np.clip(np.stack([lower, upper]) / sums.weight, -design.widest, design.widest)
    return lower, upper, too_early
