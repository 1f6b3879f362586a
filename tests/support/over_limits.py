"""Requests that are over each documented limit by as much as a body can hold."""

import http.client
import re
import resource
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

import orjson

from forecast_ledger.records import limits
from tests.support.studies import PLAN, Study, event, forecast, history, ok

ROOM = limits.BODY_BYTES - 1024
CSV = {"Content-Type": "text/csv"}
_CSV_HEADER = b"event,model,model_version,data_version,probability\n"


@dataclass(frozen=True)
class Excess:
    path: str
    make_body: Callable[[], object]
    status: int
    cause: str
    """Part of what the refusal says."""
    headers: dict = field(default_factory=dict)

    def body(self):
        made = self.make_body()
        return made if isinstance(made, bytes) else orjson.dumps(made)

    def send(self, study, body):
        """The reply's status and text. The server may hang up before it has been sent it all."""
        connection = http.client.HTTPConnection(urlsplit(study.server.url).netloc, timeout=120)
        headers = {"Authorization": f"Bearer {study.key}", **self.headers}
        with closing(connection):
            with suppress(ConnectionError):
                connection.request("POST", f"/v1/studies/{study.id}/{self.path}", body, headers)
            response = connection.getresponse()
            return response.status, response.read().decode()


def _filled(start, unit, end=b""):
    return lambda: start + unit * (ROOM // len(unit)) + end


def _csv(start, unit, end, status, cause):
    count = (limits.CSV_BYTES - len(start + end)) // len(unit)
    return Excess("forecasts", lambda: start + unit * count + end, status, cause, CSV)


def _events(count, **fields):
    return lambda: [event(f"new{number}", **fields) for number in range(count)]


def _named(count, value):
    return {f"n{number}": value for number in range(count)}


def _plan(**fields):
    return lambda: PLAN | fields


EXCESSES = {
    "headers": Excess("events", list, 431, "64 KiB", {"Cookie": "x" * 2**23}),
    "bytes": Excess("events", lambda: b" " * (2 * ROOM), 413, "64 MiB"),
    "a plan's bytes": Excess("plans", _filled(b"", b" "), 413, "1 MiB"),
    "rows": Excess("events", _filled(b"[", b"{},", b"{}]"), 413, "100,000 rows"),
    "depth": Excess("events", _filled(b"", b"["), 413, "8 deep"),
    "values": Excess("events", _filled(b"[", b"[" + b"0," * 999 + b"0],"), 413, "8,000,000"),
    "arrays": Excess("events", _filled(b"[", b"[" + b"[]," * 999 + b"0],"), 413, "1,000,000"),
    "a row's values": Excess("events", _filled(b"{", b'"a":1,'), 413, "one row"),
    "CSV bytes": Excess("forecasts", _filled(b"", b" "), 413, "16 MiB", CSV),
    "CSV values": _csv(_CSV_HEADER, b"e0,m,1,1,1\n", b"", 413, "2,000,000 values"),
    "CSV rows": _csv(_CSV_HEADER, b"e0,m,1,%b,1\n" % (b"x" * 50), b"", 413, "100,000 rows"),
    "CSV columns": _csv(b"event", b",columnname", b"\ne0", 413, "columns"),
    "a CSV cell": _csv(_CSV_HEADER + b"e0,m,1,", b"x", b",0.5", 422, "500 characters"),
    "a quoted CSV cell": _csv(_CSV_HEADER + b'e0,m,1,"\n', b"x", b'",0.5', 422, "500 characters"),
    "an id": Excess("events", lambda: event("x", question="?") | {"id": "x" * ROOM}, 422, "500"),
    "every id": Excess("forecasts", lambda: [forecast("x" * 501, "m", 1)] * 10**5, 422, "500"),
    "a question": Excess("events", lambda: event("x", question="?" * ROOM), 422, "20000"),
    "an idempotency key": Excess("events", list, 422, "255", {"Idempotency-Key": "x" * 256}),
    "outcomes": Excess("events", _events(100, outcomes=list(_named(49_000, 0))), 422, "1000"),
    "tags": Excess("events", _events(90, tags=_named(49_000, "x")), 422, "50"),
    "covariates": Excess("events", _events(100, covariates=_named(49_000, 0)), 422, "50"),
    "models": Excess(
        "forecasts", lambda: [forecast("e0", f"m{n}", 1) for n in range(10**5)], 413, "10,000"
    ),
    "lead times": Excess("plans", _plan(lead_times=[f"PT{n}S" for n in range(49_000)]), 422, "100"),
}


def warmed_study(server) -> Study:
    """A study whose server has already loaded all the code that the requests reach."""
    study = history(server, [None], {})
    ok(study.post("forecasts", content=_CSV_HEADER + b"e0,m,1,1,0.5", headers=CSV))
    return study


def memory_of(server, field):
    """In bytes, a figure of the process's status file."""
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(rf"{field}:\s+(\d+)", status)[1]) * 1024


def cap_memory(server, more):
    """From now on the process can get only this many more bytes, until it is capped again."""
    cap = memory_of(server, "VmData") + more
    resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (cap, resource.RLIM_INFINITY))
