"""Servers with other limits, and raw connections to them, for what no HTTP client would do."""

import http.client
import json
import socket
import sys
import time
from contextlib import closing
from urllib.parse import urlsplit


def serve_with(site, **changed):
    """A server in which these constants of `records.limits` have other values."""
    values = "".join(f"limits.{name} = {value!r};" for name, value in changed.items())
    program = (
        "from forecast_ledger.records import limits; Shares = limits.Shares;"
        f"{values} from forecast_ledger.cli.main import main; main()"
    )
    return site.serve(command=[sys.executable, "-c", program])


def connected(server):
    address = urlsplit(server.url)
    return socket.create_connection((address.hostname, address.port), timeout=60)


def begin(study, start, *, length):
    """Sends the start of a body and none of the rest."""
    connection = http.client.HTTPConnection(urlsplit(study.server.url).netloc, timeout=60)
    headers = {"Authorization": f"Bearer {study.key}", "Content-Length": str(length)}
    connection.request("POST", f"/v1/studies/{study.id}/events", start, headers)
    return closing(connection)


def logged(server, *, status):
    """The operations that the server has logged with this status."""
    lines = server.log.read_text().split("\n")[:-1]
    records = [json.loads(line) for line in lines if f'"status":{status}' in line]
    return [record["operation"] for record in records]


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
