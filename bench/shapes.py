"""Live studies of several sizes and shapes, loaded over HTTP."""

from dataclasses import dataclass
from itertools import islice

import numpy as np
import orjson

from bench.figures import timed
from tests.support.studies import DAY, HOUR, Study, event, ok, outcome


@dataclass(frozen=True)
class Shape:
    events: int
    models: int = 20
    outcomes: int = 2
    updates: int = 1
    share: float = 1
    """The share of the events that each model forecasts."""


SHAPES = {
    "1k": Shape(50),
    "100k": Shape(5_000),
    "1M": Shape(50_000),
    "10M": Shape(500_000),
    "sparse": Shape(10_000, models=2_000, share=0.01),
    "outcomes": Shape(5_000, outcomes=50),
    "updates": Shape(500, updates=100),
}
DAYS = 1_000


class Loaded:
    """Every event has closed and come due. `seconds` has the time spent in each kind of write."""

    def __init__(self, server, shape):
        self.shape, self.seconds = shape, {}
        self._random = np.random.default_rng(1)
        self.labels = [f"class {n}" for n in range(shape.outcomes)] if shape.outcomes > 2 else None
        plan = {"clip": 1e-6}
        plan |= {"matching": "benchmark_fill", "min_coverage": 0} if shape.share < 1 else {}
        kind = "categorical" if self.labels else "binary"
        self.study = Study(server, plan, kind=kind, outcomes=self.labels)

        first = self.study.start.replace(hour=1) + 2 * DAY
        days = np.arange(shape.events) * min(DAYS, shape.events) // shape.events
        self._send(
            "events",
            (event(f"e{n}", first + int(day) * DAY, horizon=HOUR) for n, day in enumerate(days)),
        )
        self._truth = self._random.normal(size=(shape.events, shape.outcomes))
        for _ in range(shape.updates):
            self._send("forecasts", self._forecasts())
        self.study.travel_to(first + (DAYS + 1) * DAY)
        happened = np.argmax(self._truth + self._random.gumbel(size=self._truth.shape), axis=1)
        self.outcomes = [
            outcome(f"e{n}", (self.labels or [False, True])[y]) for n, y in enumerate(happened)
        ]
        self._send("resolutions", iter(self.outcomes[:-5]))

    def _forecasts(self):
        shape, random = self.shape, self._random
        for model in range(shape.models):
            events = np.flatnonzero(random.random(shape.events) < shape.share)
            odds = np.exp(random.normal(self._truth[events], 0.2 + model % 20 / 50))
            stated = odds / odds.sum(axis=1, keepdims=True)
            common = {"model": f"m{model}", "model_version": "1", "data_version": "1"}
            for number, row in zip(events.tolist(), stated.tolist(), strict=True):
                if self.labels:
                    yield {
                        "event": f"e{number}",
                        "probabilities": dict(zip(self.labels, row, strict=True)),
                        **common,
                    }
                else:
                    yield {"event": f"e{number}", "probability": row[1], **common}

    def _send(self, path, rows):
        while batch := list(islice(rows, 5_000)):
            body = orjson.dumps(batch)
            seconds, _ = timed(lambda body=body: ok(self.study.post(path, content=body), 201))
            self.seconds[path] = self.seconds.get(path, 0) + seconds
