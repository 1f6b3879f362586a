"""Loads that take more than one request."""

import json
import stat
from datetime import timedelta, timezone

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forecast_ledger import Client, LoadInterrupted
from forecast_ledger.client import Conflict, IdempotencyKeyReused, Invalid
from forecast_ledger.client.loads.parts import split
from forecast_ledger.records import limits
from tests.support.clients import faults_of
from tests.support.peers.proxy import after, drop_reply, forward
from tests.support.servers import ADMIN_KEY
from tests.support.studies import DAY, HOUR, PAST, Study, event, forecast, void

ROWS = [forecast(f"e{i}", "m", i / 10) for i in range(10)]


@pytest.fixture
def client(proxy):
    with Client(proxy.url, ADMIN_KEY, retries=1, batch_rows=4) as client:
        yield client


@pytest.fixture
def study(server):
    study = Study(server)
    study.send("events", *(event(f"e{i}", study.start + (i + 1) * DAY) for i in range(10)))
    return study


def stored(study):
    return [row["probability"] for row in study.items("forecasts")]


def changed(**by_row):
    return [row | by_row.get(f"r{number}", {}) for number, row in enumerate(ROWS)]


def test_a_load_is_split_and_keeps_its_order_and_receipts(proxy, study, tmp_path):
    reports, file = [], tmp_path / "receipts.jsonl"
    client = Client(
        proxy.url, ADMIN_KEY, batch_rows=4, receipts=file, progress=lambda *r: reports.append(r)
    )
    load = client.submit_forecasts(study.id, iter(ROWS))
    assert stored(study) == [row["probability"] for row in ROWS]
    assert [(r.position, r.count) for r in load.receipts] == [(2, 4), (3, 4), (4, 2)]
    assert repr(load) == f"Stored 10 forecasts in {study.id} (up to entry 4)."
    assert reports[-2:] == [("Storing forecasts", 8, 10), ("Storing forecasts", 10, 10)]
    seeds = [json.loads(line)["seed"] for line in file.read_text().splitlines()]
    assert seeds == [receipt.seed for receipt in load.receipts]
    assert seeds[0] not in f"{load.receipts} {load.receipts[0]}"
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_faults_anywhere_are_found_first_and_counted_in_the_callers_rows(client, study):
    with pytest.raises(Invalid, match=r"^Row 5, probability") as caught:
        client.submit_forecasts(study.id, changed(r5={"probability": 2}, r9={"event": "x"}))
    assert faults_of(caught) == [(5, "probability", "out_of_range"), (9, "event", "unknown_event")]
    assert stored(study) == []


def test_an_invalid_row_is_listed_with_a_conflict_in_an_earlier_part(client, study):
    study.send("resolutions", void("e1"))
    with pytest.raises(Invalid) as caught:
        client.submit_forecasts(study.id, changed(r9={"event": "x"}))
    assert faults_of(caught) == [(1, "event", "event_void"), (9, "event", "unknown_event")]


def test_duplicates_in_different_parts_are_refused(client, study):
    with pytest.raises(Invalid, match="Rows 1 and 9, event: Two rows are both by 'm' for 'e1'"):
        client.submit_forecasts(study.id, changed(r9={"event": "e1"}))
    assert stored(study) == []


def test_a_duplicate_that_leaves_out_the_keys_model_is_refused(proxy, study):
    key = study.new_key("model", models=["m"])["key"]
    with pytest.raises(Invalid, match="Rows 1 and 9, event: Two rows are both"):
        Client(proxy.url, key, batch_rows=4).submit_forecasts(
            study.id, changed(r9={"event": "e1", "model": None})
        )
    assert stored(study) == []


def test_a_duplicate_that_spells_out_the_closing_time_is_refused(client, server):
    study = Study(server, mode="retrospective")
    study.send("events", *(event(f"e{i}", PAST) for i in range(10)))
    closing = PAST.astimezone(timezone(2 * HOUR)).isoformat()
    with pytest.raises(Invalid, match="Rows 1 and 9, event: Two rows are both"):
        client.submit_forecasts(study.id, changed(r9={"event": "e1", "issued_at": closing}))
    earlier = changed(r9={"event": "e1", "issued_at": PAST - HOUR})
    assert client.submit_forecasts(study.id, earlier).count == 10


