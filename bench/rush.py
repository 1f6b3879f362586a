"""Whether heavy reads make a deadline's writers wait."""

import threading
from concurrent.futures import ThreadPoolExecutor

import orjson

from bench import figures
from bench.load import post_for
from bench.shapes import SHAPES, Loaded
from tests.support.servers import ADMIN_KEY
from tests.support.studies import DAY, event, forecast

READS = {
    "None": None,
    "Boards under a new filter each time": "leaderboard?since={year}-01-01T00:00:00Z",
    "All losses as CSV": "losses?format=csv",
    "Exports": "export",
}


def measure(site):
    study = Loaded(site.serve(), SHAPES["1M"]).study
    study.send("events", event("next", study.start + 5000 * DAY))
    prefix = f"/v1/studies/{study.id}"
    study.board()
    figures.print_header("Reads of the same 1M forecasts meanwhile", "Single forecasts", "p99")
    for name, path in READS.items():
        done = threading.Event()

        def read(path=path, done=done):
            headers, year = {"Authorization": f"Bearer {ADMIN_KEY}"}, 1000
            while path and not done.is_set():
                url = f"{prefix}/{path.format(year=(year := year + 1))}"
                with study.server.http.stream("GET", url, headers=headers) as response:
                    assert response.status_code == 200
                    any(done.is_set() for _ in response.iter_raw())

        with ThreadPoolExecutor() as threads:
            reading = threads.submit(read)
            bodies = [orjson.dumps(forecast("next", "m0", 0.5))]
            url = f"{study.server.url}{prefix}/forecasts"
            load = post_for(5, url=url, key=ADMIN_KEY, bodies=bodies, connections=32)
            done.set()
            reading.result()
        figures.print_row(name, f"{load.rate:,.0f}/s", figures.duration(load.p99))
