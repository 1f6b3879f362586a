"""Small random studies in memory, crowded with ties, gaps, updates and corrections."""

from contextlib import suppress
from datetime import timedelta

from forecast_ledger.ledger.appending import append
from forecast_ledger.ledger.entries.events import EventWrite
from forecast_ledger.ledger.entries.forecasts import ForecastWrite
from forecast_ledger.ledger.entries.plans import StudyWrite
from forecast_ledger.ledger.entries.resolutions import ResolutionWrite
from forecast_ledger.ledger.state import Ledger
from forecast_ledger.records.refusals import Refusal
from forecast_ledger.records.sent.events import Event
from forecast_ledger.records.sent.forecasts import Forecast
from forecast_ledger.records.sent.resolutions import Resolution
from forecast_ledger.records.sent.studies import StudyCreate
from forecast_ledger.records.times import from_micros, to_micros
from forecast_ledger.records.validation import validate_rows
from tests.support import studies
from tests.support.studies import HOUR, PAST, iso

MODELS = ["a", "b", "c"]
HOURS = 30
_WRITES = {
    Event: EventWrite,
    Forecast: ForecastWrite,
    Resolution: ResolutionWrite,
}


def hour(number):
    return PAST + number * HOUR


class RandomStudy:
    """`log` holds each accepted record with its time, for a reference to work from."""

    def __init__(self, random):
        self.random = random
        self.kind = random.choice(["binary", "binary", "categorical", "ordinal"])
        self.live = random.random() < 0.5
        mode = "live" if self.live else "retrospective"
        body = studies.registration(self._plan(), kind=self.kind, mode=mode)
        write = StudyWrite(StudyCreate(**body))
        self.ledger, self.log, self.events = Ledger(write.study), [], []
        append(self.ledger, write, now=to_micros(hour(0)), sent_by="organiser")
        self.plan = self.ledger.plans.locked[0]
        for now in range(HOURS):
            for _ in range(random.randrange(2) + 4 * (now == 0)):
                self._add_event(now)
            for _ in range(random.randrange(14)):
                self._add_forecast(now)
            for _ in range(random.randrange(3)):
                self._add_resolution(now)

    def _plan(self):
        choose = self.random.choice
        base_rate = {"kind": "base_rate", "window": choose([None, 1, 3]), "by": choose([None, "g"])}
        constant = {"probabilities": {"z": 0.5, "x": 0.2, "y": 0.3}}
        constant = {"probability": 0.3} if self.kind == "binary" else constant
        pool = {"id": "pool", "kind": choose(["linear", "log_odds"]), "members": ["a", "b"]}
        return {
            "primary_score": choose(["brier", "log", *["rps"] * (self.kind == "ordinal")]),
            "benchmark": choose(
                [
                    {"kind": "uniform"},
                    {"kind": "constant", **constant},
                    {"kind": "model", "model": "c"},
                    *[base_rate] * 3,
                ]
            ),
            "clip": choose([None, 0.15]),
            "brier_scale": choose([None, "half", "sum", "mean"]),
            "log_base": choose(["e", "2"]),
            "models": choose([None, None, ["a", "b", "absent"]]),
            "matching": choose(["intersection", "benchmark_fill"]),
            "min_coverage": choose([0, 0.5, 0.8]),
            "lead_times": [choose([0, 0, 2]) * HOUR],
            "max_age": choose([None, None, 3 * HOUR]),
            "corrections": choose(["latest", "first"]),
            "starts_at": choose([None, hour(4)]),
            "ends_at": choose([None, None, hour(16)]),
            "settlement": choose([1, 4]) * HOUR,
            "period": choose([1, 3]) * HOUR,
            "combinations": choose([[], [pool | {"weights": choose([None, [1, 3]])}]]),
        }

    def _send(self, kind, body, now):
        record = kind(**body)
        with suppress(Refusal):
            write = _WRITES[kind](self.ledger, validate_rows(kind, [record]))
            if added := append(self.ledger, write, now=to_micros(hour(now)), sent_by="anyone"):
                self.log.append((from_micros(added.entry.recorded_at), record))
                return record
        return None

    def _add_event(self, now):
        random = self.random
        body = studies.event(
            f"e{len(self.events)}",
            hour(now + random.randrange(7)),
            horizon=timedelta(hours=random.randrange(4)),
            weight=random.choice([1, 1, 0, 2.5]),
            tags=random.choice([{}, {"g": "one"}, {"g": "two", "other": "x"}]),
        )
        if self.kind != "binary":
            body["outcomes"] = list(random.choice(["xyz", "xyz", "zxy", "yx"]))
        if added := self._send(Event, body, now):
            self.events.append(added)

    def _add_forecast(self, now):
        random = self.random
        event = random.choice(self.events[-4:])
        stated = random.choice([0, 1, *(random.random() for _ in range(12))])
        if event.outcomes:
            shares = [stated, *(random.random() for _ in event.outcomes[1:])]
            total = sum(shares) * random.uniform(1, 1.004)
            stated = {
                label: share / total for label, share in zip(event.outcomes, shares, strict=True)
            }
        body = studies.forecast(event.id, random.choice(MODELS), stated)
        if not self.live and random.random() < 0.8:
            body["issued_at"] = iso(event.closes_at - random.randrange(6) * HOUR)
        self._send(Forecast, body, now)

    def _add_resolution(self, now):
        random = self.random
        ready = [event for event in self.events if event.closes_at <= hour(now + 1)]
        event = random.choice(random.choice([self.events, ready[-5:], ready[-5:]]) or self.events)
        result = studies.outcome(event.id, random.choice(event.outcomes or [True, False]))
        body = random.choice([*[result] * 8, studies.void(event.id), studies.dispute(event.id)])
        if random.random() < 0.3:
            body["known_at"] = iso(hour(now - random.randrange(6)))
        if not self._send(Resolution, body, now) and random.random() < 0.4:
            self._send(Resolution, studies.correction(body), now)
