"""Whether one client's heavy work makes a deadline's writers wait."""

import itertools
import multiprocessing

import httpx
import orjson

from bench import figures
from bench.load import post_for
from bench.shapes import SHAPES, Loaded
from forecast_ledger.records import limits
from tests.support.over_limits import EXCESSES
from tests.support.servers import ADMIN_KEY
from tests.support.studies import DAY, event, forecast, history

READS = {
    "Nothing": None,
    "Boards, under a new filter each time": "leaderboard?since={year}-01-01T00:00:00Z",
    "Reports, likewise": "report?format=html&since={year}-01-01T00:00:00Z",
    "Pages of 10,000 forecasts": "forecasts?limit=10000",
    "All losses as CSV": "losses?format=csv",
    "Exports": "export",
}


def measure(site):
    study = Loaded(site.serve(), SHAPES["1M"]).study
    study.send("events", event("next", study.start + 5000 * DAY))
    study.get("report", format="html")
    url, other = f"{study.server.url}/v1/studies", history(study.server, [None] * 5000, {})
    batch = [forecast(f"e{n // 20}", f"m{n % 20}", 1 / (n + 1)) for n in range(limits.ROWS)]
    requests = {name: path and (f"{url}/{study.id}/{path}", None) for name, path in READS.items()}
    requests |= {
        "The largest batches, to another study": (
            f"{url}/{other.id}/forecasts",
            orjson.dumps(batch),
        ),
        "64 MiB bodies that are refused": (f"{url}/{other.id}/events", EXCESSES["tags"].body()),
    }
    key = study.new_key("model", models=["m0"])["key"]
    single = {
        "url": f"{url}/{study.id}/forecasts",
        "bodies": [orjson.dumps(forecast("next", "m0", 0.5))],
    }

    figures.print_header("Meanwhile, again and again", "Single forecasts", "p99", "Slowest")
    for name, request in requests.items():
        # A process of its own, so that it does not slow the load generator's interpreter.
        rival = multiprocessing.Process(target=_repeat, args=[request])
        rival.start()
        load = post_for(6, key=key, connections=32, **single)
        assert rival.is_alive() or not request
        rival.terminate()
        rival.join()
        times = map(figures.duration, (load.p99, load.slowest))
        figures.print_row(name, f"{load.rate:,.0f}/s", *times)
        post_for(3, key=key, connections=1, **single)  # The server finishes what it had begun.


def _repeat(request):
    http = httpx.Client(
        headers={"Authorization": f"Bearer {ADMIN_KEY}"}, timeout=None, trust_env=False
    )
    for year in itertools.count(1000) if request else ():
        url, body = request
        with http.stream("POST" if body else "GET", url.format(year=year), content=body) as reply:
            assert reply.status_code in ((201, 422) if body else (200,))
            for _ in reply.iter_raw():
                pass
