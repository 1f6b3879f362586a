"""PostgreSQL as people run it: pooled, configured, read-only for a while, or one of several."""

from contextlib import closing
from urllib.parse import quote

import psycopg
import pytest

from forecast_ledger.service.operating.settings import Settings
from forecast_ledger.store.db import postgres
from forecast_ledger.store.db.postgres import Postgres
from tests.faults.traffic import wait_until
from tests.support.peers.postgres import Cluster, PgBouncer, free_port
from tests.support.proofs import audit, download, key_of, season, verify
from tests.support.servers import Site
from tests.support.studies import Study, event, ok


@pytest.fixture
def cluster(cluster):
    if not isinstance(cluster, Cluster):
        pytest.skip("These change a whole database, and here a test has only a schema.")
    return cluster


@pytest.fixture
def site(cluster, tmp_path):
    with closing(Site(tmp_path, cluster.new_database())) as site:
        site.name = site.database_url.rpartition("/")[2]
        yield site


@pytest.fixture(params=["direct", "pgbouncer"])
def url(request, cluster, site):
    if request.param == "direct":
        yield site.database_url
    else:
        with closing(PgBouncer(cluster)) as pooler:
            yield site.database_url.replace(f":{cluster.port}/", f":{pooler.port}/")


@pytest.mark.slow
def test_the_database_s_own_settings_change_nothing(cluster, site, url):
    for setting in (
        "datestyle = 'SQL, DMY'",
        "timezone = 'Asia/Kathmandu'",
        "synchronous_commit = off",
        "extra_float_digits = -10",
        "default_transaction_isolation = serializable",
    ):
        cluster.execute(f"ALTER DATABASE {site.name} SET {setting}")
    server = site.serve(LEDGER_DATABASE_URL=url)
    for _ in range(6):  # The driver prepares a statement once it has run five times.
        study = season(server)
        assert verify(download(study), key_of(study))["leaderboard"]["models"]
    assert ok(server.get("/v1/keys"))["items"][0]["created_at"][:10] == str(study.start.date())
    assert audit(site, LEDGER_DATABASE_URL=url)["ok"]

    names = ("synchronous_commit", "lock_timeout", "enable_sort", "transaction_isolation")
    with closing(Postgres(url)) as database:
        for connect in [database.writing, database.reading] * 2:
            with connect() as connection:
                found = [connection.exec_driver_sql(f"SHOW {name}").scalar() for name in names]
            assert found == ["on", "30s", "off", "read committed"]


def test_only_a_pooled_connection_goes_without_prepared_statements(site, url):
    with closing(Postgres(url)) as database, database.writing() as connection:
        for _ in range(10):
            database.now(connection)
        prepared = connection.exec_driver_sql(
            "SELECT count(*) FROM pg_prepared_statements"
        ).scalar()
    assert bool(prepared) == (url == site.database_url)


@pytest.mark.slow
def test_a_copy_is_ended_only_once_it_makes_no_progress(site, url, monkeypatch):
    monkeypatch.setattr(postgres, "STALL_SECONDS", 1e-9)
    site.sql("CREATE TABLE lines (line text)")

    def wait_until_read(lines):
        read = (
            "SELECT tuples_processed FROM pg_stat_progress_copy JOIN pg_stat_activity USING (pid)"
        )
        wait_until(lambda: site.sql(f"{read} WHERE wait_event = 'ClientRead'") == [(lines,)])

    with (
        closing(Postgres(url)) as database,
        closing(psycopg.connect(url, application_name="forecast-ledger")) as sender,
        closing(psycopg.connect(site.database_url, application_name="psql")) as bystander,
    ):
        bystander.execute("SELECT 1")
        sender.pgconn.exec_(b"COPY lines FROM STDIN")
        for lines in (1, 2, 3):
            sender.pgconn.put_copy_data(b"line\n")
            sender.pgconn.flush()
            wait_until_read(lines)
            assert database.end_stalled_transactions() == 0
        assert database.end_stalled_transactions() == 1
        wait_until(lambda: not site.sql("SELECT FROM pg_stat_progress_copy"))
        assert bystander.execute("SELECT 1").fetchone() == (1,)


def test_an_encoding_that_cannot_hold_all_text_is_refused_at_start(cluster, tmp_path):
    url = cluster.new_database("ENCODING LATIN1 TEMPLATE template0")
    with closing(Site(tmp_path, url)) as site:
        server = site.launch()
        assert server.process.wait(timeout=90) == 1
        assert "encoding is LATIN1" in server.log.read_text()
        assert site.sql("SELECT FROM pg_tables WHERE schemaname = 'public'") == []


@pytest.mark.slow
def test_a_read_only_spell_shows_in_the_health_and_then_passes(cluster, site):
    server = site.serve()
    study = Study(server, mode="retrospective")
    cluster.execute(f"ALTER DATABASE {site.name} SET default_transaction_read_only = on")
    its_sessions = f"pg_stat_activity WHERE datname = '{site.name}'"
    cluster.execute(f"SELECT pg_terminate_backend(pid, 30000) FROM {its_sessions}")
    for _ in range(3):
        assert study.post("events", event("e")).status_code == 503
        assert server.get("/healthz").status_code == 503
    assert "read-only" in server.log.read_text()
    cluster.execute(f"ALTER DATABASE {site.name} RESET default_transaction_read_only")
    assert server.get("/healthz").status_code == 200
    study.send("events", event("e"))


def test_a_url_may_name_several_hosts_or_a_socket(cluster, site):
    folder, port = str(cluster.folder), cluster.port
    for url in (
        f"postgresql://ledger@127.0.0.1:{free_port()},127.0.0.1:{port}/{site.name}",
        f"postgres://ledger@{quote(folder, safe='')}:{port}/{site.name}",
        f"postgresql+psycopg:///{site.name}?host={folder}&port={port}&user=ledger",
    ):
        assert Settings(database_url=url).database_url
        with closing(Postgres(url)) as database, database.reading() as connection:
            assert connection.exec_driver_sql("SELECT current_database()").scalar() == site.name


@pytest.mark.parametrize("password", ["hunter/2", "a@hunter2", "hunter%zz"])
def test_a_password_that_would_be_misread_is_refused_unseen(password):
    with pytest.raises(ValueError, match="percent-encoded") as refusal:
        Settings(database_url=f"postgresql://ledger:{password}@127.0.0.1/ledger")
    assert "hunter" not in str(refusal.value)
