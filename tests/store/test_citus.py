"""Run these with LEDGER_TEST_DATABASE_URL set to a Citus coordinator."""

import subprocess
import time

import pytest

from forecast_ledger.store.db.schema import metadata
from tests.support.servers import COMMAND
from tests.support.studies import PLAN, forecast, history, ok

USES = """
    SELECT seq_scan + coalesce(idx_scan, 0) + n_tup_ins + n_tup_upd
    FROM pg_stat_user_tables WHERE relid = '%s'::regclass
"""
READS = "events forecasts resolutions leaderboard losses log/checkpoint log/receipts/1 export"


def distribute(site):
    return subprocess.run(
        [*COMMAND, "distribute"], env=site.environment(), capture_output=True, text=True
    )


def uses_by_shard(site, table):
    query = "SELECT shardid, result::int FROM run_command_on_shards(:table, :uses)"
    return dict(site.sql(query, table=table, uses=USES))


def test_distribute_says_what_it_needs_or_that_it_is_done(site):
    run = distribute(site)
    expected = (0, "already distributed") if site.is_citus else (1, "Citus")
    assert (run.returncode, expected[1] in run.stdout + run.stderr) == (expected[0], True)


def test_requests_about_a_study_touch_only_its_own_shard(open_site):
    site = open_site("postgres")
    if not site.is_citus:
        pytest.skip("LEDGER_TEST_DATABASE_URL does not name a Citus coordinator.")
    tables = [
        name for name, table in metadata.tables.items() if "study" in table.primary_key.columns
    ]
    tables.remove("heads")  # The background search for logs to sign reads all its shards.

    def uses_after(work):
        """A backend reports its counts when it ends."""
        server = site.serve()
        result = work(server)
        server.stop()
        time.sleep(3)
        return result, {table: uses_by_shard(site, table) for table in tables}

    def work(server):
        study = history(server, [True, False], {"m": [0.8, 0.3]})
        ok(study.post("forecasts", forecast("e0", "m", 0.9), headers={"Idempotency-Key": "1"}))
        ok(study.post("plans", PLAN))
        assert all(study.get(path).is_success for path in READS.split())
        return study.id

    _, before = uses_after(lambda server: None)
    study, after = uses_after(work)
    own = "SELECT get_shard_id_for_distribution_column(:table, CAST(:study AS text))"
    touched = {
        t: [shard for shard in after[t] if after[t][shard] != before[t][shard]] for t in tables
    }
    assert touched["forecasts"]
    for table, shards in touched.items():
        assert set(shards) <= set(site.sql(own, table=table, study=study)[0]), table
    site.close()
