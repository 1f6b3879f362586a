"""The leaderboard of 1M forecasts of 23 quantiles, against pandas and scoringrules."""

import re
from pathlib import Path

import numpy as np
import orjson
import pandas as pd
from pytest import approx
from scipy.special import ndtri

from bench import figures
from bench.figures import timed
from bench.kernels import their_wis
from tests.support.quantities import HUB_LEVELS, stating, terms
from tests.support.studies import DAY, HOUR, Study, by_model, event, ok, outcome

EVENTS, MODELS, EVENTS_A_DAY, ROUNDS = 50_000, 20, 50, 9
_BATCH = 5_000


def compare(site):
    study, frame, outcomes = _live_study(site)
    # A new process holds only what reading takes.
    study.server.stop()
    study.server = site.serve()
    idle, rows = _megabytes(study.server, "VmRSS"), by_model(study.board())
    for model, wis in _usual_board(frame, outcomes[:-ROUNDS]).items():
        assert rows[model]["scores"]["wis"] == approx(wis, rel=1e-9)

    unresolved = iter(range(EVENTS - ROUNDS, EVENTS))

    def after_a_resolution():
        number = next(unresolved)
        study.send("resolutions", outcome(f"e{number}", outcomes[number]))
        seconds, board = timed(study.board)
        assert board["origins"]["scored"] == number + 1
        return seconds

    times = figures.in_turns(
        ROUNDS, after_a_resolution, lambda: timed(_usual_board, frame, outcomes)[0]
    )
    figures.print_times(
        "Board of 1M forecasts of 23 quantiles, after a resolution", *times, target=10
    )
    held, peak = (_megabytes(study.server, field) - idle for field in ("VmRSS", "VmHWM"))
    figures.print_row(
        "Memory that it adds to a server", f"{held:.0f} MB, at most {peak:.0f}", "", "", "400 MB"
    )


def _megabytes(server, field):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(rf"{field}:\s*(\d+) kB", status)[1]) * 1024 / 1e6


def _usual_board(frame, outcomes):
    """Each model's mean score on the resolved events that all have forecast."""
    rows = frame.join(outcomes, on="event", how="inner")
    rows["wis"] = their_wis(rows[HUB_LEVELS].to_numpy(), rows["outcome"].to_numpy())
    return rows.pivot(index="event", columns="model", values="wis").dropna().mean()


def _live_study(site):
    """Every event has closed and come due, and all but the last few have their outcome."""
    fields = terms(
        "quantile", {"benchmark": {"kind": "model", "model": "model-19"}}, levels=HUB_LEVELS
    )
    study, random, parts = Study(site.serve(), **fields), np.random.default_rng(1), []
    first = study.start.replace(hour=1) + 2 * DAY
    closing = [first + number // EVENTS_A_DAY * DAY for number in range(EVENTS)]
    study.send("events", *(event(f"e{n}", at, horizon=12 * HOUR) for n, at in enumerate(closing)))
    truth = random.normal(5, 1, EVENTS)
    for number in range(MODELS):
        middles, model = random.normal(truth, 0.1 + number / 100), f"model-{number}"
        quantiles = np.exp(middles[:, None] + 0.3 * ndtri(HUB_LEVELS))
        rows = [
            stating("quantile", f"e{n}", model, own, HUB_LEVELS)
            for n, own in enumerate(quantiles.tolist())
        ]
        for start in range(0, EVENTS, _BATCH):
            ok(study.post("forecasts", content=orjson.dumps(rows[start : start + _BATCH])))
        parts.append(
            pd.DataFrame(quantiles, columns=HUB_LEVELS).assign(event=range(EVENTS), model=model)
        )
    outcomes = pd.Series(random.lognormal(truth, 0.3), name="outcome")
    study.travel_to(closing[-1] + DAY)
    study.send("resolutions", *(outcome(f"e{n}", y) for n, y in outcomes[:-ROUNDS].items()))
    return study, pd.concat(parts, ignore_index=True), outcomes
