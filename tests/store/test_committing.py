"""Writes that share a transaction, or a lock, do one another no harm."""

import asyncio
import threading
from contextlib import closing
from datetime import timedelta

import pytest

from forecast_ledger.ledger.entries.registry import ENTRY_TYPES
from forecast_ledger.records.asked.queries import AsOfQuery
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.service.batches import batch_write
from forecast_ledger.service.context import Service
from forecast_ledger.service.operating.settings import Settings
from forecast_ledger.service.operating.startup import open_database
from forecast_ledger.service.permissions import authenticate
from forecast_ledger.service.writes import StudyWriter
from forecast_ledger.store.append import committing
from forecast_ledger.store.append.committing import Submission
from forecast_ledger.store.append.idempotency import Accepted
from forecast_ledger.store.study_cache import StudyCache
from tests.support.proofs import audit
from tests.support.studies import DAY, Study, event, forecast, ok


def fails_when_admitted(write):
    write.admit = lambda ledger, now: 1 / 0


def fails_when_stored(write):
    admit = write.admit

    def breaking_a_constraint(ledger, now):
        admitted = admit(ledger, now)
        admitted.tables["forecasts"]["probability"] = [2.0]
        return admitted

    write.admit = breaking_a_constraint


@pytest.mark.parametrize("spoil", [fails_when_admitted, fails_when_stored])
@pytest.mark.parametrize("new_events", [0, 1])
def test_one_writer_s_fault_fails_nobody_else(server, spoil, new_events):
    if server.site.is_citus and spoil is fails_when_stored:
        pytest.skip("Citus reports a worker's refusal of a row as an outage.")
    study, site = Study(server), server.site
    study.send("events", event("e", study.start + DAY))
    sender = study.new_key("organiser")["id"]
    sent = [("forecasts", forecast("e", model, 0.5)) for model in ("before", "faulty", "after")]
    sent += [("events", event("new", study.start + DAY))] * new_events

    async def share_a_transaction(cache):
        opened = await cache.open(study.id)
        await opened.head()
        writes = [batch_write(ENTRY_TYPES[kind], opened.ledger, [row], None) for kind, row in sent]
        spoil(writes[1])
        requests = [opened.submit(Submission(w, sender), opened.ledger) for w in reversed(writes)]
        head, *answers = await asyncio.gather(opened.head(), *requests, return_exceptions=True)
        assert opened.snapshot(head, AsOfQuery()).models == ["after", "before"]
        assert await (await cache.open(study.id)).head()
        return [isinstance(answer, Accepted) for answer in reversed(answers)]

    settings = Settings(data_dir=site.data_dir, database_url=site.database_url)
    with (
        closing(open_database(settings)) as database,
        closing(StudyCache(database, budget_bytes=2**30)) as cache,
    ):
        assert asyncio.run(share_a_transaction(cache)) == [True, False, True] + [True] * new_events
    assert study.counts()["entries"] == 4 + new_events
    assert audit(site, study.id)["ok"]


def test_requests_behind_a_failed_transaction_are_checked_again(server, monkeypatch):
    """They may have been checked against its events, whose numbers other events then take."""
    study, site = Study(server), server.site
    study.send("events", event("e", study.start + DAY))
    storing, checked = threading.Event(), threading.Event()

    def failing_once(*_):
        monkeypatch.undo()
        storing.set()
        assert checked.wait(60)
        raise ZeroDivisionError

    async def scenario(service):
        key = await authenticate(service, study.key)

        async def send(kind, row):
            writer = await StudyWriter.open(service, key, study.id, ENTRY_TYPES[kind])
            return await writer.submit(b"", lambda: [row])

        await (await service.study_cache.open(study.id)).head()
        monkeypatch.setattr(committing, "store_entries", failing_once)
        faulty = asyncio.create_task(send("events", event("lost", study.start + DAY)))
        assert await asyncio.to_thread(storing.wait, 60)
        behind = [
            send("events", event("kept", study.start + DAY)),
            send("forecasts", forecast("lost", "m", 0.1)),
            send("forecasts", forecast("e", "m", 0.2)),
        ]
        answers = asyncio.gather(faulty, *behind, return_exceptions=True)
        await asyncio.sleep(0)  # Each runs until it has joined the queue.
        checked.set()
        return list(map(type, await answers))

    settings = Settings(data_dir=site.data_dir, database_url=site.database_url)
    with closing(Service(settings)) as service:
        assert asyncio.run(scenario(service)) == [ZeroDivisionError, Accepted, Invalid, Accepted]
    assert [(row["event"], row["probability"]) for row in study.items("forecasts")] == [("e", 0.2)]
    assert audit(site, study.id)["ok"]


def test_on_sqlite_a_large_batch_makes_way_for_another_study_s_deadline(site):
    server = site.serve()
    live, bulk = Study(server, {"lead_times": ["P1D"]}), Study(server, mode="retrospective")
    bulk.send("events", *(event(f"e{number}") for number in range(100)))

    def batch(version, models=60):
        rows = [(f"e{number}", f"{version}{m}") for number in range(100) for m in range(models)]
        return bulk.post("forecasts", [forecast(id, model, 0.5) for id, model in rows])

    live.send("events", event("far", live.start + 2 * DAY))
    ok(batch("a"), 201)
    # For two minutes an origin passes every 50 ms, which is less than the batch is allowed.
    step = timedelta(milliseconds=50)
    live.send("events", *(event(f"e{n}", live.start + DAY + n * step) for n in range(2400)))
    response = batch("b")
    if site.is_postgres:  # Each study has a lock of its own.
        ok(response, 201)
    else:
        assert (response.status_code, response.json()["code"]) == (503, "deadline_near")
        assert live.id not in response.text
    ok(batch("c", models=50), 201)
