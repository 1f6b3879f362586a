import re
import stat

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from forecast_ledger.store.db.database import VERSION_TABLE
from forecast_ledger.store.db.schema import metadata
from tests.support.studies import history, ok


def failure_of(server):
    assert server.process.wait(timeout=90) == 1
    return server.log.read_text()


def test_the_migrations_build_the_tables_in_the_code(server):
    with server.site.engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, metadata) == []
        # Alembic compares neither primary keys nor checks.
        built = sa.inspect(connection)
        for name, table in metadata.tables.items():
            key = built.get_pk_constraint(name)["constrained_columns"]
            checks = {c.name for c in table.constraints if isinstance(c, sa.CheckConstraint)}
            assert key == table.primary_key.columns.keys()
            assert {check["name"] for check in built.get_check_constraints(name)} == checks


@pytest.mark.slow
def test_servers_that_start_at_once_share_one_schema_and_one_admin_key(site):
    servers = [site.launch(LEDGER_ADMIN_KEY="") for _ in range(4)]
    for server in servers:
        server.wait_until_ready()
    key_file = site.data_dir / "admin.key"
    key = key_file.read_text().strip()
    assert [len(ok(server.get("/v1/keys", key=key))["items"]) for server in servers] == [1] * 4
    assert key not in servers[0].log.read_text()
    private = [key_file, *site.data_dir.glob("ledger.sqlite3"), *site.data_dir.glob("*-wal")]
    assert {stat.S_IMODE(path.stat().st_mode) for path in private} == {0o600}


@pytest.mark.slow
def test_a_restart_keeps_everything_and_several_workers_serve_it(site):
    study = history(site.serve(), [True], {"m": [0.8]})
    board = study.board()
    study.server.stop()
    assert study.using(server=site.serve("--workers", "2")).board(**board["as_of"]) == board


@pytest.mark.slow
def test_revoking_the_last_admin_key_is_mended_by_a_restart(site):
    first, key_file = site.serve(LEDGER_ADMIN_KEY=""), site.data_dir / "admin.key"
    old = key_file.read_text().strip()
    [listed] = ok(first.get("/v1/keys", key=old))["items"]
    first.request("DELETE", f"/v1/keys/{listed['id']}", key=old)
    second = site.serve(LEDGER_ADMIN_KEY="")
    keys = (old, key_file.read_text().strip())
    assert [second.get("/v1/keys", key=key).status_code for key in keys] == [401, 200]


@pytest.mark.slow
def test_a_database_from_a_newer_release_is_refused_untouched(site):
    site.serve().stop()
    site.sql(f"UPDATE {VERSION_TABLE} SET version_num = '9999'")

    def contents():
        return {
            name: site.sql(f"SELECT * FROM {name}") for name in [VERSION_TABLE, *metadata.tables]
        }

    before = contents()
    assert "newer release" in failure_of(site.launch(LEDGER_ADMIN_KEY="another" * 6))
    assert contents() == before


def test_bad_settings_are_named_without_showing_secrets(open_site):
    site = open_site("sqlite")
    message = failure_of(
        site.launch(LEDGER_ADMIN_KEY="hunter2", LEDGER_DATABASE_URL="mysql://a:hunter2@b")
    )
    assert re.findall(r"LEDGER_\w+", message) == ["LEDGER_DATABASE_URL", "LEDGER_ADMIN_KEY"]
    assert "hunter2" not in message
    site.data_dir.mkdir()
    (site.data_dir / "ledger.sqlite3").write_text("This is not a database. " * 100)
    assert "Cannot open the database" in failure_of(site.launch())
    site.close()
