"""Fixtures for tests of the client and of the commands that use it."""

import os
import re
import shlex
import socket
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from forecast_ledger import Client
from forecast_ledger.cli.main import main
from forecast_ledger.client.transport import connection, destination
from tests.support.peers.proxy import Proxy
from tests.support.servers import ADMIN_KEY

UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")


@pytest.fixture
def dead_url():
    """A port that the test holds, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(autouse=True)
def no_settings(monkeypatch, tmp_path, dead_url):
    """Keeps a test away from the developer's own server, keys and files."""
    for name in [name for name in os.environ if name.startswith("LEDGER_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("LEDGER_DATA_DIR", str(tmp_path / "no-data"))
    monkeypatch.setattr(destination, "DEFAULT_URL", dead_url)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The pauses between retries, which are recorded and not taken."""
    taken = []
    monkeypatch.setattr(connection, "time", SimpleNamespace(sleep=taken.append))
    return taken


@pytest.fixture
def proxy(server):
    with Proxy(server.url) as proxy:
        yield proxy


@pytest.fixture
def client(proxy):
    with Client(proxy.url, ADMIN_KEY, retries=2) as client:
        yield client


@pytest.fixture
def run(proxy, monkeypatch):
    """Runs a command line as the admin, and insists on its exit status."""
    monkeypatch.setenv("LEDGER_URL", proxy.url)
    monkeypatch.setenv("LEDGER_KEY", ADMIN_KEY)

    def run(line, *, status=0, input=None):
        # With colour on, click leaves escape codes in, as it does for a terminal.
        result = CliRunner().invoke(
            main, shlex.split(line), input, catch_exceptions=False, color=True
        )
        assert result.exit_code == status, result.output
        return result

    return run


def faults_of(caught):
    return [(fault.row, fault.field, fault.code) for fault in caught.value.faults]
