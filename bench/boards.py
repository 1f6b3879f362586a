"""The leaderboard of 20 models on 50,000 events, against pandas and scikit-learn."""

import numpy as np
import pandas as pd
from pytest import approx
from sklearn.metrics import brier_score_loss, log_loss

from bench import figures
from bench.figures import timed
from tests.support.studies import DAY, HOUR, Study, event, forecast, outcome

EVENTS, MODELS, EVENTS_A_DAY, ROUNDS = 50_000, 20, 50, 9
_FRAME = """
    SELECT f.event, v.model, f.probability, r.outcome
    FROM forecasts f
    JOIN versions v ON (v.study, v.number) = (f.study, f.version)
    JOIN usual_outcomes r ON r.event = f.event
"""


def compare(site):
    study, outcomes = _live_study(site)
    frame = pd.read_sql("SELECT * FROM usual_rows", site.engine)
    board = study.board()
    for model, scores in _usual_board(frame).items():
        [row] = (row for row in board["models"] if row["model"] == model)
        assert row["scores"] == approx(scores, rel=1e-9)

    unresolved = iter(range(EVENTS - ROUNDS, EVENTS))

    def after_a_resolution():
        number = next(unresolved)
        study.send("resolutions", outcome(f"e{number}", outcomes[number]))
        seconds, board = timed(study.board)
        assert board["origins"]["scored"] == number + 1
        return seconds

    def in_memory():
        return timed(lambda: _usual_board(frame))[0]

    times = figures.in_turns(ROUNDS, after_a_resolution, in_memory)
    figures.print_times("Board with verdicts, just after a resolution", *times, target=20)

    tag = {"If-None-Match": study.get("leaderboard").headers["etag"]}

    def unchanged():
        seconds, response = timed(lambda: study.get("leaderboard", headers=tag))
        assert response.status_code == 304
        return seconds

    times = figures.in_turns(ROUNDS, unchanged, in_memory)
    figures.print_times("The same, unchanged, with its ETag", *times, target=100)
    _compare_first_reads(site, study, "The same, first read after a restart")


def compare_on_sqlite(site):
    _compare_first_reads(site, _live_study(site)[0], "The same first read, on SQLite")


def _compare_first_reads(site, study, work):
    def after_a_restart():
        study.server.stop()
        study.server = site.serve()
        return timed(study.board)[0]

    def from_sql():
        return timed(lambda: _usual_board(pd.read_sql("SELECT * FROM usual_rows", site.engine)))[0]

    times = figures.in_turns(3, after_a_restart, from_sql)
    figures.print_times(work, *times, target=10)


def _usual_board(frame):
    wide = frame.pivot(index="event", columns="model", values="probability").dropna()
    happened = frame.drop_duplicates("event").set_index("event")["outcome"].loc[wide.index]
    return {
        model: {"brier": brier_score_loss(happened, column), "log": log_loss(happened, column)}
        for model, column in wide.items()
    }


def _live_study(site):
    """Every event has closed and come due, and all but the last few have their outcome."""
    study, random = Study(site.serve(), {"clip": 1e-6}), np.random.default_rng(1)
    first = study.start.replace(hour=1) + 2 * DAY
    closing = [first + number // EVENTS_A_DAY * DAY for number in range(EVENTS)]
    study.send("events", *(event(f"e{n}", at, horizon=12 * HOUR) for n, at in enumerate(closing)))
    truth = random.normal(size=EVENTS)
    for model in range(MODELS):
        stated = 1 / (1 + np.exp(-truth - random.normal(0, 0.2 + model / 50, EVENTS)))
        rows = (forecast(f"e{n}", f"model-{model}", p) for n, p in enumerate(stated.tolist()))
        study.send("forecasts", *rows)
    outcomes = (random.random(EVENTS) < 1 / (1 + np.exp(-truth))).tolist()
    study.travel_to(closing[-1] + DAY)
    study.send("resolutions", *(outcome(f"e{n}", outcomes[n]) for n in range(EVENTS - ROUNDS)))
    # The baseline reads one flat table, as its own service would have stored it.
    site.sql("CREATE TABLE usual_outcomes (event integer PRIMARY KEY, outcome integer)")
    site.sql("INSERT INTO usual_outcomes SELECT event, outcome FROM resolutions")
    site.sql(f"CREATE TABLE usual_rows AS {_FRAME}")
    site.sql("ANALYZE")
    return study, outcomes
