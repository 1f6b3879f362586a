"""Daily calls on five-day returns, which overlap, and rules that trade on them at a cost."""

import math
import random
from datetime import UTC, datetime, timedelta
from statistics import NormalDist
from typing import Any

from forecast_ledger.cli.demo.history import History

_START = datetime(2022, 1, 1, 16, tzinfo=UTC)
_ASSETS, _DAYS, _HORIZON = ("copper", "wheat", "yen"), 1000, 5
_HALF_SPREAD = 0.01
_VIEWS = {"market": (0.45, 0.02), "macro": (0.9, 0.07), "momentum": (0.7, 0.1), "pundit": (0, 0.2)}
"""How much of the true drift each forecaster sees, and the noise that it adds."""
_VERSIONS = {"model_version": "1", "data_version": "simulated"}
_RULE = {"market": "market", "margin": 0.03, "cost": 0.005}
_STUDY = {
    "id": "simulated-markets",
    "title": "Simulated: five-day market calls",
    "description": "Made-up prices of three assets. A call is made every day and settles five days "
    "later, so the calls overlap. Two rules trade on them against the market's quotes.",
    "mode": "retrospective",
    "visibility": "public",
    "resolution_rule": {
        "source": "A simulated random walk with a wandering drift",
        "criteria": "The close five days on is above today's",
    },
    "plan": {
        "primary_score": "log",
        "benchmark": {"kind": "model", "model": "market"},
        "clip": 1e-4,
        "models": ["macro", "momentum", "pundit"],
        "decision_rules": [
            {"id": f"follow-{model}", "model": model, **_RULE} for model in ("macro", "pundit")
        ],
    },
}


def markets() -> History:
    draw = random.Random(7)
    events, forecasts, outcomes = [], [], []
    for asset in _ASSETS:
        drifts = [0.0]
        for _ in range(_DAYS + _HORIZON):
            drifts.append(0.97 * drifts[-1] + draw.gauss(0, 0.055))
        returns = [draw.gauss(drift, 1) for drift in drifts]
        for day in range(_DAYS):
            closes_at = _START + timedelta(days=day)
            id = f"{asset}/{closes_at:%Y-%m-%d}"
            events.append(
                {
                    "id": id,
                    "question": f"Will {asset} be higher five days after {closes_at:%d %b %Y}?",
                    "closes_at": closes_at,
                    "resolves_at": closes_at + timedelta(days=_HORIZON),
                    "tags": {"asset": asset},
                }
            )
            rose = sum(returns[day + 1 :][:_HORIZON]) > 0
            outcomes.append({"event": id, "outcome": rose, "source": "simulated"})
            for model, (seen, noise) in _VIEWS.items():
                stated = _stated(model, draw.gauss(seen * drifts[day], noise))
                forecasts.append({"event": id, "model": model, **stated, **_VERSIONS})
    return History(_STUDY, events, forecasts, outcomes)


def _stated(model: str, drift: float) -> dict[str, Any]:
    chance = min(max(NormalDist().cdf(drift * math.sqrt(_HORIZON)), 0.02), 0.98)
    if model == "market":
        return {"bid": round(chance - _HALF_SPREAD, 3), "ask": round(chance + _HALF_SPREAD, 3)}
    return {"probability": round(chance, 3)}
