"""Clients that offer an upgrade, fall silent, hang up, or never read their replies."""

import http.client
import json
import re
import select
import time
from contextlib import ExitStack, suppress

import pytest

from forecast_ledger.records import limits
from forecast_ledger.records.limits import Shares
from tests.support.peers.connections import begin, connected, eventually, logged, serve_with
from tests.support.studies import Study, event, history, ok

MIB = 2**20
H2C = b"Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABk\r\n"


@pytest.fixture(scope="module")
def impatient(open_site):
    site = open_site("sqlite")
    yield serve_with(site, STALL_SECONDS=1)
    site.close()


@pytest.fixture(scope="module")
def small(open_site):
    site = open_site("sqlite")
    yield serve_with(site, HELD_BYTES=Shares(40 * MIB, 24 * MIB, 12 * MIB, MIB))
    site.close()


def head(study, method, path):
    start = f"{method} /v1/studies/{study.id}/{path} HTTP/1.1\r\n"
    return (start + (f"Authorization: Bearer {study.key}\r\n" if study.key else "")).encode()


def reply_on(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return response.status, json.load(response)


def until_closed(connection):
    return b"".join(iter(lambda: connection.recv(MIB), b""))


@pytest.mark.parametrize("framing", ["with its head", "after 100", "chunked"])
def test_a_request_that_offers_an_upgrade_keeps_its_body(small, framing):
    study = Study(small, mode="retrospective")
    with connected(small) as connection:
        for id in "ab":
            body, start = json.dumps(event(id)).encode(), head(study, "POST", "events") + H2C
            if framing == "chunked":
                start += b"Transfer-Encoding: chunked\r\n"
                body = b"%x\r\n%b\r\n0\r\n\r\n" % (len(body), body)
            else:
                start += b"Content-Length: %d\r\n" % len(body)
            if framing == "after 100":
                connection.sendall(start + b"Expect: 100-continue\r\n\r\n")
                assert connection.recv(100).startswith(b"HTTP/1.1 100")
                connection.sendall(body)
            else:
                connection.sendall(start + b"\r\n" + body)
            assert reply_on(connection)[0] == 201
        connection.sendall(head(study, "GET", "events") + H2C + b"\r\n")
        assert [row["id"] for row in reply_on(connection)[1]["items"]] == ["a", "b"]


def test_a_client_that_falls_silent_is_hung_up_on(impatient):
    upload = head(Study(impatient), "POST", "events") + b"Content-Length: 99\r\n\r\n["
    form = b"POST /sign-in HTTP/1.1\r\nSec-Fetch-Site: same-origin\r\nContent-Length: 9\r\n\r\n"
    with ExitStack() as stack:
        silent, *stalled = (stack.enter_context(connected(impatient)) for _ in range(4))
        for connection, start in zip(stalled, (b"GET /heal", upload, form), strict=True):
            connection.sendall(start)
        assert until_closed(silent) == b""
        assert [until_closed(each)[:12] for each in stalled] == [b"HTTP/1.1 408"] * 3


def test_a_trickle_does_not_keep_an_upload_alive(impatient):
    def trickle_is_refused():
        with suppress(ConnectionError):
            upload.send(b" ")
        return len(logged(impatient, status=408)) > before

    before = len(logged(impatient, status=408))
    with begin(Study(impatient), b"[", length=MIB) as upload:
        eventually(trickle_is_refused)


def test_waiting_for_the_server_or_between_requests_is_no_stall(impatient):
    study = Study(impatient)
    with connected(impatient) as waiting, connected(impatient) as idle:
        idle.sendall(head(study, "GET", "events") + b"\r\n")
        assert reply_on(idle)[0] == 200
        with impatient.site.holding_lock(study.id), connected(impatient) as silent:
            waiting.sendall(head(study, "GET", "events") + b"\r\n")
            assert until_closed(silent) == b""
            time.sleep(0.5)  # Well past the limit.
        idle.sendall(head(study, "GET", "events") + b"\r\n")
        assert (reply_on(waiting)[0], reply_on(idle)[0]) == (200, 200)


def test_only_so_many_pipelined_requests_are_held(small):
    with connected(small) as connection:
        connection.sendall(b"GET /v1/studies?limit=1 HTTP/1.1\r\n\r\n" * 500)
        statuses = re.findall(rb"HTTP/1.1 (\d+)", until_closed(connection))
    assert set(statuses) == {b"200"}
    assert limits.PIPELINED_REQUESTS < len(statuses) < 500


def test_one_study_s_uploads_leave_room_for_others_and_end_with_their_keys(small):
    def padded(study, mib):
        return study.post("events", content=b"[]" + b" " * int(mib * MIB)).status_code

    study, other = Study(small), Study(small)
    keys = [study.new_key("organiser") for _ in range(3)]
    with ExitStack() as stack:
        uploads = [
            stack.enter_context(begin(study.using(key=key["key"]), b"", length=10 * MIB))
            for key in keys
        ]
        for upload in uploads:
            upload.send(b" " * (9 * MIB))
        assert select.select([upload.sock for upload in uploads], [], [], 60)[0]
        assert (padded(other, 11), padded(study, 0.5)) == (200, 200)
        for key in keys:
            assert small.request("DELETE", f"/v1/keys/{key['id']}").is_success
        assert sorted(upload.getresponse().status for upload in uploads) == [401, 401, 503]
        assert padded(study, 11) == 200


def test_unread_replies_count_against_their_reader_until_it_hangs_up(small):
    study = Study(small, mode="retrospective", visibility="public")
    study.send("events", *(event(f"e{n}", question="?" * 20_000) for n in range(550)))
    keyless = study.using(key=None)
    with connected(small) as unread:
        unread.sendall(head(keyless, "GET", "events?limit=550") + b"\r\n")
        assert unread.recv(12) == b"HTTP/1.1 200"
        assert keyless.get("events", limit=550).status_code == 503
        assert keyless.get("leaderboard").status_code == 200
        assert len(ok(study.get("events", limit=550))["items"]) == 550
    eventually(lambda: keyless.get("events", limit=550).status_code == 200)


def test_reads_that_were_abandoned_are_not_computed(small):
    study = history(small, [True], {"m": [0.5]})
    with small.site.holding_lock(study.id):
        for _ in range(20):
            with connected(small) as connection:
                connection.sendall(head(study, "GET", "report") + b"\r\n")
        assert small.get("/openapi.json", key=None).is_success  # The server has seen them go.
    eventually(lambda: logged(small, status=499) == ["get_report"] * 20)
