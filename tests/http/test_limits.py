"""Past a limit, the refusal comes before the body has even been sent."""

import http.client
import json
import select
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress
from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forecast_ledger.records import limits
from tests.support.peers.connections import begin, connected
from tests.support.studies import Study, event, forecast, history, ok, refused


@pytest.mark.parametrize(
    ("start", "length", "cause"),
    [
        (b"", limits.BODY_BYTES + 1, "over 64 MiB"),
        (b"[" * 9, limits.BODY_BYTES, "nests over 8 deep"),
        (b'{"a":' * 9, limits.BODY_BYTES, "nests over 8 deep"),
        (b"[" + b"{}," * limits.ROWS, limits.BODY_BYTES, "over 100,000 rows"),
        (b"{" + b'"a":1,' * 50_000, limits.BODY_BYTES, "values in one row"),
        (b"[" + (b"[" + b"0," * 999 + b"0],") * 8001, limits.BODY_BYTES, "8,000,000 values"),
        (b"[" + (b"[" + b"[]," * 999 + b"0],") * 1001, limits.BODY_BYTES, "objects and arrays"),
    ],
    ids=["bytes", "arrays", "objects", "rows", "row", "values", "containers"],
)
def test_a_body_over_a_limit_is_refused_as_it_arrives(server, start, length, cause):
    with begin(Study(server), start, length=length) as connection:
        response = connection.getresponse()
        assert response.status == 413
        assert cause in json.load(response)["detail"]


def test_a_body_of_unstated_length_is_cut_off_at_the_limit(server):
    endless = (b" " * 2**20 for _ in range(65))
    assert Study(server).post("events", content=endless).status_code == 413


@pytest.fixture(scope="module")
def study(server):
    return Study(server, mode="retrospective")


@given(st.text('[]{},"\\', min_size=1, max_size=12), st.integers(1000, 5000))
def test_punctuation_in_text_is_not_taken_for_structure(study, text, size):
    body = json.dumps([event(str(row), question=text * 300) for row in range(6)]).encode()
    chunks = (body[start : start + size] for start in range(0, len(body), size))
    assert ok(study.post("events", content=chunks, params={"dry_run": "true"}))["count"] == 6


def test_the_largest_batch_is_accepted(server):
    study = history(server, [None] * 1000, {})
    rows = [forecast(f"e{n}", f"m{m}", 0.5) for m in range(100) for n in range(1000)]
    assert study.send("forecasts", *rows)["count"] == limits.ROWS


def test_only_the_first_hundred_faults_are_listed(study):
    response = study.post("forecasts", [{}] * limits.ROWS)
    assert len(refused(response, 422)) == limits.FAULTS_SHOWN
    assert "there may be more" in response.json()["detail"]


def test_a_key_with_too_much_in_flight_gets_503_and_others_do_not(study):
    greedy, most = study.acting_as("organiser"), b" " * (limits.BODY_BYTES - 1)
    with (
        begin(greedy, most, length=limits.BODY_BYTES),
        begin(greedy, most, length=limits.BODY_BYTES) as second,
    ):
        response = second.getresponse()
        assert (response.status, response.headers["Retry-After"]) == (503, "1")
        assert ok(study.post("events", content=b"[]" + most[1:]))["count"] == 0


def test_a_key_with_too_many_reads_waiting_gets_503_and_others_do_not(server):
    study, quiet = Study(server), Study(server)
    greedy, address = study.acting_as("analyst"), urlsplit(server.url).netloc
    path, headers = f"/v1/studies/{study.id}/leaderboard", {"Authorization": f"Bearer {greedy.key}"}
    with ExitStack() as stack:
        connections = [
            stack.enter_context(closing(http.client.HTTPConnection(address, timeout=60)))
            for _ in range(limits.READS.key + 1)
        ]
        with server.site.holding_lock(study.id):
            for connection in connections:
                connection.request("GET", path, headers=headers)
            assert select.select([connection.sock for connection in connections], [], [], 60)[0]
            if server.site.is_postgres:  # SQLite's lock is every study's.
                assert quiet.get("leaderboard").status_code == 200
        statuses = Counter(connection.getresponse().status for connection in connections)
    assert statuses == {200: limits.READS.key, 503: 1}


@pytest.mark.parametrize(("kib", "status"), [(60, 200), (70, 431), (1000, 431)])
@pytest.mark.parametrize("step", [10_000, 10**7], ids=["in steps", "at once"])
def test_the_limit_on_headers_holds_however_they_arrive(server, kib, status, step):
    request = b"GET /healthz HTTP/1.1\r\nCookie: %b\r\n\r\n" % (b"x" * kib * 1024)
    with connected(server) as connection:
        with suppress(ConnectionError):
            for start in range(0, len(request), step):
                connection.sendall(request[start : start + step])
                time.sleep(0.01)
        assert connection.recv(12) == b"HTTP/1.1 %d" % status
    assert status == 200 or '"status":431' in server.log.read_text()


def test_headers_that_are_too_long_do_not_take_the_reply_of_a_write_before_them(study):
    body = json.dumps(event("before the long headers"))
    write = f"POST /v1/studies/{study.id}/events HTTP/1.1\r\nAuthorization: Bearer {study.key}\r\n"
    with connected(study.server) as connection:
        with study.server.site.holding_lock(study.id):
            connection.sendall(f"{write}Content-Length: {len(body)}\r\n\r\n{body}".encode())
            connection.sendall(b"GET /healthz HTTP/1.1\r\nCookie: %b\r\n\r\n" % (b"x" * 70_000))
            time.sleep(0.3)
        assert connection.recv(12) == b"HTTP/1.1 201"


def test_a_page_of_wide_rows_stops_early_as_json_and_comes_whole_as_csv(server):
    rule = {"source": "s" * 20_000, "criteria": "c" * 20_000}  # Stored once, shown in every row.
    study, ids = Study(server, mode="retrospective", resolution_rule=rule), range(500)
    study.send("events", *(event(str(id)) for id in ids))
    first = study.get("events", limit=500)
    assert limits.PAGE_BYTES / 2 < len(first.content) <= limits.PAGE_BYTES
    assert [int(row["id"]) for row in study.items("events", limit=500)] == list(ids)
    table = study.get("events", limit=499, format="csv")
    assert table.text.count("\r\n") == 1 + 499
    assert server.get(table.links["next"]["url"]).text.split("\r\n")[1].startswith("499,")
