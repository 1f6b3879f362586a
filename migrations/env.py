"""Alembic's entry point. `forecast_ledger.store.db.migrate` supplies a locked, open transaction."""

from alembic import context

from forecast_ledger.store.db.database import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
