"""Forecasts sent to a live study, singly and in batches."""

import os
import random
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from hashlib import sha256

import httpx
import orjson
from sqlalchemy.orm import Session

from bench import figures, usual_service
from bench.load import post_for
from forecast_ledger import Client
from tests.support.peers.postgres import free_port
from tests.support.requirements import ROOT
from tests.support.studies import DAY, HOUR, Study, event, forecast

EVENTS, MODELS, SECONDS, ROUNDS = 1_000, [f"model-{n}" for n in range(20)], 2, 5
CLIENT_ROWS = 200


def compare(site):
    study = Study(site.serve())
    key = study.new_key("model", models=MODELS)["key"]
    # Twenty events share each closing time, as the games of one evening would.
    closing = {f"event-{n}": study.start + DAY + n // 20 * HOUR for n in range(EVENTS)}
    study.send("events", *(event(id, time) for id, time in closing.items()))
    draw = random.Random(1).random
    batches = [[forecast(id, model, draw()) for id in closing] for model in MODELS]
    singles = [row for rows in zip(*batches, strict=True) for row in rows]
    ours = f"{study.server.url}/v1/studies/{study.id}/forecasts"

    with _usual_server(site, key, closing) as usual:
        alone = {"key": key, "bodies": list(map(orjson.dumps, singles)), "connections": 32}
        one, keyed, usual_one = _race(
            {"url": ours, **alone},
            {"url": ours, **alone, "idempotent": True},
            {"url": f"{usual}/forecast", **alone},
        )
        together = {"key": key, "bodies": list(map(orjson.dumps, batches)), "connections": 4}
        many, usual_many = _race(
            {"url": ours, **together, "idempotent": True}, {"url": f"{usual}/forecasts", **together}
        )
        by_client, by_httpx = _in_python(study, key, usual, singles[:CLIENT_ROWS])

    [(usual_count,)] = site.sql("SELECT count(*) FROM usual_forecasts")
    in_python = ROUNDS * CLIENT_ROWS
    assert study.counts()["forecasts"] == _sent(one + keyed) + EVENTS * _sent(many) + in_python
    assert usual_count == _sent(usual_one) + EVENTS * _sent(usual_many) + in_python

    figures.print_rates("Single forecasts, 32 connections", *_rates(one, usual_one), target=12)
    latencies = ([load.p99 for load in side] for side in (one, usual_one))
    figures.print_times("Their p99 latency", *latencies, target=5)
    figures.print_rates("The same, with idempotency keys", *_rates(keyed, usual_one), target="")
    rates = _rates(many, usual_many, rows=EVENTS)
    figures.print_rates("Batches of 1,000, 4 connections, in rows", *rates, target=12)
    figures.print_rates("The Python client, one forecast a call", by_client, by_httpx, target="")


def _in_python(study, key, usual, rows):
    """The rates of our client, and of a loop of `httpx` posts to the baseline."""
    headers = {"Authorization": f"Bearer {key}"}
    with (
        Client(study.server.url, key) as client,
        httpx.Client(base_url=usual, headers=headers, trust_env=False) as plain,
    ):

        def rate(send):
            return len(rows) / figures.timed(lambda: list(map(send, rows)))[0]

        return figures.in_turns(
            ROUNDS,
            partial(rate, lambda row: client.submit_forecasts(study.id, [row])),
            partial(rate, lambda row: plain.post("/forecast", json=row).raise_for_status()),
        )


def _race(*contestants):
    loads = (partial(post_for, SECONDS, **options) for options in contestants)
    return figures.in_turns(ROUNDS, *loads)


def _sent(loads):
    return sum(load.requests for load in loads)


def _rates(*sides, rows=1):
    return ([load.rate * rows for load in side] for side in sides)


@contextmanager
def _usual_server(site, key, closing):
    engine = usual_service.connect(site.database_url)
    usual_service.Base.metadata.create_all(engine)
    with Session(engine) as session, session.begin():
        session.add(usual_service.Key(digest=sha256(key.encode()).hexdigest()))
        session.add_all(usual_service.Event(id=id, closes_at=at) for id, at in closing.items())
    engine.dispose()
    port = free_port()
    command = [sys.executable, "-m", "uvicorn", "--factory", "bench.usual_service:create_app"]
    process = subprocess.Popen(
        [*command, "--port", str(port), "--log-level", "warning"],
        env=os.environ | {"USUAL_DATABASE_URL": site.database_url},
        cwd=ROOT,
    )
    try:
        transport = httpx.HTTPTransport(retries=8)
        with httpx.Client(transport=transport, trust_env=False) as client:
            client.get(f"http://127.0.0.1:{port}/openapi.json")
        yield f"http://127.0.0.1:{port}"
    finally:
        process.terminate()
        process.wait()
