"""A forecast hub: weekly quantiles of hospital admissions, in places of very different size."""

import math
import random
from datetime import UTC, datetime, timedelta
from itertools import product
from statistics import NormalDist

from forecast_ledger.cli.demo.history import History

_START, _WEEK = datetime(2023, 7, 1, 12, tzinfo=UTC), timedelta(weeks=1)
_WEEKS, _HORIZONS = 104, (1, 2)
_PLACES = {"capital": 900, "coast": 250, "lakes": 80, "uplands": 25}
"""Each one's admissions in a usual week."""
_LEVELS = (0.025, 0.1, 0.25, 0.5, 0.75, 0.9, 0.975)
_MEMORY, _SHOCK = 0.85, 0.14
_TEAMS = {"seasonal": (0, 0.03, 1), "bold": (0, 0.1, 0.45), "gloomy": (0.17, 0.08, 1.2)}
"""On the log scale: each team's bias, the noise in its median, and a factor on its spread."""
_VERSIONS = {"model_version": "1", "data_version": "simulated"}
_STUDY = {
    "id": "simulated-hub",
    "title": "Simulated: a hub for hospital admissions",
    "description": "Made-up weekly admissions in four places, forecast one and two weeks ahead as "
    "quantiles. One team is too sure of itself, and one is always too high.",
    "kind": "quantile",
    "levels": _LEVELS,
    "unit": "admissions",
    "mode": "retrospective",
    "visibility": "public",
    "resolution_rule": {
        "source": "A simulated winter wave with persistent noise",
        "criteria": "Admissions in the week",
    },
    "plan": {
        "primary_score": "wis",
        "benchmark": {"kind": "model", "model": "baseline"},
        "models": list(_TEAMS),
        "transform": "log1p",
        "period": "P7D",
        "combinations": [{"id": "ensemble", "kind": "median", "members": list(_TEAMS)}],
    },
}


def hub() -> History:
    draw, made = random.Random(5), History(_STUDY, [], [], [])
    for place, usual in _PLACES.items():
        weeks, noise = range(_WEEKS + max(_HORIZONS)), [0.0]
        wave = [math.log(usual) - math.cos(2 * math.pi * week / 52) for week in weeks]
        for _ in weeks:
            noise.append(draw.gauss(_MEMORY * noise[-1], _SHOCK))
        for week, ahead in product(range(_WEEKS), _HORIZONS):
            due, target = _START + (week + ahead) * _WEEK, week + ahead
            id = f"{place}/{due:%Y-%m-%d}/{ahead}"
            made.events.append(
                {
                    "id": id,
                    "question": f"Admissions in the {place}, in the week to {due:%d %b %Y}?",
                    "closes_at": _START + week * _WEEK,
                    "resolves_at": due,
                    "tags": {"place": place, "weeks ahead": str(ahead)},
                }
            )
            admitted = round(math.exp(wave[target] + noise[target]))
            made.resolutions.append({"event": id, "outcome": admitted, "source": "simulated"})
            expected = wave[target] + _MEMORY**ahead * noise[week]
            spread = _SHOCK * math.sqrt(ahead)
            beliefs = {"baseline": NormalDist(wave[week] + noise[week], 1.2 * spread)} | {
                team: NormalDist(draw.gauss(expected + bias, error), width * spread)
                for team, (bias, error, width) in _TEAMS.items()
            }
            for team, belief in beliefs.items():
                quantiles = {level: round(math.exp(belief.inv_cdf(level)), 1) for level in _LEVELS}
                made.forecasts.append(
                    {"event": id, "model": team, "quantiles": quantiles, **_VERSIONS}
                )
    return made
