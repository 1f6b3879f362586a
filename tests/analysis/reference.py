"""The leaderboard worked out one origin at a time, straight from the manual's words."""

import math
from collections import Counter
from itertools import accumulate
from statistics import median

from forecast_ledger.records.sent.events import Event
from forecast_ledger.records.sent.forecasts import Forecast
from forecast_ledger.records.sent.resolutions import Resolution


class Reference:
    def __init__(self, study, at):
        self.live, self.kind, self.plan = study.live, study.kind, study.plan
        self._read(study.log, at)
        self.final = False
        if self.live and self.plan.ends_at:
            counted = [e for e in self.events if self._exclusion(e) in (None, "known_early")]
            last = max([self.plan.ends_at, *map(self._awaited_until, counted)])
            if last + self.plan.settlement <= at:
                self.final = True
                self._read(study.log, last + self.plan.settlement)

    def _awaited_until(self, event):
        voids = [time for time, row in self._records(Resolution, event) if row.status == "void"]
        return min([event.resolves_at, *voids])

    def _read(self, log, at):
        self.at, self.log = at, [(time, record) for time, record in log if time <= at]
        self._filed = {}
        for time, record in self.log:
            for event in (None, getattr(record, "event", "")):
                self._filed.setdefault((type(record), event), []).append((time, record))
        self.events = [record for _, record in self._records(Event)]

    def _records(self, kind, event=None):
        return self._filed.get((kind, event and event.id), [])

    def origin(self, event):
        return event.closes_at - self.plan.lead_times[0]

    def _resolutions(self, event):
        """Each resolution, with when it was known and when it counts as recorded."""
        for number, (sent, row) in enumerate(self._records(Resolution, event)):
            if self.live:
                yield row, min(row.known_at or sent, sent), sent
            else:
                known = row.known_at or (sent if number else event.resolves_at)
                yield row, known, known

    def resolution(self, event):
        rows = [row for row, _, _ in self._resolutions(event)]
        decided = [row for row in rows if row.status != "disputed"]
        return decided[0] if decided and self.plan.corrections == "first" else [None, *rows][-1]

    def _exclusion(self, event):
        origin, plan = self.origin(event), self.plan
        [registered] = [time for time, record in self._records(Event) if record is event]
        known = [time for row, time, _ in self._resolutions(event) if row.status == "resolved"]
        if not (plan.starts_at or origin) <= origin <= (plan.ends_at or origin):
            return "outside_window"
        if self.live and origin < plan.locked_at:
            return "before_lock"
        if self.live and origin < registered:
            return "before_registration"
        return "known_early" if known and known[0] < origin else None

    def _state(self, event):
        status = getattr(self.resolution(event), "status", None)
        for state, applies in [
            ("excluded", self._exclusion(event)),
            ("void", status == "void"),
            ("open", self.at <= event.closes_at),
            ("disputed", status == "disputed"),
            ("pending", status is None or self.at < event.resolves_at),
        ]:
            if applies:
                return state
        return "resolved"

    def _sent(self, model, event):
        """The age and the record of a model's forecast at the origin."""
        found = None
        for time, row in self._records(Forecast, event):
            age = self.origin(event) - (time if self.live else row.issued_at or event.closes_at)
            if row.model == model and age.days >= 0 and (found is None or age <= found[0]):
                found = age, row
        return found if found and found[0] <= (self.plan.max_age or found[0]) else None

    def forecast(self, model, event):
        """Probabilities by outcome, in the event's order."""
        if model == "@benchmark":
            return self._benchmark(event)
        if model == "pool":
            return self._pool(event)
        if not (sent := self._sent(model, event)):
            return None
        return self._probabilities(event, sent[1])

    def _probabilities(self, event, row):
        return _distribution(event, row)

    def _pool(self, event):
        [pool] = self.plan.combinations
        members = [self.forecast(member, event) for member in pool.members]
        if None in members:
            return None
        weighted = list(zip(members, pool.weights or [1, 1], strict=True))
        total = sum(weight for _, weight in weighted)
        pooled = {
            label: sum(member[label] * weight for member, weight in weighted)
            if pool.kind == "linear"
            else math.prod(_held(m[label], pool.clip) ** (weight / total) for m, weight in weighted)
            for label in members[0]
        }
        return {label: value / sum(pooled.values()) for label, value in pooled.items()}

    def _benchmark(self, event):
        benchmark, labels = self.plan.benchmark, event.outcomes or [False, True]
        if benchmark.kind == "model":
            return self.forecast(benchmark.model, event)
        if benchmark.kind == "constant":
            fits = set(benchmark.probabilities or labels) == set(labels)
            return _distribution(event, benchmark) if fits else None
        seen = self._seen(event, benchmark) if benchmark.kind == "base_rate" else []
        return {label: (seen.count(label) + 1) / (len(seen) + len(labels)) for label in labels}

    def _seen(self, event, benchmark):
        def group(member):
            return set(member.outcomes or ()), member.tags.get(benchmark.by)

        seen = []
        for other in (other for other in self.events if group(other) == group(event)):
            rows = [
                (row, max(time, other.resolves_at)) for row, _, time in self._resolutions(other)
            ]
            if self.plan.corrections == "first":
                rows = [(row, time) for row, time in rows if row.status != "disputed"][:1]
            times = accumulate((time for _, time in rows), max)
            known = [
                (t, row) for t, (row, _) in zip(times, rows, strict=True) if t < self.origin(event)
            ]
            if known and known[-1][1].status == "resolved":
                seen.append((known[-1][0], known[-1][1].outcome))
        times = sorted(time for time, _ in seen)[-(benchmark.window or 0) :]
        return [outcome for time, outcome in seen if time >= times[0]]

    def losses(self, model, event):
        stated = self.forecast(model, event) or self.forecast("@benchmark", event)
        happened, plan = self.resolution(event).outcome, self.plan
        errors = [probability - (label == happened) for label, probability in stated.items()]
        scale = {"sum": 1, "half": 2, "mean": len(stated)}[plan.brier_scale]
        given = _held(stated[happened], plan.clip or 0)
        base = math.e if plan.log_base == "e" else 2
        losses = {
            "brier": sum(error**2 for error in errors) / scale,
            "log": -math.log(given, base) if given else math.inf,
        }
        if self.kind == "ordinal":
            losses["rps"] = sum(gap**2 for gap in accumulate(errors)) / (len(stated) - 1)
        return losses, given != stated[happened]

    def board(self):
        plan = self.plan
        resolved = [event for event in self.events if self._state(event) == "resolved"]
        senders = {row.model for _, row in self._records(Forecast)}
        roster = {*(plan.models or senders), *(pool.id for pool in plan.combinations)}
        covered = {m: [e for e in resolved if self.forecast(m, e)] for m in roster | senders}
        ranked = [
            model
            for model in roster
            if not resolved
            or (covered[model] and len(covered[model]) / len(resolved) >= plan.min_coverage)
        ]
        pools = [p.id for p in plan.combinations if covered[p.id] and {*p.members} <= {*ranked}]
        ranked = list({*ranked, *pools})
        needed = ["@benchmark", *(ranked if plan.matching == "intersection" else [])]
        self.scored = [e for e in resolved if all(self.forecast(model, e) for model in needed)]
        self.scored *= bool(ranked)
        states = Counter(self._state(event) for event in self.events if event not in resolved)
        states += Counter(scored=len(self.scored), unmatched=len(resolved) - len(self.scored))
        return {
            "origins": states,
            "excluded_by": Counter(filter(None, map(self._exclusion, self.events))),
            "benchmark": self._row("@benchmark")["scores"],
            "models": {
                m: self._row(m) | {"missing": len(resolved) - len(covered[m])} for m in ranked
            },
            "unranked": {
                model: "low_coverage" if model in roster else "not_in_plan"
                for model in (roster | senders) - set(ranked)
            },
        }

    def _row(self, model):
        counted = [(e.weight, self.losses(model, e)[0]) for e in self.scored if e.weight]
        total = sum(weight for weight, _ in counted)
        ages = [sent[0] for event in self.scored if (sent := self._sent(model, event))]
        return {
            "scores": {
                score: sum(weight * losses[score] for weight, losses in counted) / total
                if total
                else None
                for score in ["brier", "log", *["rps"] * (self.kind == "ordinal")]
            },
            "filled": sum(not self.forecast(model, event) for event in self.scored),
            "clipped": sum(self.losses(model, event)[1] for event in self.scored),
            "median_age": median(age.total_seconds() for age in ages) if ages else None,
        }


def _held(probability, clip):
    return min(max(probability, clip), 1 - clip)


def _distribution(event, stated):
    if stated.probabilities is None:
        return {False: 1 - stated.probability, True: stated.probability}
    total = sum(stated.probabilities.values())
    return {label: stated.probabilities[label] / total for label in event.outcomes}
