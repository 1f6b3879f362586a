"""A live study whose events close within seconds."""

import random
import time
from datetime import UTC, datetime, timedelta

import click

from forecast_ledger import Client
from forecast_ledger.records.refusals import Conflict

_STUDY = {
    "id": "simulated-rain",
    "title": "Simulated rain at 200 stations",
    "resolution_rule": {
        "source": "A random number generator",
        "criteria": "It says that it rained",
    },
    "plan": {"primary_score": "brier", "benchmark": {"kind": "uniform"}, "clip": 1e-6},
}
_NOISE = {"sharp": 0.05, "noisy": 0.2, "wild": 0.5}


def run_quick_study(url: str, key: str) -> None:
    study, draw = "simulated-rain", random.Random(1)
    chances = {f"station-{number}": draw.betavariate(2, 2) for number in range(200)}
    with Client(url, key) as organiser:
        organiser.register_study(_STUDY)
        click.echo(f"Registered {study} at {url}. Its score, benchmark and clip are locked.")

        closes_at = datetime.now(UTC) + timedelta(seconds=3)
        times = {"closes_at": closes_at, "resolves_at": closes_at}
        organiser.define_events(
            study, [{"id": id, "question": f"Rain at {id}?", **times} for id in chances]
        )
        versions = {"model_version": "1", "data_version": "simulated"}
        for model, noise in _NOISE.items():
            stated = {id: min(max(draw.gauss(p, noise), 0.01), 0.99) for id, p in chances.items()}
            rows = [
                {"event": id, "model": model, "probability": p, **versions}
                for id, p in stated.items()
            ]
            with Client(
                url, organiser.make_key("model", study=study, models=[model]).key
            ) as sender:
                sender.submit_forecasts(study, rows)
        sealed = sum(forecast.sealed for forecast in organiser.list_forecasts(study))
        click.echo(f"Three models sent forecasts. {sealed} are sealed, even from the organiser.")

        time.sleep(max((closes_at - datetime.now(UTC)).total_seconds(), 0) + 0.01)
        try:
            organiser.submit_forecasts(study, rows[:1])
        except Conflict as refusal:
            click.echo(f"A late forecast is refused: {refusal.faults[0].message}")

        rained = [
            {"event": id, "outcome": draw.random() < p, "source": "simulated"}
            for id, p in chances.items()
        ]
        organiser.resolve_events(study, rained)
        click.echo(f"The outcomes are in.\n\n{organiser.leaderboard(study)}")
