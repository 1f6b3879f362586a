"""No route can make a forecaster late. The routes come from the application's own table.

The application runs in this process, so that the tests can see which thread does what.
"""

import asyncio
import re
import sys
import threading
from collections import Counter
from contextlib import asynccontextmanager, closing, contextmanager

import httpx
import pytest
from fastapi.routing import iter_route_contexts

from forecast_ledger.http.app import create_app, create_server
from forecast_ledger.records.batches import BATCHES
from forecast_ledger.service.context import Service
from forecast_ledger.service.load import write_priority
from forecast_ledger.service.operating.settings import Settings
from forecast_ledger.service.reads import StudyReader
from forecast_ledger.store import keys
from tests.support.studies import Study, event, forecast, history

APP, SERVER = create_app(), create_server()
ROUTES = sorted(
    {(method, route.path) for route in iter_route_contexts(APP.routes) for method in route.methods}
)
READS = [path for method, path in ROUTES if method == "GET"]
WRITES = {batch.operation for batch in BATCHES.values()}
IN_PATHS = {"level": "0", "index": "000.p/2", "position": "1"}
IN_QUERIES = {"a": "m0", "b": "m1", "model": "m0", "event": "e0", "position": "1", "old": "1"}
EVENTS = 300
UNTHROTTLED_CALLS = 10_000
"""Routing, checking a key and waiting for a turn make 1,000 to 5,000."""
SLIGHT = {"/healthz", "/sign-in", "/studies/{study}/search"}
"""The routes whose work is small whatever the ledger holds, and so may skip the readers' queue."""


@pytest.fixture(scope="module")
def study(open_site):
    site = open_site("sqlite")
    models = {f"m{m}": [(n * (m + 3) % 9 + 1) / 10 for n in range(EVENTS)] for m in range(5)}
    study = history(site.serve(), [n % 3 == 0 for n in range(EVENTS)], models, visibility="public")
    for _ in range(10):
        Study(study.server, visibility="public").new_key("analyst")
    site.close()
    return study


@asynccontextmanager
async def serving(study):
    async def app(scope, receive, send):
        await SERVER(scope | {"state": {"service": service}}, receive, send)

    with closing(Service(Settings(data_dir=study.server.site.data_dir))) as service:
        async with httpx.AsyncClient(
            transport=httpx.ASGITransport(app),
            base_url="http://ledger.test",
            headers={"Authorization": f"Bearer {study.key}"},
        ) as client:
            yield service, client


def address(study, path):
    return re.sub(r"{(\w+).*?}", lambda name: IN_PATHS.get(name[1], study.id), path)


async def with_parameters(client, url):
    """The address with the parameters that its route asks for."""
    response = await client.get(url)
    faults = response.json()["errors"] if response.status_code == 422 else []
    return httpx.URL(url, params={f["field"]: IN_QUERIES.get(f["field"]) for f in faults})


@contextmanager
def counting_calls():
    """Counts Python's calls by the kind of thread that makes them."""
    calls = Counter()

    def count(frame, event, argument):
        if event == "call" and "/httpx/" not in (file := frame.f_code.co_filename):
            thread = threading.current_thread().name.partition("_")[0]
            calls["throttled" if thread in ("analyse", "download") else thread] += 1
            calls["SQL on the event loop"] += thread == "MainThread" and "/sqlalchemy/" in file

    threading.setprofile(count)
    sys.setprofile(count)
    try:
        yield calls
    finally:
        sys.setprofile(None)
        threading.setprofile(None)


def test_every_read_does_its_work_in_threads_that_give_way_to_writes(study):
    async def read_all(calls):
        found = {}
        async with serving(study) as (_, client):
            for path in READS:
                url = await with_parameters(client, address(study, path))
                await client.get(url)  # Imports and templates are loaded once.
                calls.clear()
                status = (await client.get(url)).status_code
                assert status < 500, path
                assert calls.pop("throttled", 0) or status != 200 or path in SLIGHT, path
                assert not calls["SQL on the event loop"], path
                # A route written with `def` runs in one of these, outside every queue and limit.
                assert not calls["AnyIO worker thread"], path
                found[path] = calls.total()
        return found

    with counting_calls() as calls:
        found = asyncio.run(read_all(calls))
    assert {"/openapi.json", "/v1/studies/{study}/log/tile/{level}/{index:path}"} < set(found)
    assert {path: count for path, count in found.items() if count > UNTHROTTLED_CALLS} == {}


def test_a_write_overtakes_a_waiting_request_to_every_other_route(study, monkeypatch):
    # One write that never ends stands for a stream of them, and each request earns a long pause.
    monkeypatch.setattr(write_priority, "_STUCK_SECONDS", 3600)
    monkeypatch.setattr(write_priority, "_ROUTING_SECONDS", 3600)
    writes = {route.path for route in iter_route_contexts(APP.routes) if route.name in WRITES}
    others = [route for route in ROUTES if route[0] != "POST" or route[1] not in writes]

    async def write_beside_them():
        async with serving(study) as (service, client):
            with service.writers:
                await client.get("/nowhere")
                waiting = [
                    asyncio.create_task(client.request(method, address(study, path)))
                    for method, path in [*others, ("GET", "/nowhere")]
                ]
                for kind, row in (
                    ("events", event("new")),
                    ("forecasts", forecast("new", "m0", 1)),
                ):
                    response = await client.post(f"/v1/studies/{study.id}/{kind}", json=row)
                    assert response.status_code == 201
                assert not any(request.done() for request in waiting)
            assert all(reply.status_code < 500 for reply in await asyncio.gather(*waiting))

    asyncio.run(write_beside_them())


def test_one_study_s_readers_leave_a_thread_for_another_s(study):
    async def read_beside_them():
        finish = threading.Event()
        async with serving(study) as (service, client):
            opened = await service.study_cache.open(study.id)
            others = keys.page(service.database, studies=None, offset=1, limit=10)
            busy = [
                asyncio.create_task(StudyReader(service, opened, key).run(finish.wait))
                for key in [None, *others] * 3
            ]
            try:
                async with asyncio.timeout(60):
                    other = (await client.get("/v1/studies")).json()["items"][-1]["id"]
                    board = await client.get(f"/v1/studies/{other}/leaderboard")
            finally:
                finish.set()
            await asyncio.gather(*busy)
        return board.status_code

    assert asyncio.run(read_beside_them()) == 200
