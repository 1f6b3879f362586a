"""One sender's huge batches cannot make a rival late."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from tests.support.studies import DAY, Study, event, forecast, ok

EVENTS = [f"e{number}" for number in range(100)]


def batch(rows):
    return [forecast(id, f"m{number}", 0.5) for number in range(rows // 100) for id in EVENTS]


def open_study(server, plan=None):
    study = Study(server, plan)
    study.send("events", *(event(id, study.start + 2 * DAY) for id in EVENTS))
    return study


def test_a_small_request_overtakes_the_large_ones_that_are_waiting(server):
    study = open_study(server)
    with ThreadPoolExecutor(5) as threads, server.site.holding_lock(study.id):
        large = [threads.submit(study.send, "forecasts", *batch(5100)) for _ in range(4)]
        time.sleep(2)
        small = threads.submit(study.send, "forecasts", forecast("e0", "rival", 0.5))
        time.sleep(0.5)
    assert small.result()["position"] < sorted(job.result()["position"] for job in large)[2]


@pytest.mark.parametrize("deadline", [DAY, 2 * DAY], ids=["origin", "closing"])
def test_a_large_batch_makes_way_just_before_a_deadline(server, deadline):
    study = open_study(server, {"lead_times": ["P1D"]})
    study.travel_to(study.start + deadline - timedelta(seconds=1))
    ok(study.post("forecasts", batch(6000)), 201)
    study.travel_to(study.start + deadline - timedelta(milliseconds=40))
    refusal = study.post("forecasts", batch(6000))
    assert (refusal.status_code, "at most 5,000 rows" in refusal.json()["detail"]) == (503, True)
    ok(study.post("forecasts", batch(5000)), 201)
