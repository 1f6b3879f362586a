"""Three seasons of a made-up league, forecast against a bookmaker's odds."""

import math
import random
from datetime import UTC, datetime, timedelta
from itertools import permutations
from typing import Any

from forecast_ledger.cli.demo.history import History

_RESULTS = ("home", "draw", "away")
_TOWNS = (
    *("Ashby", "Brook", "Carrow", "Dunmere", "Elwick", "Fenby", "Garth", "Holt", "Ivel", "Jarn"),
    *("Kelder", "Lyme", "Marl", "Norham", "Orwick", "Penn", "Quay", "Rusk", "Sarn", "Tarn"),
)
_SEASONS, _MATCHES_A_WEEK, _MARGIN = (2022, 2023, 2024), 10, 1.05
_ERROR = {"bookmaker": 0.3, "expected-goals": 0.12, "elo": 0.24, "form-guide": 0.7}
"""How far each misjudges the gap between two sides at kick-off. Earlier, each is further off."""
_DAYS_BEFORE = (3, 0)
_STUDY = {
    "id": "simulated-football",
    "title": "Simulated: football against a bookmaker",
    "description": "Three seasons of a made-up league. Three models forecast home, draw or away, "
    "and the benchmark is a bookmaker's odds with the margin taken out.",
    "kind": "ordinal",
    "outcomes": _RESULTS,
    "mode": "retrospective",
    "visibility": "public",
    "resolution_rule": {
        "source": "A random number generator",
        "criteria": "The result after ninety minutes",
        "void_if": "The match is abandoned",
    },
    "plan": {
        "primary_score": "rps",
        "benchmark": {"kind": "model", "model": "bookmaker"},
        "clip": 1e-6,
        "models": ["expected-goals", "elo", "form-guide"],
        "lead_times": ["PT0S", "P3D"],
        "period": "P7D",
    },
}


def football() -> History:
    draw = random.Random(3)
    events, forecasts, outcomes = [], [], []
    for season in _SEASONS:
        strength = {town: draw.gauss(0, 0.55) for town in _TOWNS}
        versions = {"model_version": str(season), "data_version": "simulated"}
        fixtures = list(permutations(_TOWNS, 2))
        for number, (home, away) in enumerate(draw.sample(fixtures, len(fixtures))):
            week = timedelta(weeks=number // _MATCHES_A_WEEK)
            kick_off = datetime.fromisocalendar(season, 32, 6).replace(hour=15, tzinfo=UTC) + week
            id, gap = f"{season}/{home}-{away}".lower(), strength[home] - strength[away]
            events.append(
                {
                    "id": id,
                    "question": f"{home} v {away}, {kick_off:%d %b %Y}",
                    "closes_at": kick_off,
                    "resolves_at": kick_off + timedelta(hours=2),
                    "tags": {"season": str(season)},
                }
            )
            outcomes.append(_outcome(draw, id, gap))
            for model, error in _ERROR.items():
                for days in _DAYS_BEFORE if draw.random() > 0.01 else ():
                    sent = {"event": id, "model": model, **versions}
                    stated = _stated(model, draw.gauss(gap, error + 0.05 * days))
                    issued_at = kick_off - timedelta(days=days, hours=draw.randint(1, 20))
                    forecasts.append({**sent, **stated, "issued_at": issued_at})
    return History(_STUDY, events, forecasts, outcomes)


def _chances(gap: float) -> list[float]:
    home, not_away = (1 / (1 + math.exp(cut - gap)) for cut in (0.25, -0.9))
    return [home, not_away - home, 1 - not_away]


def _stated(model: str, gap: float) -> dict[str, Any]:
    chances = zip(_RESULTS, _chances(gap), strict=True)
    if model == "bookmaker":
        return {"odds": {result: max(round(1 / (_MARGIN * p), 2), 1.01) for result, p in chances}}
    return {"probabilities": {result: round(p, 3) for result, p in chances}}


def _outcome(draw: random.Random, id: str, gap: float) -> dict[str, Any]:
    if draw.random() < 0.008:
        return {"event": id, "status": "void", "reason": "Abandoned in fog"}
    return {"event": id, "outcome": draw.choices(_RESULTS, _chances(gap))[0], "source": "simulated"}
