"""A request is stored whole or not at all, the reply follows the commit, a retry adds nothing."""

import itertools
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import httpx
import pytest

from tests.support.studies import DAY, Study, correction, event, forecast, ok, outcome, refused


def retry_key(value):
    return {"headers": {"Idempotency-Key": str(value)}}


def open_study(server):
    study = Study(server)
    study.send("events", event("e", study.start + DAY), event("f", study.start + DAY))
    return study


def test_one_bad_row_stores_nothing(server):
    study = open_study(server)
    study.send("resolutions", outcome("f", True))
    before = study.counts()
    response = study.post("forecasts", [forecast("e", "m", 0.5), forecast("f", "m", 0.5)])
    assert refused(response, 409) == [(1, "event", "already_resolved")]
    assert study.counts() == before


def test_a_replay_gets_the_first_reply_even_after_the_deadline(server, other_server):
    study, row = open_study(server), forecast("e", "m", 0.5)
    first = study.post("forecasts", row, **retry_key(1))
    study.travel_to(study.start + 2 * DAY)
    again = study.using(server=other_server).post("forecasts", row, **retry_key(1))
    assert (again.status_code, again.content) == (201, first.content)
    changed = study.post("forecasts", forecast("e", "m", 0.6), **retry_key(1))
    assert (changed.status_code, changed.json()["code"]) == (422, "idempotency_key_reused")
    assert study.counts()["forecasts"] == 1


def test_a_reply_that_added_nothing_is_replayed_too(server):
    study = open_study(server)
    study.send("resolutions", outcome("e", True))
    repeat = partial(study.post, "resolutions", outcome("e", True), **retry_key(1))
    first = ok(repeat(), 200)
    study.send("resolutions", correction(outcome("e", False)))
    assert ok(repeat(), 200) == first


def test_refusals_and_dry_runs_are_not_remembered_and_keys_belong_to_a_path(server):
    study, row = Study(server), forecast("e", "m", 0.5)
    assert study.post("forecasts", row, **retry_key(1)).status_code == 422
    ok(study.post("events", event("e", study.start + DAY), **retry_key(1)), 201)
    ok(study.post("forecasts", row, params={"dry_run": "true"}, **retry_key(1)), 200)
    assert ok(study.post("forecasts", row, **retry_key(1)), 201)["count"] == 1


def test_one_idempotency_key_racing_in_two_processes_is_stored_once(server, other_server, at_once):
    study = open_study(server)
    for number in range(15):
        send = [
            partial(
                study.using(server=s).post,
                "forecasts",
                forecast("e", "m", 0.5),
                **retry_key(number),
            )
            for s in (server, server, other_server, other_server)
        ]
        assert len({(reply.status_code, reply.content) for reply in at_once(*send)}) == 1
    assert study.counts()["forecasts"] == 15


def test_a_refused_request_does_not_fail_those_that_share_its_transaction(server):
    study = open_study(server)
    study.send("resolutions", outcome("f", True))
    with ThreadPoolExecutor(8) as threads, server.site.holding_lock(study.id):
        sent = [
            threads.submit(study.post, "forecasts", forecast(id, "m", 0.5)) for id in "efefefef"
        ]
        time.sleep(0.3)
    assert [request.result().status_code for request in sent] == [201, 409] * 4


@contextmanager
def failing(site, table, when):
    """Makes writes to a table fail as they would on a full disk."""
    if site.is_postgres:
        site.sql(
            "CREATE OR REPLACE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS "
            "$$ BEGIN RAISE 'no space' USING ERRCODE = 'disk_full'; END $$"
        )
        site.sql(
            f"CREATE CONSTRAINT TRIGGER fail AFTER INSERT OR UPDATE ON {table} "
            f"DEFERRABLE INITIALLY {when} FOR EACH ROW EXECUTE FUNCTION fail()"
        )
    else:
        change, overflow = "UPDATE" if table == "heads" else "INSERT", "abs(-9223372036854775808)"
        site.sql(f"CREATE TRIGGER fail AFTER {change} ON {table} BEGIN SELECT {overflow}; END")
    yield
    site.sql(f"DROP TRIGGER fail ON {table}" if site.is_postgres else "DROP TRIGGER fail")


@pytest.mark.slow
def test_a_failure_at_any_step_acknowledges_nothing_and_leaves_nothing(site):
    study = open_study(site.serve())
    tables = ["entries", "versions", "forecasts", "replies", "heads"]
    # A deferred trigger fails the commit itself, after every statement has succeeded.
    for number, (table, when) in enumerate(itertools.product(tables, ["IMMEDIATE", "DEFERRED"])):
        row = forecast("e", f"model {number}", 0.5)
        with failing(site, table, when):
            failed = study.post("forecasts", row, **retry_key(number))
        assert (failed.status_code, failed.headers["retry-after"]) == (503, "1")
        assert study.counts()["forecasts"] == number
        assert ok(study.post("forecasts", row, **retry_key(number)), 201)["position"] == number + 2
    assert [row["model"] for row in study.items("forecasts")] == [f"model {n}" for n in range(10)]


@pytest.mark.slow
def test_what_was_acknowledged_survives_a_kill(site):
    study, acknowledged = open_study(site.serve()), {}

    def send(through, model):
        rows = [forecast("e", model, 0.5), forecast("f", model, 0.5)]
        return ok(through.post("forecasts", rows, **retry_key(model)), 201)["position"]

    def send_until_killed(sender):
        with pytest.raises(httpx.TransportError):  # noqa: PT012
            for model in (f"{sender}{number}" for number in itertools.count()):
                acknowledged[model] = send(study, model)
        return model

    with ThreadPoolExecutor(4) as threads:
        in_doubt = threads.map(send_until_killed, "abcd")
        while len(acknowledged) < 60:
            time.sleep(0.01)
        study.server.kill()

    restarted = study.using(server=site.serve())
    acknowledged |= {model: send(restarted, model) for model in in_doubt}
    stored = [(row["model"], row["position"]) for row in restarted.items("forecasts", limit=10_000)]
    assert sorted(stored) == sorted([*acknowledged.items()] * 2)