@pytest.mark.parametrize(
    ("batch_rows", "counts"), [(limits.ROWS, [5000, 5000, 2000]), (6000, [5000, 1000] * 2)]
)
def test_a_large_load_just_before_the_deadline_gets_in_once(
    proxy, study, waits, batch_rows, counts
):
    rows = [forecast(f"e{i % 10}", f"m{i // 10}", 0.5) for i in range(12_000)]
    client = Client(proxy.url, ADMIN_KEY, batch_rows=batch_rows)
    study.travel_to(study.start + DAY - timedelta(milliseconds=40))
    load = client.submit_forecasts(study.id, rows, idempotency_key="today")
    assert ([receipt.count for receipt in load.receipts], waits) == (counts, [])
    study.travel_to(study.start + DAY + HOUR)
    assert client.submit_forecasts(study.id, rows, idempotency_key="today") == load
    with pytest.raises(IdempotencyKeyReused):
        client.submit_forecasts(study.id, rows[1:], idempotency_key="today")
    assert study.counts()["forecasts"] == len(rows)


def test_rows_that_the_server_names_in_a_message_are_the_callers_too(proxy, study):
    key = study.new_key("model", models=["m"])["key"]
    with pytest.raises(Invalid, match="Rows 5 and 6, event: Two rows are both"):
        Client(proxy.url, key, batch_rows=4).submit_forecasts(
            study.id, changed(r6={"event": "e5", "model": None})
        )


def test_a_dry_run_counts_every_part_and_stores_none(client, study):
    load = client.submit_forecasts(study.id, ROWS, dry_run=True)
    assert (repr(load), stored(study)) == (f"Would store 10 forecasts in {study.id}.", [])


def test_an_interrupted_load_says_how_far_it_got_and_resumes(client, proxy, study):
    proxy.will_on_writes(forward, drop_reply, drop_reply)
    with pytest.raises(LoadInterrupted, match="first 4 of 10 rows are stored, and the next 4") as c:
        client.submit_forecasts(study.id, ROWS)
    assert (c.value.stored, c.value.load.count, len(stored(study))) == (4, 4, 8)
    assert c.value.resume().count == len(stored(study)) == 10


def test_another_process_finishes_it_even_after_the_first_events_close(client, proxy, study):
    proxy.will_on_writes(forward, drop_reply, drop_reply)
    with pytest.raises(LoadInterrupted) as caught:
        client.submit_forecasts(study.id, ROWS)
    study.travel_to(study.start + 6 * DAY + HOUR)
    key, later = caught.value.idempotency_key, Client(proxy.url, ADMIN_KEY, batch_rows=4)
    assert later.submit_forecasts(study.id, ROWS, idempotency_key=key).count == 10
    assert stored(study) == [row["probability"] for row in ROWS]


def test_a_named_load_with_a_closed_event_stores_nothing(client, study):
    study.send("resolutions", void("e9"))
    with pytest.raises(Conflict):
        client.submit_forecasts(study.id, ROWS, idempotency_key="today")
    assert stored(study) == []


def test_a_refusal_after_the_check_is_mended_by_leaving_the_row_out(client, proxy, study):
    proxy.will_on_writes(forward, after(lambda: study.send("resolutions", void("e6"))))
    with pytest.raises(LoadInterrupted, match=r"first 4 of 10 rows are stored\. Row 6") as caught:
        client.submit_forecasts(study.id, ROWS)
    assert isinstance(caught.value.cause, Conflict)
    assert faults_of(caught) == [(6, "event", "event_void")]
    mended = ROWS[:6] + ROWS[7:]
    client.submit_forecasts(study.id, mended, idempotency_key=caught.value.idempotency_key)
    assert stored(study) == [row["probability"] for row in mended]


def test_a_name_cannot_be_reused_for_other_rows(client, study):
    client.submit_forecasts(study.id, ROWS[0], idempotency_key="today")
    with pytest.raises(IdempotencyKeyReused):
        client.submit_forecasts(study.id, ROWS[1], idempotency_key="today")


def test_a_receipt_file_that_cannot_be_written_is_refused_before_any_write(dead_url, tmp_path):
    with pytest.raises(Invalid, match="Cannot write"):
        Client(dead_url, receipts=tmp_path / "missing" / "receipts.jsonl")


@given(st.integers(0, 40), st.integers(1, 12))
def test_parts_hold_every_row_once_and_in_order(count, most_rows):
    rows = [{"id": str(number)} for number in range(count)]
    parts = split(rows, "events", most_rows=most_rows)
    assert [orjson.loads(part.body) for part in parts] == [rows[p.start : p.stop] for p in parts]
    assert [row for part in parts for row in orjson.loads(part.body)] == rows
    assert len(parts) == max(1, -(-count // most_rows))


def test_long_rows_are_split_by_size():
    rows = ({"id": str(number), "question": "?" * limits.TEXT_LENGTH} for number in range(3500))
    sizes = [len(part.body) for part in split(rows, "events", most_rows=limits.ROWS)]
    assert max(sizes) < limits.BODY_BYTES < sum(sizes)
