"""What an operator sees."""

import json

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.servers import ADMIN_KEY
from tests.support.studies import DAY, Study, event, forecast

SEALED = 0.73519


def samples(server, name):
    families = text_string_to_metric_families(server.get("/metrics").text)
    found = [sample for family in families for sample in family.samples if sample.name == name]
    return {tuple(sorted(sample.labels.values())): sample.value for sample in found}


@pytest.mark.slow
def test_metrics_add_up_over_workers_and_need_a_key(site):
    server = site.serve("--workers", "2")
    study, fresh = Study(server), {"Connection": "close"}
    for number in range(12):
        study.post("events", event(str(number), study.start + (number - 1.5) * DAY), headers=fresh)
    requests = samples(server, "ledger_request_seconds_count")
    assert (requests["201", "define_events"], requests["409", "define_events"]) == (10, 2)
    assert study.id not in server.get("/metrics").text
    assert server.get("/metrics", key=None).status_code == 401


def test_the_log_is_json_and_holds_no_secret_even_when_a_write_fails(site):
    if site.is_citus:
        pytest.skip("Citus reports a worker's refusal of a row as an outage.")
    study = Study(site.serve())
    key = study.new_key("model", models=["m"])
    study.send("events", event("e", study.start + DAY))
    sender = study.using(key=key["key"])
    assert sender.post("forecasts", forecast("typo", "m", SEALED)).status_code == 422
    site.sql(
        "ALTER TABLE forecasts ADD CHECK (probability < 0.5)"
        if site.is_postgres
        else "CREATE TRIGGER no BEFORE INSERT ON forecasts BEGIN SELECT RAISE(ABORT, 'No'); END"
    )
    failed = sender.post("forecasts", forecast("e", "m", SEALED))
    assert (failed.status_code, failed.json()["code"]) == (500, "internal_error")
    site.servers.pop().stop()

    log = study.server.log.read_text()
    lines = [json.loads(line) for line in log.splitlines()]
    assert [
        (line["operation"], line["study"], line["key_id"], line["status"])
        for line in lines
        if line["message"] == "Refused"
    ] == [("submit_forecasts", study.id, key["id"], status) for status in (422, 500)]
    assert any("committing.py" in line.get("stack", "") for line in lines)
    assert not any(secret in log for secret in (key["key"], ADMIN_KEY, str(SEALED)))
