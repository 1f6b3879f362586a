"""Real server processes, on a real database of either kind."""

import os
import re
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager

import httpx
import pytest
import sqlalchemy as sa

ADMIN_KEY = "test-admin-key-0123456789-0123456789"
COMMAND = (sys.executable, "-m", "forecast_ledger")
PLAIN_HTTP = {"timeout": 120, "trust_env": False, "verify": False}
"""Options for httpx, which would otherwise load every authority's certificate for each client."""

on_sqlite_only = pytest.mark.parametrize("database_kind", ["sqlite"], indirect=True)
"""For a test that needs a server, but whose subject is not what the database does."""


class Site:
    """A database and a data directory, which any number of servers may share."""

    def __init__(self, folder, database_url=None, *, data_dir=None):
        self.folder, self.data_dir = folder, data_dir or folder / "data"
        self.database_url = database_url
        self.is_postgres = database_url is not None
        self.servers = []
        url = database_url or f"sqlite:///{self.data_dir}/ledger.sqlite3"
        self.engine = sa.create_engine(
            url.replace("postgresql:", "postgresql+psycopg:"), poolclass=sa.NullPool
        )
        citus = "SELECT 1 FROM pg_extension WHERE extname = 'citus'"
        self.is_citus = self.is_postgres and bool(self.sql(citus))
        if self.is_citus:
            # Tests add triggers and switch them off, which Citus allows only when asked.
            allow = "SET citus.enable_unsafe_triggers = on; COMMIT"
            sa.event.listen(self.engine, "connect", lambda driver, _: driver.execute(allow))

    def environment(self, **settings):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("LEDGER_")}
        return inherited | {
            "LEDGER_DATA_DIR": str(self.data_dir),
            "LEDGER_DATABASE_URL": self.database_url or "",
            "LEDGER_ADMIN_KEY": ADMIN_KEY,
            **settings,
        }

    def launch(self, *arguments, command=COMMAND, **settings):
        """Starts a server without waiting for it."""
        log = self.folder / f"server-{uuid.uuid4().hex[:6]}.log"
        command = [*command, "serve", "--port", "0", *arguments]
        self.servers.append(Server(self, command, self.environment(**settings), log))
        return self.servers[-1]

    def serve(self, *arguments, **settings):
        return self.launch(*arguments, **settings).wait_until_ready()

    def sql(self, statement, **parameters):
        with self.engine.begin() as connection:
            result = connection.execute(sa.text(statement), parameters)
            return result.all() if result.returns_rows else None

    @contextmanager
    def holding_lock(self, study):
        """Keeps every server from writing to a study, as a slow transaction would."""
        with self.engine.begin() as connection:
            hold = sa.text("UPDATE heads SET clock = clock WHERE study = :study")
            connection.execute(hold, {"study": study})
            yield connection

    def close(self):
        for server in self.servers:
            server.stop()
        for server in self.servers:
            log = server.log.read_text()
            assert not re.search(r"Traceback|Warning:", log), log[-5000:]


class Server:
    def __init__(self, site, command, environment, log):
        self.site, self.log = site, log
        with log.open("wb") as output:
            self.process = subprocess.Popen(
                command, env=environment, cwd=site.folder, stdout=output, stderr=output
            )
        self.url = self.http = None

    def wait_until_ready(self):
        deadline = time.monotonic() + 90
        while True:
            text = self.log.read_text()
            found = re.search(r"running on (http://\S+)", text)
            if found and "startup complete" in text:
                break
            assert self.process.poll() is None, text
            assert time.monotonic() < deadline, text
            time.sleep(0.05)
        self.url = found[1]
        self.http = httpx.Client(base_url=self.url, **PLAIN_HTTP)
        return self

    def request(self, method, path, *, key=ADMIN_KEY, headers=None, **options):
        authorization = {"Authorization": f"Bearer {key}"} if key else {}
        return self.http.request(method, path, headers=authorization | (headers or {}), **options)

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def post(self, path, body=None, **options):
        return self.request("POST", path, json=body, **options)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        if self.http:
            self.http.close()
        self.process.terminate()
        self.process.wait()
