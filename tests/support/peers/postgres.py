"""A private PostgreSQL, run from the machine's own programs."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import psycopg

from tests.support.requirements import lacking
from tests.support.servers import COMMAND

# Neither PostgreSQL nor PgBouncer will run as root.
_USER = "nobody" if os.geteuid() == 0 else None


def find_programs():
    """The folder that holds `initdb`. Debian keeps it off the PATH."""
    on_path = shutil.which("initdb")
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    found += [Path(on_path).resolve()] if on_path else []
    return found[-1].parent if found else None


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _new_folder(parent=None):
    folder = Path(tempfile.mkdtemp(prefix="ledger-postgres-", dir=parent))
    if _USER:
        shutil.chown(folder, _USER)
    return folder


class OutsideDatabase:
    """A PostgreSQL or Citus database that is already running. Each test site gets a schema."""

    def __init__(self, url):
        self._url, self._schemas = url, []

    def _execute(self, statement):
        with psycopg.connect(self._url, autocommit=True) as connection:
            return connection.execute(statement).rowcount

    def new_database(self):
        self._schemas.append(f"ledger_test_{uuid.uuid4().hex}")
        self._execute(f"CREATE SCHEMA {self._schemas[-1]}")
        joiner = "&" if "?" in self._url else "?"
        url = f"{self._url}{joiner}options=-csearch_path%3D{self._schemas[-1]}"
        if self._execute("SELECT FROM pg_extension WHERE extname = 'citus'"):
            environment = os.environ | {"LEDGER_DATABASE_URL": url}
            subprocess.run([*COMMAND, "distribute", "--shards", "4"], env=environment, check=True)
        return url

    def close(self):
        for schema in self._schemas:
            self._execute(f"DROP SCHEMA {schema} CASCADE")


class Cluster:
    def __init__(self, programs, *, parent=None, environment=None):
        self._environment = os.environ | (environment or {})
        self.programs, self.port = programs, free_port()
        self.folder = _new_folder(parent)
        self._names = (f"ledger_{number}" for number in itertools.count())
        self._run("initdb", "-U", "ledger", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        self.start()

    def _run(self, program, *arguments):
        command = [self.programs / program, "-D", self.folder / "data", *arguments]
        subprocess.run(
            command,
            user=_USER,
            cwd=self.folder,
            env=self._environment,
            check=True,
            capture_output=True,
        )

    def start(self):
        options = f"-p {self.port} -k {self.folder} -h 127.0.0.1 -c max_connections=200"
        self._run("pg_ctl", "start", "-w", "-l", self.folder / "log", "-o", options)

    def ensure_running(self):
        """PostgreSQL stops if it cannot write its log. This does what its supervisor would."""
        try:
            self._run("pg_ctl", "status")
        except subprocess.CalledProcessError:
            self.start()

    def crash(self):
        self._run("pg_ctl", "stop", "-w", "-m", "immediate")

    def url(self, database):
        return f"postgresql://ledger@127.0.0.1:{self.port}/{database}"

    def execute(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def new_database(self, options=""):
        name = next(self._names)
        self.execute(f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def close(self):
        if (self.folder / "data" / "postmaster.pid").exists():
            self.crash()
        shutil.rmtree(self.folder)


class PgBouncer:
    """In transaction mode, and forgetting all of a session's state after every transaction."""

    def __init__(self, cluster):
        program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
        program or lacking("pgbouncer is not installed.")
        self.port, self._folder = free_port(), _new_folder()
        (self._folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={cluster.port} user=ledger\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\n"
            "unix_socket_dir =\nauth_type = any\npool_mode = transaction\n"
            "default_pool_size = 2\nserver_reset_query_always = 1\n"
        )
        self._process = subprocess.Popen(
            [program, "pgbouncer.ini"], user=_USER, cwd=self._folder, stderr=subprocess.DEVNULL
        )
        while True:
            assert self._process.poll() is None
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    break
            time.sleep(0.02)

    def close(self):
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self._folder)
