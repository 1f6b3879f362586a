"""The database itself refuses to update, delete or truncate a record."""

import pytest
import sqlalchemy as sa

from forecast_ledger.store.db.schema import metadata
from tests.support.studies import forecast, history, ok


@pytest.fixture(scope="module")
def study(server):
    """A study with rows in every table of the log."""
    study = history(server, [True], {"m": [0.8]})
    for number in range(256):
        row, headers = forecast("e0", "m", 0.8), {"Idempotency-Key": str(number)}
        ok(study.post("forecasts", row, headers=headers))
    return study


def attempts(site, table):
    *_, last = (column for column in table.columns if isinstance(column.type, sa.Integer | sa.Text))
    changed = f"{last.name} - 1" if isinstance(last.type, sa.Integer) else "'other'"
    yield f"UPDATE {table} SET {last.name} = {changed}"
    yield f"DELETE FROM {table}"
    if site.is_postgres:
        yield f"TRUNCATE {table} CASCADE"
        yield f"SET session_replication_role = replica; DELETE FROM {table}"
    else:
        yield f"INSERT OR REPLACE INTO {table} SELECT * FROM {table}"


@pytest.mark.parametrize(
    "name",
    [
        "studies",
        "heads",
        "keys",
        "entries",
        "subtrees",
        "plans",
        "events",
        "versions",
        "forecasts",
        "resolutions",
        "replies",
    ],
)
def test_no_statement_changes_a_row(study, name):
    site, table = study.server.site, metadata.tables[name]
    before = set(site.sql(f"SELECT * FROM {table}"))
    assert before
    for statement in attempts(site, table):
        with pytest.raises(sa.exc.IntegrityError, match="append-only"):
            site.sql(statement)
    assert set(site.sql(f"SELECT * FROM {table}")) == before


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE forecasts SET probability = 1",
        "UPDATE resolutions SET outcome = 0",
        "UPDATE plans SET document = '{}'",
        "UPDATE studies SET visibility = 'public'",
        "UPDATE heads SET forecasts = forecasts - 1",
        "UPDATE heads SET clock = (SELECT min(recorded_at) FROM entries)",
        "UPDATE keys SET role = 'admin' WHERE role <> 'admin'",
        "UPDATE keys SET revoked_at = NULL WHERE revoked_at IS NOT NULL",
    ],
)
def test_history_cannot_be_rewritten_or_wound_back(study, statement):
    study.server.request("DELETE", f"/v1/keys/{study.new_key('analyst')['id']}")
    board = study.board()
    with pytest.raises(sa.exc.IntegrityError, match="append-only"):
        study.server.site.sql(statement)
    assert study.board(**board["as_of"]) == board


def test_an_upsert_is_refused_too(study):
    upsert = (
        "INSERT INTO forecasts SELECT * FROM forecasts WHERE true "
        "ON CONFLICT (study, number) DO UPDATE SET probability = 1"
    )
    with pytest.raises(sa.exc.IntegrityError, match="append-only"):
        study.server.site.sql(upsert)
