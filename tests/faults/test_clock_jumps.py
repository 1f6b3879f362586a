"""A wrong clock, shown by libfaketime to only the processes that a test starts."""

import time
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import sqlalchemy as sa

from forecast_ledger.records.refusals import Unavailable
from forecast_ledger.store.db.clock import ClockGuard
from tests.faults.traffic import wait_until
from tests.support.peers.postgres import Cluster
from tests.support.proofs import audit, run
from tests.support.requirements import lacking
from tests.support.servers import Site
from tests.support.studies import DAY, Study, event, forecast, registration


@pytest.fixture
def faked(database_kind, tmp_path, request):
    """A server, and a function that shifts its database's clock."""
    libraries = list(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"))
    libraries or lacking("libfaketime is not installed.")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        folder.chmod(0o755)  # PostgreSQL may run as another user.

        def shift(offset):
            (folder / "next").write_text(offset)
            (folder / "next").replace(folder / "offset")

        shift("+0")
        settings = {
            "LD_PRELOAD": str(libraries[0]),
            "FAKETIME_TIMESTAMP_FILE": str(folder / "offset"),
            "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        }
        url = None
        if database_kind == "postgres":
            cluster = Cluster(request.getfixturevalue("postgres_programs"), environment=settings)
            url, settings = stack.enter_context(closing(cluster)).new_database(), {}
        yield stack.enter_context(closing(Site(tmp_path, url))).serve(**settings), shift


@pytest.mark.slow
def test_a_jump_pauses_the_server_and_records_nothing(faked):
    server, shift = faked
    study = Study(server)
    study.send("events", event("e", study.start + DAY))
    study.send("forecasts", forecast("e", "m", 0.5))
    for offset in ("+365d", "-2h"):
        before = server.site.sql("SELECT * FROM heads")
        shift(offset)
        responses = [
            *map(study.get, ["leaderboard", "forecasts", "export"]),
            study.post("forecasts", forecast("e", "m", 0.6)),
            server.post("/v1/studies", registration()),
            server.get("/healthz"),
        ]
        assert {response.status_code for response in responses} == {503}
        assert server.site.sql("SELECT * FROM heads") == before
        shift("+0")
        assert server.get("/healthz").status_code == 200
        study.send("forecasts", forecast("e", "m", 0.7))
    log = server.log.read_text()
    assert (log.count("clock jumped to"), log.count("has resumed")) == (2, 2)
    shift("+20")
    study.send("forecasts", forecast("e", "m", 0.8))
    shift("+1d")  # With no request at all.
    wait_until(lambda: server.log.read_text().count("clock jumped to") == 3)


@pytest.mark.skipif(not hasattr(time, "CLOCK_BOOTTIME"), reason="It stands in for Linux's clocks.")
def test_neither_sleep_nor_a_slow_reply_is_a_jump(monkeypatch):
    hour, guard = 3_600_000_000, ClockGuard()
    clocks = {time.CLOCK_BOOTTIME: 0, time.CLOCK_MONOTONIC: 0}
    monkeypatch.setattr(time, "clock_gettime_ns", lambda clock: clocks[clock] * 1000)

    def replying_late():
        clocks[time.CLOCK_BOOTTIME] += hour
        return 8 * hour

    assert guard.checked(lambda: 0) == 0
    clocks[time.CLOCK_BOOTTIME] += 8 * hour  # The monotonic clock stands still during sleep.
    assert guard.checked(lambda: 8 * hour) == 8 * hour
    assert guard.checked(replying_late) == 8 * hour
    assert guard.checked(lambda: 9 * hour) == 9 * hour
    with pytest.raises(Unavailable):
        guard.checked(lambda: 10 * hour)


@pytest.mark.slow
def test_recover_clock_undoes_what_only_reads_recorded(site):
    server = site.serve()
    read, written = Study(server), Study(server)
    rival = read.acting_as("analyst")
    read.send("events", event("e", read.start + DAY))
    read.send("forecasts", forecast("e", "m", 0.987654))

    def recover(*options, **given):
        return run("recover", "clock", *options, env=site.environment(), **given)

    assert "No study is ahead" in recover("--yes").stderr
    read.travel_to(read.start + 365 * DAY)
    assert "0.987654" in rival.get("forecasts").text
    assert "recover clock" in site.serve().log.read_text()
    assert recover(input="n").exit_code == 1
    assert read.post("forecasts", forecast("e", "m", 0.5)).status_code == 409

    result = recover("--yes")
    assert (result.exit_code, f"{read.id}: set back" in result.stdout) == (0, True)
    assert "0.987654" not in rival.get("forecasts").text
    read.send("forecasts", forecast("e", "m", 0.5))

    written.travel_to(written.start + 365 * DAY)
    written.send("events", event("e", written.start + 400 * DAY))
    result = recover("--yes")
    assert (result.exit_code, f"{written.id}: NOT set back" in result.stdout) == (1, True)
    assert audit(site)["ok"]
    with pytest.raises(sa.exc.IntegrityError, match="append-only"):
        read.travel_to(read.start)
