"""Connections to PostgreSQL and their settings, directly or through a pooler such as PgBouncer."""

import re
from typing import Any

import psycopg
import sqlalchemy as sa
from psycopg.conninfo import conninfo_to_dict

from forecast_ledger.store.db.database import LOCK_TIMEOUT_SECONDS
from forecast_ledger.store.db.postgres_wire import register_adapters

_CONNECTION_DEFAULTS = {
    "fallback_application_name": "forecast-ledger",
    "connect_timeout": 5,
    # A database that vanishes without a word must not hold a study's queue for hours.
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "tcp_user_timeout": LOCK_TIMEOUT_SECONDS * 1000,
}
_SETTINGS = {
    "lock_timeout": f"'{LOCK_TIMEOUT_SECONDS}s'",
    "idle_in_transaction_session_timeout": "'60s'",
    "default_transaction_isolation": "'read committed'",
    "timezone": "'UTC'",
    "datestyle": "'ISO'",
    "extra_float_digits": "'3'",
    "jit": "'off'",
    # Rows are read in the order of their key. Stale statistics must not make that a sort.
    "enable_sort": "'off'",
    # A reply must not come before the commit is on disk, whatever the server's default.
    "synchronous_commit": "coalesce(nullif(current_setting('synchronous_commit'), 'off'), 'on')",
}
_FOR_SESSION, FOR_TRANSACTION = (
    "SELECT " + ", ".join(f"set_config('{name}', {to}, {local})" for name, to in _SETTINGS.items())
    for local in ("false", "true")
)


def connection_parameters(url: str) -> dict[str, Any]:
    """Reads a URL as `psql` does, and raises `ValueError`, quoting none of it, if it cannot."""
    scheme, known = re.subn(r"^postgres(ql)?(\+\w+)?://", "postgresql://", url)
    try:
        given = conninfo_to_dict(scheme) if known else None
    except psycopg.ProgrammingError:
        given = None
    # Part of a password with an unescaped / or @ is taken for a port or a host, and then logged.
    if (
        given is None
        or re.search(r"[^\d,]", str(given.get("port", "")))
        or re.search(r"[^,]@", str(given.get("host", "")))
    ):
        raise ValueError("This is not a PostgreSQL URL.")
    several = {"target_session_attrs": "read-write"} if "," in str(given.get("host")) else {}
    return _CONNECTION_DEFAULTS | several | given | {"client_encoding": "utf8"}


def create_engine(url: str, isolation_level: str) -> sa.Engine:
    engine = sa.create_engine(
        "postgresql+psycopg://",
        connect_args=connection_parameters(url),
        isolation_level=isolation_level,
        pool_size=4,
        max_overflow=4,
        pool_timeout=LOCK_TIMEOUT_SECONDS,
        hide_parameters=True,
    )
    sa.event.listen(engine, "connect", _configure)
    return engine


def is_pooled(connection: sa.Connection) -> bool:
    """Whether each transaction may get another session, and so must run `FOR_TRANSACTION`."""
    return bool(connection.info["pooled"])


def _configure(driver: psycopg.Connection[Any], entry: sa.pool.ConnectionPoolEntry) -> None:
    register_adapters(driver)
    # A pooler greets its client with a process id of its own making.
    [(backend,)] = driver.execute("SELECT pg_backend_pid()")
    entry.info["pooled"] = backend != driver.info.backend_pid
    if entry.info["pooled"]:
        driver.prepare_threshold = None
    else:
        driver.execute(_FOR_SESSION.encode())
    driver.commit()
