"""Spreads a PostgreSQL ledger over a Citus cluster, with each study whole on one shard."""

import sqlalchemy as sa

from forecast_ledger.store.db.database import Database, UnusableDatabase
from forecast_ledger.store.db.schema import metadata, studies


def distribute(database: Database, *, shards: int) -> list[str]:
    """Distributes the tables that are not yet, in one transaction. Returns their names."""
    with database.migrating() as connection:
        installed = sa.text("SELECT true FROM pg_extension WHERE extname = 'citus'")
        if not connection.scalar(installed):
            raise UnusableDatabase(
                "Set LEDGER_DATABASE_URL to the coordinator of a Citus cluster, in a database "
                "where CREATE EXTENSION citus has been run."
            )
        # Citus calls a trigger unsafe because it sees only its own shard. Ours look at no rows.
        connection.exec_driver_sql("SET LOCAL citus.enable_unsafe_triggers = on")
        connection.exec_driver_sql("SET LOCAL citus.multi_shard_modify_mode = sequential")
        known = sa.text(
            "SELECT true FROM pg_dist_partition WHERE logicalrelid = to_regclass(:name)"
        )
        tables = sorted(metadata.sorted_tables, key=lambda table: table is not studies)
        waiting = [table for table in tables if not connection.scalar(known, {"name": table.name})]
        for table in waiting:
            connection.execute(sa.text(_statement(table)), {"name": table.name, "shards": shards})
    return [table.name for table in waiting]


def _statement(table: sa.Table) -> str:
    if table is studies:
        return "SELECT create_distributed_table(:name, 'id', shard_count => :shards)"
    if "study" in table.primary_key.columns:
        return "SELECT create_distributed_table(:name, 'study', colocate_with => 'studies')"
    return "SELECT create_reference_table(:name)"
