"""Downloads that are slow, many, or taken while a study is being written to."""

import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import httpx
import pytest

from tests.support.over_limits import memory_of
from tests.support.peers.connections import eventually, logged, serve_with
from tests.support.proofs import download, faults, key_of, verify
from tests.support.servers import on_sqlite_only
from tests.support.studies import DAY, Study, event, forecast


@contextmanager
def streamed(server, path):
    """The receive buffer is fixed, or Linux may grow it until it holds a whole download."""
    transport = httpx.HTTPTransport(socket_options=[(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**17)])
    with (
        httpx.Client(base_url=server.url, transport=transport, timeout=120) as client,
        client.stream("GET", path, headers={"Accept-Encoding": "identity"}) as reply,
    ):
        yield reply


def bulky(server):
    """Its events are more than a page, and more than the buffers of a connection hold."""
    study, question = Study(server, visibility="public"), "?" * 2000
    closes_at = study.start + DAY
    study.send("events", *(event(f"e{i}", closes_at, question=question) for i in range(10_001)))
    return study


@pytest.mark.slow
@on_sqlite_only
def test_a_reader_who_stalls_holds_two_downloads_and_keeps_no_one_else_waiting(server):
    study = bulky(server)
    paths = [f"/v1/studies/{study.id}/{path}" for path in ("export", *["events?format=csv"] * 2)]
    with ExitStack() as stalled:
        replies = [stalled.enter_context(streamed(server, path)) for path in paths]
        assert [reply.status_code for reply in replies] == [200, 200, 503]
        assert "retry-after" in replies[2].headers
        study.send("forecasts", forecast("e0", "m", 0.5))
        assert len(study.using(key=None).csv("events", limit=5_000)) == 5_000
        whole = download(study)
    assert len(download(study.using(key=None))) == len(whole)
    assert len(study.using(key=None).csv("events")) == 10_001


@pytest.mark.slow
@on_sqlite_only
def test_a_download_that_stands_still_is_given_up(site):
    study = bulky(serve_with(site, STALL_SECONDS=1))
    with streamed(study.server, f"/v1/studies/{study.id}/export") as stalled:
        eventually(lambda: logged(study.server, status=408) == ["export_study"])
        with pytest.raises(httpx.TransportError, match=r"incomplete|reset"):
            stalled.read()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="It depends on the size of Linux's queues.")
@on_sqlite_only
def test_a_download_that_is_slow_but_steady_goes_on(site):
    study = bulky(serve_with(site, STALL_SECONDS=2))
    with streamed(study.server, f"/v1/studies/{study.id}/export") as reply:
        for number, _ in enumerate(reply.iter_raw(48 * 1024)):
            if number < 40:  # Well over the least allowed, and well under what the system queues.
                time.sleep(1 / 8)
    assert number > 400
    assert logged(study.server, status=408) == []


@pytest.mark.skipif(sys.platform != "linux", reason="It reads the process's status file.")
@pytest.mark.slow
def test_downloads_that_are_abandoned_give_their_memory_back(site):
    study, held = bulky(site.serve()), []
    study.server.stop()
    server = site.serve()
    for _ in range(12):
        with streamed(server, f"/v1/studies/{study.id}/export") as reply:
            next(chunk for chunk in reply.iter_raw() if b"question" in chunk)
        held.append(memory_of(server, "VmRSS") >> 20)
    assert held[-1] - held[2] < 80, held


def test_an_export_taken_during_writes_is_sound(server, other_server):
    study = Study(server)
    study.send("events", event("e", study.start + DAY))
    writer, key = study.using(server=other_server), key_of(study)
    with ThreadPoolExecutor(2) as threads:
        sent = [
            threads.submit(writer.send, "forecasts", forecast("e", "m", 0.5)) for _ in range(60)
        ]
        exports = [download(study) for _ in range(5)]
    assert {write.result()["count"] for write in sent} == {1}
    assert [faults(verify(export, key)) for export in exports] == [[]] * 5
