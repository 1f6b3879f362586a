"""A server in a temporary folder, which ignores the user's own settings."""

import os
import re
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click


@contextmanager
def temporary_server() -> Iterator[tuple[str, str]]:
    """Gives the server's URL and its admin key."""
    key = secrets.token_urlsafe(32)
    inherited = {
        name: os.environ[name] for name in os.environ if not name.upper().startswith("LEDGER_")
    }
    with tempfile.TemporaryDirectory(prefix="forecast-ledger-demo-") as folder:
        log = Path(folder, "server.log")
        with log.open("wb") as output:
            server = subprocess.Popen(
                [sys.executable, "-m", "forecast_ledger", "serve", "--port", "0"],
                env=inherited | {"LEDGER_DATA_DIR": folder, "LEDGER_ADMIN_KEY": key},
                stderr=output,
            )
        try:
            while not (address := re.search(r"running on (\S+) ", log.read_text())):
                if server.poll() is not None:
                    raise click.ClickException(f"The server did not start:\n{log.read_text()}")
                time.sleep(0.05)
            yield address[1], key
        finally:
            server.terminate()
            server.wait()
