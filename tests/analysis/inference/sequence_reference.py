"""Both sequences worked out one event, one period and one stake at a time."""

import math
from collections import defaultdict
from datetime import UTC, datetime
from types import SimpleNamespace

import numpy as np
from scipy.optimize import brentq
from scipy.special import logsumexp

from forecast_ledger.analysis.inference import pair_tests
from tests.analysis.reference import Reference

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
PRIOR = {2.0**power: (8 if power >= -6 else 1) / 102 for power in range(-20, 5)}


class Schedule:
    """For a `Reference`: when each event is due, and how verdicts take it."""

    def voided_at(self, event):
        if self._state(event) != "void":
            return None
        [at] = (at for row, _, at in self._resolutions(event) if row is self.resolution(event))
        return at

    def due(self, event):
        return min(self.voided_at(event) or event.resolves_at, event.resolves_at)

    def period(self, time):
        return (time - EPOCH) // self.plan.period

    def standing(self, event):
        under_way = self.period(self.origin(event)) == self.period(self.at)
        if self.at <= event.closes_at:
            return "sealed"
        if self.at < self.due(event) or (under_way and self.live and not self.final):
            return "waiting"
        if self._exclusion(event) or self._state(event) == "void":
            voided_open = (self.voided_at(event) or event.closes_at) < self.origin(event)
            return "settled" if voided_open else "forfeited"
        return "settled" if self._state(event) == "resolved" else "overdue"

    def by_period(self, events):
        """Each period's events, each with its window."""
        periods = defaultdict(list)
        for event in sorted(events, key=self.origin):
            periods[self.period(self.origin(event))].append(event)
        opens = [self.origin(own[0]) for own in periods.values()]
        return [
            [(e, 1 + sum(opened < self.due(e) for opened in opens[t + 1 :])) for e in own]
            for t, own in enumerate(periods.values())
        ]


class _Supposing(Schedule, Reference):
    """Scores a forecast as if the outcome were `supposed`, and `@certain` as a sure forecast."""

    supposed = None

    def resolution(self, event):
        return self.supposed or super().resolution(event)

    def forecast(self, model, event):
        if model == "@certain":
            return {label: float(not place) for place, label in enumerate(_labels(event))}
        return super().forecast(model, event)

    def possible(self, model, event):
        losses = {}
        for label in _labels(event):
            self.supposed = SimpleNamespace(outcome=label)
            losses[label] = self.losses(model, event)[0][self.plan.primary_score]
        self.supposed = None
        return losses

    def issued(self, event):
        voided_open = (self.voided_at(event) or event.closes_at) < self.origin(event)
        counted = self._exclusion(event) in (None, "known_early") and not voided_open
        return counted and event.weight and self.origin(event) < self.at

    def origin_of(self, event, window, a, b):
        standing, fills = self.standing(event), self.plan.matching == "benchmark_fill"
        if standing == "sealed":
            losses = self.possible("@certain", event).values()
            gaps = {"low": min(losses) - max(losses), "high": max(losses) - min(losses)}
        elif all(
            self.forecast(model, event) or (fills and self.forecast("@benchmark", event))
            for model in (a, b)
        ):
            first, second = self.possible(a, event), self.possible(b, event)
            gaps = {label: first[label] - second[label] for label in first}
        else:
            return None
        d = gaps[self.resolution(event).outcome] if standing == "settled" else 0
        low = min(gaps.values()) if all(map(math.isfinite, gaps.values())) else -math.inf
        amounts = (event.weight * amount for amount in (d, low, max(gaps.values()), 1))
        return Origin(*amounts, standing, window)


class Origin(SimpleNamespace):
    def __init__(self, d, low, high, weight, standing, window):
        super().__init__(d=d, low=low, high=high, weight=weight, standing=standing, window=window)
        self.counted = standing not in ("waiting", "sealed")

    def mirrored(self):
        return Origin(-self.d, -self.high, -self.low, self.weight, self.standing, self.window)


def _labels(event):
    return event.outcomes or [False, True]


