"""The range-adaptive sequence worked out one event and one stake at a time."""

import math
from collections import defaultdict
from datetime import UTC, datetime
from types import SimpleNamespace

from scipy.optimize import brentq
from scipy.special import logsumexp

from tests.analysis.reference import Reference

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
PRIOR = {2.0**power: (8 if power >= -6 else 1) / 102 for power in range(-20, 5)}


class _Supposing(Reference):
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

    def nullified(self, event):
        if self._exclusion(event) != "known_early":
            return self._state(event) == "void"
        first = next(at for row, _, at in self._resolutions(event) if row.status == "resolved")
        return first >= self.origin(event)

    def due(self, event):
        if self._state(event) != "void":
            return event.resolves_at
        [at] = (at for row, _, at in self._resolutions(event) if row is self.resolution(event))
        return min(at, event.resolves_at)

    def periods(self):
        periods = defaultdict(list)
        for event in self.events:
            counted = not self._exclusion(event) or self.nullified(event)
            if counted and event.weight and self.origin(event) < self.at:
                periods[(self.origin(event) - EPOCH) // self.plan.period].append(event)
        return dict(sorted(periods.items()))

    def step(self, number, events, a, b):
        step = SimpleNamespace(d=0, low=0, high=0, weight=0, sealed=False)
        under_way = number == (self.at - EPOCH) // self.plan.period
        step.pending = under_way and self.live and not self.final
        fills = self.plan.matching == "benchmark_fill" and "@benchmark"
        for event in events:
            if self.at <= event.closes_at:
                losses = self.possible("@certain", event).values()
                gaps = {"low": min(losses) - max(losses), "high": max(losses) - min(losses)}
                step.pending = step.sealed = True
            elif all(
                self.forecast(model, event) or (fills and self.forecast(fills, event))
                for model in (a, b)
            ):
                first, second = self.possible(a, event), self.possible(b, event)
                gaps = {label: first[label] - second[label] for label in first}
                if self._state(event) == "resolved":
                    step.d += event.weight * gaps[self.resolution(event).outcome]
                elif not self.nullified(event):
                    step.pending = True
            else:
                continue
            bounded = all(map(math.isfinite, gaps.values()))
            step.low += event.weight * min(gaps.values()) if bounded else -math.inf
            step.high += event.weight * max(gaps.values())
            step.weight += event.weight
        return step


def _labels(event):
    return event.outcomes or [False, True]


def _gain(stake, step, sign, unit):
    d, low, high = (
        sign * step.d / unit,
        *sorted([sign * step.low / unit, sign * step.high / unit]),
    )
    d = low if step.pending else d
    if -stake * low <= 0.8:
        gain = math.log1p(stake * d)
    else:
        gain = stake * d - (stake * (high - low)) ** 2 / 8
        gain = min(gain, math.log(0.2)) if step.sealed else gain
    return gain - stake * high if step.pending else gain


def reference_sequence(study, at, a, b):
    reference = _Supposing(study, at)
    periods = reference.periods()
    opens = [min(map(reference.origin, events)) for events in periods.values()]
    ends = [max(map(reference.due, events)) for events in periods.values()]
    later = [sum(opened < end for opened in opens[t + 1 :]) for t, end in enumerate(ends)]
    overlap = 1 + max(later, default=0)
    steps = [reference.step(number, events, a, b) for number, events in periods.items()]
    steps = [step for step in steps if step.weight]
    done = [step for step in steps if not step.pending]
    found = SimpleNamespace(periods=len(done), pending=len(steps) - len(done), interval=None)
    if not done or any(math.isinf(step.low) for step in steps):
        return found

    def bound(sign):
        unit, needed = steps[0].weight, 2 / study.plan.alpha * overlap * (overlap + 1)
        wealth = {stake: sum(_gain(stake, step, sign, unit) for step in steps) for stake in PRIOR}

        def excess(total):
            terms = [(wealth[s] - s * total) / overlap + math.log(PRIOR[s]) for s in PRIOR]
            return logsumexp(terms) - math.log(needed)

        return sign * brentq(excess, -1e6, 1e6) * unit / sum(step.weight for step in done)

    found.interval = bound(1), bound(-1)
    return found
