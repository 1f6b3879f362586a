"""One sender's huge batches cannot make a rival late."""

import asyncio
from contextlib import closing
from datetime import timedelta

import pytest

from forecast_ledger.ledger.entries.forecasts import ForecastWrite
from forecast_ledger.records.sent.forecasts import Forecast
from forecast_ledger.records.validation import validate_rows
from forecast_ledger.service.context import Service
from forecast_ledger.service.operating.settings import Settings
from forecast_ledger.service.permissions import authenticate
from forecast_ledger.store.append.committing import Submission
from tests.support.studies import DAY, Study, event, forecast, ok

EVENTS = [f"e{number}" for number in range(100)]


def batch(rows):
    return [forecast(id, f"m{number}", 0.5) for number in range(rows // 100) for id in EVENTS]


def open_study(server, plan=None):
    study = Study(server, plan)
    study.send("events", *(event(id, study.start + 2 * DAY) for id in EVENTS))
    return study


def test_a_small_request_overtakes_the_large_ones_that_are_waiting(server):
    study, site = open_study(server), server.site
    settings = Settings(data_dir=site.data_dir, database_url=site.database_url)
    batches = [*(batch(5100) for _ in range(4)), [forecast("e0", "rival", 0.5)]]

    async def queue_in_order(service):
        key = await authenticate(service, study.key)
        opened = await service.study_cache.open(study.id)
        await opened.head()
        writes = [ForecastWrite(opened.ledger, validate_rows(Forecast, rows)) for rows in batches]
        return await asyncio.gather(
            *(opened.submit(Submission(write, key.id), opened.ledger) for write in writes)
        )

    with closing(Service(settings)) as service:
        *large, small = [accepted.position for accepted in asyncio.run(queue_in_order(service))]
    assert large == sorted(large)
    assert small < large[1]


@pytest.mark.parametrize("deadline", [DAY, 2 * DAY], ids=["origin", "closing"])
def test_a_large_batch_makes_way_just_before_a_deadline(server, deadline):
    study = open_study(server, {"lead_times": ["P1D"]})
    study.travel_to(study.start + deadline - timedelta(seconds=1))
    ok(study.post("forecasts", batch(6000)), 201)
    study.travel_to(study.start + deadline - timedelta(milliseconds=40))
    refusal = study.post("forecasts", batch(6000))
    assert (refusal.status_code, "at most 5,000 rows" in refusal.json()["detail"]) == (503, True)
    ok(study.post("forecasts", batch(5000)), 201)