def pair_periods(study, at, a, b):
    """A list of the pair's origins for each of the study's periods, and the study's overlap."""
    reference = _Supposing(study, at)
    periods = reference.by_period(filter(reference.issued, reference.events))
    origins = [[reference.origin_of(*each, a, b) for each in own] for own in periods]
    overlap = max((window for own in periods for _, window in own), default=1)
    return [list(filter(None, own)) for own in origins], overlap


def period_counts(periods):
    """How many are counted, and how many are pending."""
    pending = ("overdue", "waiting", "sealed")
    return (
        sum(any(origin.counted for origin in own) for own in periods),
        sum(any(origin.standing in pending for origin in own) for own in periods),
    )


def bounds(lower_bound, periods):
    """Those on the sum, or None if it is too early for any."""
    lower = lower_bound(periods)
    upper = -lower_bound([[origin.mirrored() for origin in own] for own in periods])
    return None if math.isinf(lower) else (lower, upper)


def show_every_interval(monkeypatch):
    """The product holds back those that say nothing, which in a small study is nearly all."""

    def uncut(lower, upper, sums, design):
        return lower / sums.weight, upper / sums.weight, np.isinf(lower)

    monkeypatch.setattr(pair_tests, "on_the_mean", uncut)


def range_adaptive_bound(periods, *, unit, overlap, alpha):
    def gain(stake, origins):
        d = sum(o.d if o.standing == "settled" else o.low for o in origins)
        low, high = sum(o.low for o in origins), sum(o.high for o in origins)
        if -stake * low <= 0.8:
            gained = math.log1p(stake * d)
        else:
            gained = stake * d - (stake * (high - low)) ** 2 / 8
            if any(o.standing == "sealed" for o in origins):
                gained = min(gained, math.log(0.2))
        return gained - stake * sum(o.high for o in origins if not o.counted)

    wealth = {stake: sum(gain(stake / unit, own) for own in periods) for stake in PRIOR}

    def excess(total):
        terms = [(wealth[s] - s * total) / overlap + math.log(PRIOR[s]) for s in PRIOR]
        return logsumexp(terms) - math.log(2 / alpha * overlap * (overlap + 1))

    return brentq(excess, -1e9, 1e9) * unit


def guarded_bound(periods, *, alpha, tightest_at):
    """In the letters of the manual."""
    periods = [[origin for origin in own if origin.counted] for own in periods]
    origins = [origin for own in periods for origin in own]
    x, w, low, high = (
        [sum(getattr(origin, name) for origin in own) for own in periods]
        for name in ("d", "weight", "low", "high")
    )
    held = [(origin.window, origin.weight * origin.window) for origin in origins]
    lags = next(
        lags
        for lags in range(1, 1000)
        if sum(own for h, own in held if h > lags) <= 0.1 * sum(own for _, own in held)
    )
    first, second = (sum(o.weight * min(o.window, lags) ** k for o in origins) for k in (1, 2))
    g, n, m = second / first, sum(map(bool, periods)), sum(w) ** 2 / sum(own**2 for own in w)
    e = [x_t - w_t * sum(x) / sum(w) for x_t, w_t in zip(x, w, strict=True)]
    c = [sum(one * other for one, other in zip(e, e[k:], strict=False)) for k in range(lags)]
    v = max(c[0], c[0] + 2 * sum(c[1:]))
    spreads = [(-lo * hi, (lo + hi) / 2) for lo, hi in zip(low, high, strict=True)]
    mid = sum(own * middle for own, middle in spreads) / (sum(own for own, _ in spreads) or 1)
    early = [len(own) for own in periods if own][:10]
    rho = g * max(4, 100 / math.sqrt(sum(early) / len(early)))
    if tightest_at:
        rho = tightest_at / (-2 * math.log(alpha) + math.log(1 - 2 * math.log(alpha)))
    b = (1 + rho / n) * (math.log(1 + n / rho) + 2 * math.log(1 / alpha))
    if (u := b * g / m) >= 1:
        return -math.inf
    q = u * (sum(x) - m * mid)
    r = max(math.sqrt(b * v / (1 - u)), (q + math.sqrt(q**2 + 4 * (1 + u) * b * v)) / (2 + 2 * u))
    return sum(x) + sum(o.low for o in origins if o.standing != "settled") - r
