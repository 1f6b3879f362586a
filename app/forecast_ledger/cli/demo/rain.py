"""A live study in real time: every second a round of events closes, and then resolves."""

import random
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

import click

from forecast_ledger import Client
from forecast_ledger.records.refusals import Conflict

STUDY = "simulated-rain"
_ROUND, _HORIZON = timedelta(seconds=1), timedelta(seconds=0.5)
_LENGTH = timedelta(hours=1)
_STATIONS, _ROUNDS_OPEN = 30, 4
_NOISE = {"radar-net": 0.07, "ensemble": 0.1, "persistence": 0.24, "almanac": 0.45}


@dataclass(frozen=True)
class _Round:
    closes_at: datetime
    forecasts: list[dict[str, Any]]
    outcomes: list[dict[str, Any]]


class Rain:
    """The models send with a key of their own, so their forecasts are sealed from the organiser."""

    def __init__(self, organiser: Client, url: str) -> None:
        self._organiser, self._draw = organiser, random.Random(1)
        self._ends_at = datetime.now(UTC) + _LENGTH
        self._waiting: deque[_Round] = deque()
        self._rounds = 0
        organiser.register_study(_study(self._ends_at))
        self._models = Client(url, organiser.make_key("model", study=STUDY, models=[*_NOISE]).key)

    def close(self) -> None:
        self._models.close()

    def begin(self) -> None:
        click.echo(f"Registered {STUDY}. Its score, benchmark and clip are locked.")
        while not self._waiting:
            self._open_rounds()
        sealed = sum(forecast.sealed for forecast in self._organiser.list_forecasts(STUDY))
        click.echo(f"Four models sent forecasts. {sealed} are sealed, even from the organiser.")

    def first_board(self) -> None:
        late = self._waiting[0].forecasts[:1]
        self._resolve_next()
        try:
            self._models.submit_forecasts(STUDY, late)
        except Conflict as refusal:
            click.echo(f"A late forecast is refused: {refusal.faults[0].message}")
        click.echo(f"The first outcomes are in.\n\n{self._organiser.leaderboard(STUDY)}")

    def run_to_the_end(self) -> None:
        while self._waiting or datetime.now(UTC) < self._ends_at:
            self._open_rounds()
            if self._waiting:
                self._resolve_next()
            else:
                time.sleep(_ROUND.total_seconds())

    def _open_rounds(self) -> None:
        while len(self._waiting) < _ROUNDS_OPEN:
            length = _ROUND.total_seconds()
            # A round falls due just as its period ends, so that the verdicts can use it at once.
            closes_at = datetime.fromtimestamp((time.time() // length + 4) * length, UTC) - _HORIZON
            if self._waiting:
                closes_at = max(closes_at, self._waiting[-1].closes_at + _ROUND)
            if closes_at > self._ends_at:
                return
            self._open_round(closes_at)

    def _open_round(self, closes_at: datetime) -> None:
        self._rounds += 1
        draw, events, forecasts, outcomes = self._draw, [], [], []
        for station in range(1, _STATIONS + 1):
            id, chance = f"round-{self._rounds}/station-{station}", draw.betavariate(1.2, 1.6)
            events.append(
                {
                    "id": id,
                    "question": f"Will it rain at station {station} in round {self._rounds}?",
                    "closes_at": closes_at,
                    "resolves_at": closes_at + _HORIZON,
                    "tags": {"region": "coast" if station % 3 else "hills"},
                }
            )
            outcomes.append({"event": id, "outcome": draw.random() < chance, "source": "simulated"})
            for model, noise in _NOISE.items():
                stated = round(min(max(draw.gauss(chance, noise), 0.02), 0.98), 2)
                versions = {"model_version": "1", "data_version": "simulated"}
                forecasts.append({"event": id, "model": model, "probability": stated, **versions})
        # If the machine sleeps or stalls, the deadline passes like any other.
        with suppress(Conflict):
            self._organiser.define_events(STUDY, events)
            self._waiting.append(_Round(closes_at, forecasts, outcomes))
            self._models.submit_forecasts(STUDY, forecasts)

    def _resolve_next(self) -> None:
        due = self._waiting.popleft()
        time.sleep(max((due.closes_at + _HORIZON - datetime.now(UTC)).total_seconds(), 0))
        self._organiser.resolve_events(STUDY, due.outcomes)


def _study(ends_at: datetime) -> dict[str, Any]:
    return {
        "id": STUDY,
        "title": "Simulated: rain at 30 stations, live",
        "description": "Made-up weather on a real clock. A round closes every second for an "
        "hour, and the verdicts sharpen as you watch.",
        "visibility": "public",
        "resolution_rule": {"source": "A random number generator", "criteria": "It says it rained"},
        "plan": {
            "primary_score": "brier",
            "benchmark": {"kind": "constant", "probability": 0.43},
            "clip": 1e-6,
            "period": _ROUND,
            "ends_at": ends_at,
            "settlement": timedelta(minutes=1),
        },
    }
