"""Everything else that users call, on one shape of study."""

import subprocess
from pathlib import Path
from statistics import median

from bench.figures import duration, timed
from bench.shapes import Loaded
from bench.tables import table_of
from tests.support.over_limits import memory_of
from tests.support.servers import ADMIN_KEY, COMMAND
from tests.support.studies import history, ok

READS = {
    "A page of 10,000 forecasts": "forecasts?limit=10000",
    "One event's forecasts": "forecasts?event=e7",
    "A page of 10,000 losses": "losses?limit=10000",
    "What a model owes": "events?state=owed&model=m1",
    "Comparison": "comparison?a=m0&b=m1",
    "Calibration": "calibration?model=m0",
    "Report": "report",
}


def measure(site, shape, *, whole):
    """Yields (work, figure). Work that goes through every row as text is done only if `whole`."""
    loaded = Loaded(site.serve(), shape)
    for path, seconds in loaded.seconds.items():
        yield f"Sending the {path}", duration(seconds)
    loaded.study.server.stop()
    study = loaded.study.using(server=site.serve())
    yield "Board, first read after a restart", duration(timed(study.board)[0])

    def after(resolution):
        study.send("resolutions", resolution)
        return timed(lambda: _download(study, f"/v1/studies/{study.id}/leaderboard"))[0]

    yield "Board, just after a resolution", duration(median(map(after, loaded.outcomes[-5:])))
    yield "The server's memory by then", _memory(study.server, "VmRSS")
    for work, path in READS.items():
        yield (
            work,
            duration(
                timed(lambda path=path: _download(study, f"/v1/studies/{study.id}/{path}"))[0]
            ),
        )
    yield "The study's page", duration(timed(lambda: _download(study, f"/studies/{study.id}"))[0])
    yield "The server's peak memory by then", _memory(study.server, "VmHWM")
    if whole:
        yield from _every_row(site, study, shape)


def _every_row(site, study, shape):
    export, prefix = site.folder / "export", f"/v1/studies/{study.id}"
    yield (
        "All losses as CSV",
        duration(timed(lambda: _download(study, f"{prefix}/losses?format=csv"))[0]),
    )
    yield "Export", duration(timed(lambda: _download(study, f"{prefix}/export", export))[0])
    key = ok(study.get(""))["log"]["verifier_key"]
    yield "`verify`", _run(study, "verify", export, "--key", key)
    yield "`audit`", _run(study, "audit")
    path, (table, options) = site.folder / "table.csv", table_of(shape)
    table.write_csv(path)
    yield "`score` of a CSV file", _run(study, "score", path, *options)
    yield "`import` of the same", _run(study, "import", "imported", path, "--create", *options)
    yield "`--help`", _run(study, "--help")


def measure_many(site, count=5_000):
    server = site.serve()
    small = [True, False] * 5, {"a": [0.7, 0.4] * 5, "b": [0.6, 0.3] * 5}
    seconds, studies = timed(lambda: [history(server, *small) for _ in range(count)])
    yield "Registering and filling each, in four requests", duration(seconds / count)
    server.stop()
    server = site.serve()
    boards = [timed(study.using(server=server).board)[0] for study in studies]
    yield "Each one's first board after a restart", duration(median(boards))
    yield "Listing them all", duration(timed(lambda: ok(server.get("/v1/studies?limit=10000")))[0])
    yield "The server's memory by then", _memory(server, "VmRSS")


def _download(study, path, to=Path("/dev/null")):
    headers = {"Authorization": f"Bearer {ADMIN_KEY}"}
    with study.server.http.stream("GET", path, headers=headers) as response, to.open("wb") as file:
        assert response.status_code == 200, response.read()
        file.writelines(response.iter_bytes())


def _run(study, *arguments):
    environment = study.server.site.environment(LEDGER_URL=study.server.url, LEDGER_KEY=ADMIN_KEY)
    seconds, run = timed(
        lambda: subprocess.run([*COMMAND, *arguments], env=environment, capture_output=True)
    )
    assert run.returncode == 0, run.stdout + run.stderr
    return duration(seconds)


def _memory(server, field):
    return f"{memory_of(server, field) >> 20:,} MiB"
