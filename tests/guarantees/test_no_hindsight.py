"""Time comes from the database, under the study's lock, and nothing late gets in."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest
from pytest import approx

from tests.support.studies import (
    DAY,
    HOUR,
    Study,
    correction,
    dispute,
    event,
    forecast,
    iso,
    ok,
    outcome,
    refused,
    void,
)

MICROSECOND = timedelta(microseconds=1)


def test_the_closing_instant_is_the_last_that_counts(server):
    study = Study(server)
    closes_at = study.start + DAY
    study.send("events", event("e", closes_at))
    study.travel_to(closes_at - MICROSECOND)
    assert study.send("forecasts", forecast("e", "m", 0.5))["recorded_at"] == iso(closes_at)
    late = study.post("forecasts", forecast("e", "m", 0.9))
    assert refused(late, 409) == [(0, "event", "event_closed")]


@pytest.mark.parametrize(
    ("resolution", "code"), [(outcome("e", True), "already_resolved"), (void("e"), "event_void")]
)
def test_an_early_resolution_ends_the_forecasting(server, resolution, code):
    study = Study(server)
    study.send("events", event("e", study.start + DAY))
    study.send("resolutions", resolution)
    assert refused(study.post("forecasts", forecast("e", "m", 1)), 409) == [(0, "event", code)]


def test_a_sender_cannot_choose_the_time(server):
    study = Study(server)
    study.send("events", event("e", study.start + DAY))
    past, future = iso(study.start - DAY), iso(study.start + HOUR)
    for path, row, status, fault in [
        ("forecasts", forecast("e", "m", 1, issued_at=past), 422, ("issued_at", "not_allowed")),
        (
            "forecasts",
            forecast("e", "m", 1, data_cutoff=future),
            422,
            ("data_cutoff", "cutoff_after_forecast"),
        ),
        ("resolutions", outcome("e", True, known_at=future), 422, ("known_at", "in_the_future")),
        ("resolutions", dispute("e"), 409, ("status", "event_open")),
        ("events", event("old", study.start - HOUR), 409, ("closes_at", "event_closed")),
    ]:
        assert refused(study.post(path, row), status) == [(0, *fault)]


def test_a_forecast_that_waits_for_the_lock_past_the_deadline_is_late(server):
    study = Study(server)
    closes_at = datetime.now(UTC) + timedelta(seconds=2)
    study.send("events", event("e", closes_at))
    with ThreadPoolExecutor() as threads, server.site.holding_lock(study.id):
        waiting = threads.submit(study.post, "forecasts", forecast("e", "m", 0.5))
        time.sleep((closes_at - datetime.now(UTC)).total_seconds() + 0.05)
        assert not waiting.done()
    assert refused(waiting.result(), 409) == [(0, "event", "event_closed")]


def test_two_processes_race_the_deadline(server, other_server, at_once):
    study = Study(server)
    closes_at = datetime.now(UTC) + timedelta(seconds=2)
    study.send("events", event("e", closes_at))

    def send_until_refused(through, model):
        receipts, row = [], forecast("e", model, 0.5)
        while (response := study.using(server=through).post("forecasts", row)).status_code == 201:
            receipts.append(response.json())
        assert refused(response, 409) == [(0, "event", "event_closed")]
        return receipts

    senders = [partial(send_until_refused, s, m) for s in (server, other_server) for m in "ab"]
    accepted = sorted((r["position"], r["recorded_at"]) for sent in at_once(*senders) for r in sent)
    stored = [
        (row["position"], row["recorded_at"]) for row in study.items("forecasts", limit=10_000)
    ]
    times = [datetime.fromisoformat(at) for _, at in stored]
    assert stored == accepted
    assert [position for position, _ in stored] == list(range(2, len(stored) + 2))
    assert times == sorted(set(times))
    assert times[-1] <= closes_at


def test_a_forecast_races_a_resolution_in_another_process(server, other_server, at_once):
    study = Study(server)
    study.send("events", *(event(f"e{n}", study.start + DAY) for n in range(25)))
    accepted = []
    for id in (f"e{n}" for n in range(25)):
        sent, resolved = at_once(
            partial(study.post, "forecasts", forecast(id, "m", 1)),
            partial(study.using(server=other_server).post, "resolutions", outcome(id, True)),
        )
        if sent.status_code == 201:
            assert sent.json()["position"] < ok(resolved, 201)["position"]
            accepted.append(id)
        else:
            assert refused(sent, 409) == [(0, "event", "already_resolved")]
    assert [row["event"] for row in study.items("forecasts")] == accepted


def test_of_two_racing_outcomes_exactly_one_stands(server, other_server, at_once):
    study = Study(server, mode="retrospective")
    study.send("events", *(event(f"e{n}") for n in range(25)))
    winners = []
    for id in (f"e{n}" for n in range(25)):
        yes, no = at_once(
            partial(study.post, "resolutions", outcome(id, True)),
            partial(study.using(server=other_server).post, "resolutions", outcome(id, False)),
        )
        assert sorted([yes.status_code, no.status_code]) == [201, 409]
        winners.append(yes.status_code == 201)
    assert [row["outcome"] for row in study.items("resolutions")] == winners


def test_the_base_rate_uses_only_outcomes_both_recorded_and_due(server):
    study = Study(server, {"benchmark": {"kind": "base_rate"}})
    study.send(
        "events",
        event("counts", study.start + HOUR),
        event("not due", study.start + HOUR, horizon=9 * DAY),
        event("recorded late", study.start + HOUR),
        event("target", study.start + 3 * DAY),
    )
    ids = ("counts", "not due", "recorded late", "target")
    study.send("forecasts", *(forecast(id, "m", 0.5) for id in ids))
    study.travel_to(study.start + 2 * DAY)
    study.send("resolutions", outcome("counts", True), outcome("not due", True))
    study.travel_to(study.start + 20 * DAY)
    study.send("resolutions", outcome("recorded late", True), outcome("target", True))
    study.send("resolutions", correction(outcome("counts", False)))
    [row] = study.items("losses", model="@benchmark", event="target")
    assert row["probability"] == approx(2 / 3)


def test_no_correction_can_move_when_an_outcome_was_known(server):
    study = Study(server)
    closes_at = study.start + DAY
    study.send("events", event("leaked", closes_at), event("clean", closes_at))
    study.travel_to(study.start + 3 * DAY)
    early = iso(closes_at - HOUR)
    study.send("resolutions", outcome("leaked", True, known_at=early), outcome("clean", True))
    study.send("resolutions", correction(outcome("leaked", False)))
    backdated = study.post("resolutions", correction(outcome("clean", False, known_at=early)))
    assert refused(backdated, 422) == [(0, "known_at", "not_allowed")]
    board = study.board()
    assert [row["event"] for row in study.items("origins", state="excluded")] == ["leaked"]
    assert (board["known_early"], board["warnings"][0]["code"]) == ({"true": 1}, "known_early")
