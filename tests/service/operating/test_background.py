"""Work in the background neither stops unseen nor stays stopped."""

import asyncio

import pytest

from forecast_ledger.service.operating import background
from tests.support.peers.connections import eventually
from tests.support.servers import on_sqlite_only
from tests.support.studies import Study


def test_work_that_fails_starts_again_and_each_cause_is_logged_once(monkeypatch, caplog):
    monkeypatch.setattr(background, "_RETRY_SECONDS", 0)
    failures = [OSError("disk"), OSError("disk"), ValueError("bug")]

    async def scenario():
        recovered = asyncio.Event()

        async def work():
            if failures:
                raise failures.pop(0)
            recovered.set()

        async with background.in_background("count", work), asyncio.timeout(10):
            await recovered.wait()

    asyncio.run(scenario())
    logged = [(record.getMessage(), bool(record.exc_info)) for record in caplog.records]
    assert logged == [("Cannot count: disk", False), ("Cannot count: bug", True)]


@on_sqlite_only
@pytest.mark.slow
def test_signing_says_that_it_cannot_start_and_starts_when_it_can(site):
    lock = site.data_dir / "upkeep.lock"
    lock.mkdir(parents=True)  # It cannot be opened, as when another user has left one.
    server = site.serve()
    Study(server)
    eventually(lambda: "upkeep.lock" in server.log.read_text())
    lock.rmdir()
    eventually(lambda: list(site.data_dir.glob("checkpoints/*.checkpoint")))
