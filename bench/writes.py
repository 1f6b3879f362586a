"""Forecasts sent to a live study, singly and in batches."""

import os
import random
import subprocess
import sys
from contextlib import contextmanager
from hashlib import sha256

import httpx
import orjson
from sqlalchemy.orm import Session

from bench import figures, usual_service
from bench.load import post_for
from tests.support.postgres import free_port
from tests.support.requirements import ROOT
from tests.support.studies import DAY, HOUR, Study, event, forecast

EVENTS, MODELS, SECONDS, ROUNDS = 1_000, [f"model-{n}" for n in range(20)], 3, 5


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
        one = _race(ours, f"{usual}/forecast", key, singles, connections=32)
        many = _race(ours, f"{usual}/forecasts", key, batches, connections=4)

    [(usual_count,)] = site.sql("SELECT count(*) FROM usual_forecasts")
    for side, stored in enumerate((study.counts()["forecasts"], usual_count)):
        sent = sum(
            a.requests + EVENTS * b.requests for a, b in zip(one[side], many[side], strict=True)
        )
        assert stored == sent, f"{sent} forecasts were acknowledged, and {stored} stored"

    rates = ([load.rate for load in side] for side in one)
    figures.print_rates("Single forecasts, 32 connections", *rates, target=10)
    figures.print_times(
        "Their p99 latency", *([load.p99 for load in side] for side in one), target=5
    )
    rates = ([load.rate * EVENTS for load in side] for side in many)
    figures.print_rates("Batches of 1,000, 4 connections, in rows", *rates, target=10)


def _race(ours, theirs, key, bodies, *, connections):
    options = {"key": key, "bodies": list(map(orjson.dumps, bodies)), "connections": connections}
    return figures.in_turns(
        ROUNDS,
        lambda: post_for(SECONDS, url=ours, **options),
        lambda: post_for(SECONDS, url=theirs, **options),
    )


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
