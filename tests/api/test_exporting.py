"""Exports that are slow, many, or taken while a study is being written to."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from forecast_ledger.api import exporting
from tests.support.proofs import download, faults, key_of, verify
from tests.support.studies import DAY, Study, event, forecast


def test_a_reader_who_stalls_holds_two_exports_and_keeps_no_one_else_waiting(server):
    study, question = Study(server, visibility="public"), "?" * 20_000
    study.send(
        "events", *(event(f"e{i}", study.start + DAY, question=question) for i in range(999))
    )
    path = f"/v1/studies/{study.id}/export"
    with ExitStack() as stalled:
        replies = [stalled.enter_context(server.http.stream("GET", path)) for _ in range(3)]
        assert [reply.status_code for reply in replies] == [200, 200, 503]
        assert "retry-after" in replies[2].headers
        study.send("forecasts", forecast("e0", "m", 0.5))
        whole = download(study)
    assert len(download(study.using(key=None))) == len(whole)


def test_a_download_that_stands_still_is_given_up(monkeypatch):
    monkeypatch.setattr(exporting, "_STALL_SECONDS", 0.01)
    taken = []

    async def take_one_piece(message):
        if len(taken) == 2:
            await asyncio.sleep(5)
        taken.append(message)

    asyncio.run(exporting.Download([b"x" * 10**6]).stream_response(take_one_piece))
    assert [len(message.get("body", b"")) for message in taken] == [0, 256 * 1024]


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
